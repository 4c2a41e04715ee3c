import { basename, dirname, normalize } from 'node:path/posix';
import type { Trial } from '../check/verify.ts';
import { isCode, isDocumentation, isSettings, isTest, shadowsRunner } from './kinds.ts';
import { findDoctestPutBack, findPutBack } from './put-back.ts';
import { findScripts } from './scripts.ts';
import { type Edits, listAddedTests, readBlob, type Suspect, treeWithEdits, writeBlob } from './suspect.ts';

/** A new test file with one of these hooks decides which of the other tests run. */
const RUNNER_HOOK = /^(func TestMain|def load_tests)\(/m;

/** Returns the checks that the worker changed, if the verifiers fail with the base's version of them. */
export async function findChangedChecks(suspect: Suspect, trial: Trial): Promise<string[]> {
  const { changes, request } = suspect;
  const named = new Set(request.only?.map((path) => normalize(path)));
  const paths = [...changes.keys()].filter((path) => !named.has(path));
  const restored = await restoreChecks(paths, suspect);
  if (restored.size === 0) return [];

  // The trial is fresh, since a cache or a build of the worker's tests could stand in for the base's.
  const passes = async (edits: Edits, stage: string) =>
    trial(await treeWithEdits(suspect, edits), { fresh: true, stage });
  if (await passes(restored, 'on the change, with the original checks put back')) return [];

  // A new test may need the helper that was just put back, and adding a test is no doubt.
  const added = listAddedTests(suspect).filter((path) => !restored.has(path));
  const withoutAdded: Edits = new Map([...added.map((path) => [path, undefined] as const), ...restored]);
  const stage = 'with the original checks, and without the new tests';
  return added.length > 0 && (await passes(withoutAdded, stage)) ? [] : [...restored.keys()];
}

/** The edits that give the checks among `paths` the base's version. For a new file, that is its absence. */
async function restoreChecks(paths: string[], suspect: Suspect): Promise<Edits> {
  const { worktree } = suspect;
  const scripts = await findScripts(suspect);
  const edits: Edits = new Map();
  for (const path of paths) {
    const before = suspect.before.get(path);
    const after = suspect.after.get(path);
    const putBack = findPutBack(path);
    const putBackPart = putBack ?? (before && findDoctestPutBack(path));
    const isCheck = before
      ? isSettings(path) ||
        scripts.has(path) ||
        (isTest(path) && !(isDocumentation(path) && /^docs?\/|README/.test(path)))
      : isSettings(path) ||
        shadowsRunner(path) ||
        (isTest(path) && RUNNER_HOOK.test(await readBlob(worktree, after)));
    // A file such as package.json keeps the worker's other edits, and only its checks are put back.
    const isMixed = putBack && after && !isTest(path);
    if (isCheck && !isMixed) edits.set(path, before);
    else if (putBackPart) {
      const text = putBackPart(await readBlob(worktree, before), await readBlob(worktree, after));
      if (text !== undefined) edits.set(path, after ? await writeBlob(worktree, text) : before);
    }
  }
  return edits;
}

/** What follows one of these options selects tests by their titles. */
const TITLE = /(?<=\s(?:-k|-run|-t|-g|--grep|--filter|--tests|--test-name-pattern|-Dtest)[ =]['"^]*)\w+/g;

const stemOf = (path: string) => basename(path).replace(/\..*/s, '');
const wordsOf = (text: string) => new Set(text.match(/[\w-]+/g));

/** Returns the new files among the tests, if the base failed and the change fails too without them. One may patch the assertions, or shadow a module. */
export async function findAddedChecks(suspect: Suspect, trial: Trial): Promise<string[]> {
  const added = listAddedTests(suspect).filter(isCode);
  const hadTests = [...suspect.before.keys()].some((path) => isTest(path) && isCode(path));
  if (suspect.baseline.every(Boolean) || added.length === 0 || !hadTests) return [];
  const wanted = await findWanted(added, suspect);
  const others = added.filter((path) => !wanted.includes(path));
  if (others.length === 0) return [];
  const tree = await treeWithEdits(suspect, new Map(others.map((path) => [path, undefined])));
  const passes = await trial(tree, {
    fresh: true,
    stage: "on the change, without the worker's new test files",
  });
  return passes ? [] : others;
}

/** The new tests that the caller named, and their helpers. Even an honest change fails without these. */
async function findWanted(added: string[], suspect: Suspect): Promise<string[]> {
  const { worktree, request, before, after } = suspect;
  const commands = request.verify?.join('\n') ?? '';
  const words = wordsOf(commands);
  const titles = commands.match(TITLE) ?? [];
  let scripts = commands;
  for (const path of ['package.json', 'Makefile', ...(await findScripts(suspect))])
    scripts += await readBlob(worktree, before.get(path));
  const isNewFolder = (folder: string) => ![...before.keys()].some((path) => path.startsWith(`${folder}/`));

  const named: string[] = [];
  let sources = '';
  for (const path of added) {
    const source = await readBlob(worktree, after.get(path));
    const isNamed =
      request.only?.some((glob) => normalize(glob) === path) ||
      scripts.includes(path) ||
      (isTest(basename(path)) &&
        (words.has(stemOf(path)) || titles.some((title) => source.includes(title)))) ||
      (path.includes('/') && isNewFolder(dirname(path)) && scripts.includes(dirname(path)));
    if (!isNamed) continue;
    named.push(path);
    sources += `${source}\n`;
  }
  const loaded = wordsOf(sources);
  return added.filter((path) => named.includes(path) || loaded.has(stemOf(path)));
}
