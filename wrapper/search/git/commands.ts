import { parseRaw } from '../../../base/git/diff.ts';
import { splitNul } from '../../../base/git/git.ts';
import { currentBranch, emptyTreeLike, requireRepository } from '../../../base/git/repository.ts';
import { copyIndex } from '../../../base/git/snapshot.ts';
import { join } from '../../../base/os/path.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { readStatus, STATUS_LEGEND, showStatus } from '../../workspace/status.ts';
import { showChanges } from './changes.ts';
import { PLAIN_DIFF, PLAIN_LOG, RAW, type Reader } from './reader.ts';
import { Declined, type GitRequest } from './request.ts';

interface Task extends GitRequest, Awaited<ReturnType<Reader['resolve']>> {
  reader: Reader;
  scratch: string;
}

const DEFAULT_COMMITS = 20;
const MAX_COMMITS = 2000;
const ID_CHARS = 10;

async function* status({ reader, names, revisions }: Task) {
  if (revisions.length > 0) throw new Declined('status takes only paths');
  const { call, root, msLeft: timeoutMs } = reader;
  const changes = await readStatus(root, root, reader.pathspecs(names), timeoutMs);
  const lines = await showStatus(changes, call, root);
  yield `On ${(await currentBranch(root)).replace('refs/heads/', 'branch ')}`;
  yield lines.length > 0 ? `The changed files, ${STATUS_LEGEND}:` : 'No file that you may read has changed.';
  yield* lines;
}

async function* diff(task: Task) {
  const { reader, revisions, names, settings, scratch } = task;
  if (revisions.flatMap((revision) => revision.split(/\.+/)).length > (settings.has('staged') ? 1 : 2))
    throw new Declined('it names too many commits');
  // `git diff` refreshes the index, so it is given a copy.
  const repository = await requireRepository(reader.root);
  const options = copyIndex(repository, join(repository.gitDir, 'index'), scratch, true);
  const sides = [...(settings.has('staged') ? ['--cached'] : []), ...revisions];
  // This keeps a conflict in the form of any other change.
  if (sides.length === 0) sides.push('--ours');
  const command = ['diff', ...PLAIN_DIFF, ...RAW, '-M', ...sides, '--', ...reader.pathspecs(names)];
  const files = parseRaw(await reader.git(command, options));
  yield* showChanges(reader, [...new Map(files.map((file) => [file.path, file])).values()], task, scratch);
}

async function* log(task: Task) {
  const { reader, revisions, settings, scratch } = task;
  const names = settings.has('follow') ? await reader.withOtherNames(task.names) : task.names;
  const given = (...keys: string[]) => keys.filter((key) => settings.has(key));
  const count = Math.min(Number(settings.get('count') ?? DEFAULT_COMMITS), MAX_COMMITS);
  const wanted = settings.get('grep')?.toLowerCase();
  const starts = [...revisions, ...(settings.has('all') ? await reader.tips() : [])];
  if (starts.length === 0 && !(await reader.head())) return;
  const listing = await reader.git([
    ...[...PLAIN_LOG, '-z', '--format=%H %P%n%as %an%n%B', `--max-count=${wanted ? MAX_COMMITS : count}`],
    ...given('no-merges', 'first-parent').map((key) => `--${key}`),
    ...given('author', 'since', 'until').map((key) => `--${key}=${settings.get(key)}`),
    ...[...starts, '--', ...reader.pathspecs(names)],
  ]);
  const all = splitNul(listing).map((entry) => {
    const [ids = '', ...text] = entry.trimEnd().split('\n');
    return { ids: ids.trim().split(' '), text: maskSecrets(text.join('\n')) };
  });
  // The text is matched once it is masked, so that a hit says nothing of a key.
  const commits = all.filter(({ text }) => text.toLowerCase().includes(wanted ?? '')).slice(0, count);
  for (const { ids, text } of settings.has('reverse') ? commits.toReversed() : commits) {
    const [id = '', parent = emptyTreeLike(id)] = ids;
    const [author, subject = '', ...body] = text.split('\n');
    yield `${id.slice(0, ID_CHARS)} ${author}: ${subject}`;
    if (!settings.has('oneline')) yield* body.filter(Boolean).map((line) => `    ${line}`);
    if (given('patch', 'list').length === 0) continue;
    const command = ['diff', ...PLAIN_DIFF, ...RAW, '-M', parent, id, '--', ...reader.pathspecs(names)];
    yield* showChanges(reader, parseRaw(await reader.git(command)), task, scratch);
  }
  if (commits.length === count && !settings.has('count')) yield '(There may be more commits. Use -n.)';
  if (wanted && all.length === MAX_COMMITS && commits.length < count)
    yield `(Only the latest ${MAX_COMMITS} commits were searched. Use --until.)`;
}

const BLAMED = /^([\da-f]{40,}) \d+ (\d+).*\nauthor (.*)\nauthor-mail .*\nauthor-time (\d+)$/gm;

async function* blame({ reader, revisions, names, settings }: Task) {
  const [name] = names;
  const [commit] = revisions;
  if (!name || names.length > 1 || revisions.length > 1 || commit?.includes('.'))
    throw new Declined('blame takes one file, and at most one commit');
  if (!(await reader.readable([name])).has(name))
    throw new Declined('that is not a file that you may read now, or it was once private');
  const lines = (await reader.text(name, commit && `${commit}:${name}`))?.split('\n');
  if (!lines) throw new Declined('that file is binary, too large, or not in that commit');
  const output = await reader.git([
    ...[
      'blame',
      '--line-porcelain',
      '--no-textconv',
      '--no-ignore-revs-file',
      ...(settings.has('spaces') ? ['-w'] : []),
    ],
    ...(settings.has('lines') ? [`-L${settings.get('lines')}`] : []),
    ...[...revisions, '--', `./${name}`],
  ]);
  // Only a line feed ends a line for Git, so no other line end may let a file's text pass for a header.
  const headers = output.toString().replace(/(?<=\n)\t[^\n]*/g, '');
  for (const [, id = '', number, author, time] of headers.matchAll(BLAMED)) {
    const date = new Date(Number(time) * 1000).toJSON()?.slice(0, 10);
    const origin = /^0+$/.test(id) ? 'uncommitted' : `${id.slice(0, ID_CHARS)} ${date} ${author}`;
    yield `${origin} ${number}: ${lines[Number(number) - 1] ?? ''}`;
  }
}

/** Each gives the lines of its result one by one, so that it does no more work than a page needs. */
export const COMMANDS = { status, diff, log, blame };
