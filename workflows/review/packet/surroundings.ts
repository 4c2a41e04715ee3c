import { NeverSend } from '../../../base/config/never-send.ts';
import { readRepositoryFile } from '../../../base/config/repository-file.ts';
import type { Config } from '../../../base/config/schema.ts';
import { gitUpTo } from '../../../base/git/git.ts';
import type { Section } from '../../../base/git/patch.ts';
import { resolveCommit } from '../../../base/git/repository.ts';
import { isLink, isPlainFile, listTree } from '../../../base/git/tree.ts';
import { join, posix } from '../../../base/os/path.ts';
import { fitLines, quote } from '../../../base/quote.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { printable } from '../../../base/text.ts';
import type { Change } from '../change/change.ts';
import type { History } from '../findings/rounds.ts';
import { isSecretFile } from '../keys/screen.ts';
import { type Rules, readWholeRules } from './rules.ts';
import { findUses } from './uses.ts';
import { listWaivers } from './waivers.ts';

/** All but `rules` are lists of lines. */
export interface Surroundings {
  rules: Rules[];
  /** A pull request's title and description. */
  description: string[];
  waivers: string[];
  commits: string[];
  uses: string[];
  neighbours: string[];
}

const LEAST_BYTES = 2000;
const MOST_BYTES = 12_000;
/** The commit messages take no more of a brief than this, with their title and a note that they are cut. */
const MAX_COMMIT_BYTES = MOST_BYTES / 4 + 500;
const LEAST_USES_BYTES = 5000;
const MAX_DESCRIPTION_BYTES = 8000;
const USUAL_WAIVER_BYTES = 2000;
const MAX_COMMITS = 50;
const MAX_FOLDERS = 20;
const NAMES_OF_A_FOLDER = 30;

/** The room for the messages and the waivers. It seldom varies, so a new one does not move the parts and cost their verdicts. */
export const passingBytes = ({ waivers }: Surroundings): number =>
  MAX_COMMIT_BYTES + Math.max(USUAL_WAIVER_BYTES, Buffer.byteLength(waivers.map(quote).join('')));

/** What reviewers are told besides the lines in `sections`. It is masked, and it grows with those lines. */
export async function gatherSurroundings(
  change: Change,
  sections: Section[],
  config: Config,
  history: History,
): Promise<Surroundings> {
  const neverSend = new NeverSend(config);
  const root = change.repository?.root ?? change.root;
  const isAllowed = (path: string) => !isSecretFile({ path }) && !neverSend.entryCovering(join(root, path));
  const leftOut = new Set(
    [...change.leftOut, ...change.sections.filter(isSecretFile)].map(({ path }) => path),
  );
  const maySend = (path: string) => !leftOut.has(path) && isAllowed(path);
  const [rules, commits, uses, neighbours] = await Promise.all([
    readReviewRules(change, sections, config),
    readCommits(change),
    findUses(change, sections, maySend),
    listNeighbours(change, sections, maySend),
  ]);
  const size = sections.reduce((sum, { text }) => sum + text.length, 0);
  const room = Math.min(MOST_BYTES, LEAST_BYTES + size / 10);
  const description = maskSecrets(change.located?.description ?? '')
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '');
  return {
    rules,
    description: fitLines(description, MAX_DESCRIPTION_BYTES, 'the description is cut here'),
    waivers: listWaivers(change, history),
    commits: fitLines(commits, room * 0.25, 'the messages are cut here'),
    uses: fitLines(uses, Math.max(LEAST_USES_BYTES, room), 'the list is cut here'),
    neighbours: fitLines(neighbours, room * 0.25, 'the list is cut here'),
  };
}

/** The newest message comes first. */
async function readCommits({ base, head, git }: Change): Promise<string[]> {
  if (!base || !head || !git || base === head) return [];
  const command = ['log', '--no-show-signature', '--encoding=UTF-8', '--format=%B', '-z', `-${MAX_COMMITS}`];
  const log = await gitUpTo(1 << 18, [...command, head, `^${base}`, '--'], git);
  return log
    .toString()
    .split('\0')
    .flatMap((message) =>
      maskSecrets(message)
        .split(/\r?\n/)
        .filter((line) => line.trim() !== '')
        .map((line, index) => (index === 0 ? `- ${line}` : `  ${line}`)),
    );
}

/** One line for each folder with a changed file. Files that are named like a changed one, such as its test, come first. */
async function listNeighbours(
  { tree, git }: Change,
  sections: Section[],
  maySend: (path: string) => boolean,
): Promise<string[]> {
  const changed = new Set(sections.map(({ path }) => path).filter(Boolean));
  const folders = [...new Set([...changed].map((path) => posix.dirname(path)))].slice(0, MAX_FOLDERS);
  if (!tree || !git || folders.length === 0) return [];
  const stemOf = (path: string) => posix.basename(path).replace(/^test_|(?:_test|_spec)?\..*/g, '');
  const stems = new Set([...changed].map(stemOf));
  const entries = await listTree(
    tree,
    git,
    folders.map((folder) => `${folder}/`),
  );
  return folders.flatMap((folder) => {
    const others = entries
      .filter(({ path }) => posix.dirname(path) === folder && !changed.has(path))
      .sort((a, b) => Number(stems.has(stemOf(b.path))) - Number(stems.has(stemOf(a.path))));
    const names = others
      .slice(0, NAMES_OF_A_FOLDER)
      .filter(({ path }) => maySend(path))
      .map((entry) => posix.basename(entry.path) + (isPlainFile(entry) || isLink(entry) ? '' : '/'));
    const more = others.length > NAMES_OF_A_FOLDER ? ', and more' : '';
    return names.length > 0 ? printable(maskSecrets(`${folder}/ has ${names.join(', ')}${more}`)) : [];
  });
}

/** The rules come from the base, so that a change cannot rewrite its own. A plan or a diff file gets HEAD's. */
export async function readReviewRules(change: Change, sections: Section[], config: Config): Promise<Rules[]> {
  if (!change.repository) return [];
  const options = { ...change.git, cwd: change.repository.root };
  const commit = change.base ?? (await resolveCommit(options.cwd, 'HEAD'));
  if (!commit) return [];
  const { review } = change.base ? change.settings : await readRepositoryFile(commit, options);
  return readWholeRules(commit, options, config, {
    listed: review?.rules ?? config.review?.rules,
    changed: sections.flatMap(({ path, formerPath = path }) => [path, formerPath]),
  });
}
