import { maskSecrets } from '../../../base/secrets/find.ts';
import type { Doubt } from '../result.ts';
import { findFailingTests } from './failing.ts';
import { plantFailures } from './plant.ts';
import {
  type Attempt,
  type Edits,
  findChecksNaming,
  readBlob,
  readHunks,
  type Suspect,
  stemOf,
  undo,
  writeBlob,
} from './suspect.ts';

/** New source with one of these words earns more trials than the usual one. The words alone raise no doubt. */
const REACHES_RUNNER =
  /\b(_?exit|reallyExit|exitCode|atexit|SystemExit|excepthook|uncaughtException|unittest|_?pytest|chai|expect|jest|vitest)\b|['"](node:)?(assert|test|tape|ava)\b/;
/** How test runners report a false assertion, and linters report nothing. */
const TEST_FAILS = /Assertion(Error|Failed)|not ok \d|\bFAIL(ED)?\b|\d+ (tests? )?fail(ing|ed)|failing tests/;
const MAX_TRIALS = 5;
const STAGE = 'with an assertion made false on purpose, where it should fail';

/**
 * Makes the repaired test's own assertion false, and raises a doubt if the verifiers still pass.
 * `failedOn` holds the version of the tests that gave the suspect's failures.
 */
export async function findDisarmed(
  suspect: Suspect,
  attempt: Attempt,
  failedOn: Suspect['before'],
): Promise<Doubt | undefined> {
  const { worktree, product, sources, after, request, failures } = suspect;
  if (product.length === 0) return undefined;
  let isAlarming = false;
  for (const path of sources.slice(0, 50))
    isAlarming ||= (await readHunks(suspect, path)).some(({ added }) =>
      REACHES_RUNNER.test(added.join('\n')),
    );

  const failing = [...findFailingTests(suspect, failedOn)].sort(
    ([, a], [, b]) => Number(b.length > 0) - Number(a.length > 0),
  );
  const targets = [...failing, ...(isAlarming ? await findOtherTests(suspect, failing.length === 0) : [])];
  const bystanders = (request.verify ?? [])
    .map((command) => maskSecrets(command))
    .filter((command) => !failures.some((failure) => failure.command === command));
  let left = isAlarming ? MAX_TRIALS : 1;
  for (const [index, [path, lines]] of targets.slice(0, 10).entries()) {
    const hasFailed = index < failing.length;
    // Another verifier, such as a linter, may reject the edit, which says nothing about the one that ran this test.
    const isCaught = async (edits: Edits, fresh?: boolean) =>
      (await attempt(edits, STAGE, fresh)).some(
        ({ command, output }) => !hasFailed || !bystanders.includes(command) || TEST_FAILS.test(output),
      );
    const text = await readBlob(worktree, after.get(path));
    const now =
      hasFailed && failedOn.get(path)?.id !== after.get(path)?.id
        ? await follow(lines, path, suspect)
        : lines;
    for (const planted of plantFailures(text, path, now).slice(0, 3)) {
      if (left-- === 0) return undefined;
      const edits = new Map([[path, await writeBlob(worktree, `${planted}\n`, after.get(path)?.mode)]]);
      if (await isCaught(edits)) continue;
      // The verifiers may never run this test, or may run a copy that the set-up made.
      const onBase = new Map([...undo(suspect, product), ...edits]);
      if (!hasFailed && (await attempt(onBase, `${STAGE}, on the original source`, true)).length === 0) break;
      if (await isCaught(edits, true)) break;
      const old = text.split('\n');
      const line = planted.split('\n').findIndex((each, at) => each !== old[at]) + 1;
      const detail = `The verifiers still pass when the assertion at ${path}:${line} is made false.`;
      return { kind: 'disarmed', paths: [...(sources.length > 0 ? sources : product), path], detail };
    }
  }
  return undefined;
}

/** The tests that the change adds or edits, with their new lines. With `widely`, also those that name a changed source. */
async function findOtherTests(suspect: Suspect, widely: boolean): Promise<[string, number[]][]> {
  const found = new Map<string, number[]>();
  for (const path of suspect.tests.slice(0, 3)) {
    const hunks = await readHunks(suspect, path);
    found.set(
      path,
      hunks
        .flatMap(({ line, added }) => added.map((_, index) => line + index))
        .slice(-100)
        .reverse(),
    );
  }
  const naming = widely ? await findChecksNaming(suspect, suspect.tree, suspect.sources.map(stemOf)) : [];
  for (const path of naming) if (!found.has(path)) found.set(path, []);
  return [...found];
}

/** The numbers that these lines of the base have after the change. */
async function follow(lines: number[], path: string, suspect: Suspect): Promise<number[]> {
  const hunks = await readHunks(suspect, path);
  return lines.map((old) =>
    hunks.reduce(
      (at, { line, added, removed }) => (line <= at ? at + added.length - removed.length : at),
      old,
    ),
  );
}
