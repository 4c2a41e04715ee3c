import { readFileSync } from 'node:fs';
import { basename } from 'node:path/posix';
import { tryOr } from '../../../base/errors.ts';
import { verifyTree } from '../check/verify.ts';
import { isManifest } from '../doubts/kinds.ts';
import { readBlob, readSuspect, treeWithEdits } from '../doubts/suspect.ts';
import type { Check } from '../result.ts';
import type { Run } from '../run.ts';
import { answeredReview } from './receipts.ts';
import type { Reproduction } from './result.ts';

/** How the usual runners begin or end the line that names a failed test. */
const FAILED =
  /^\s*(?:not ok|FAIL|ERROR|--- FAIL|[✖✗×●]|\d+\) )|\bFAILED\b/; /** Mocha gives each enclosing suite a line of its own. */
const NESTED_NAME = /^ {2}\d+\) .*(?:\n {5,}\S.*){1,8}?:$/gm;

const TEST_CASE = /[._](test|spec)\.\w+$|(^|\/)test_[^/]*$/;
const IMPLICIT_HELPER = /(^|\/)(conftest|__init__)\.py$/;

/** A test's name may spell the id's dash otherwise. */
const names = (text: string, id: string) => text.includes(id.replace(/^f-/, ''));
const mentions = (text: string, path: string) =>
  text.split(/[^\p{L}\d_-]+/u).includes(basename(path).replace(/\..*/s, '') || basename(path));

function failsByName({ output, log }: Check, id: string): boolean {
  const text = log ? tryOr(() => readFileSync(log, 'utf8'), output) : output;
  const lines = text.replace(NESTED_NAME, (name) => name.replaceAll('\n', '')).split('\n');
  return lines.some((line) => FAILED.test(line) && names(line, id));
}

/** Tries the tests of each finding of a `fix` without the fix. They have just passed with it. The worker's report plays no part. */
export async function findReproduced(run: Run): Promise<Reproduction[] | undefined> {
  const { plan, stored, worktree, ledger, checking } = run;
  const { request, baseline = [] } = stored.task;
  if (!request.findings || !request.verify?.length || !checking) return undefined;
  const suspect = await readSuspect({ worktree, tree: ledger.tree, request, baseline });
  const { changes, before, after } = suspect;
  const texts = new Map<string, string>();
  for (const path of changes.keys())
    if (suspect.isCheck(path) && after.has(path)) texts.set(path, await readBlob(worktree, after.get(path)));
  const known = answeredReview(plan.repository, request)?.review.findings ?? [];
  const testsOf = matchTests(
    request.findings.map((id) => ({ id, file: known.find((finding) => finding.id === id)?.file ?? '' })),
    texts,
  );

  const owned = [...testsOf.values()].flat();
  const helpers = [...texts.keys()].filter((path) => !owned.includes(path) && !TEST_CASE.test(path));

  // A test keeps its helpers and its dependencies, or it would fail for lack of them.
  const tryWithoutFix = async (tests: string[]): Promise<Check[]> => {
    const kept = new Set(tests);
    for (const test of kept)
      for (const path of helpers)
        if (IMPLICIT_HELPER.test(path) || mentions(texts.get(test) ?? '', path)) kept.add(path);
    const undone = [...changes.keys()].filter((path) => !kept.has(path) && !isManifest(path));
    const tree = await treeWithEdits(suspect, new Map(undone.map((path) => [path, before.get(path)])));
    const { checks } = await verifyTree(checking, tree, 'the new tests without the fix');
    // A set-up that failed has run no test.
    return checks.some(({ command }) => command === request.setup) ? [] : checks;
  };

  const trials = new Map<string, Check[]>();
  const results: Reproduction[] = [];
  for (const [id, tests] of testsOf) {
    const key = tests.join('\0');
    const checks = trials.get(key) ?? (tests.length > 0 ? await tryWithoutFix(tests) : []);
    trials.set(key, checks);
    // Where a file is shared, or the verifier failed before, only the failed test's name tells whose failure it is.
    const isAlone = [...testsOf].every(
      ([other, theirs]) => other === id || !theirs.some((path) => tests.includes(path)),
    );
    const reproduced = checks.some(
      (check, index) => !check.passed && ((isAlone && baseline[index] === true) || failsByName(check, id)),
    );
    results.push({ id, reproduced, tests });
  }
  return results;
}

/** A finding's tests are the files that name its id. If none does, they are those that name no id and mention its file, or all for a sole finding. */
function matchTests(
  findings: { id: string; file: string }[],
  texts: Map<string, string>,
): Map<string, string[]> {
  const where = (holds: (text: string) => boolean) =>
    [...texts].filter(([path, text]) => holds(`${path}\n${text}`)).map(([path]) => path);
  return new Map(
    findings.map(({ id, file }) => {
      const named = where((text) => names(text, id));
      const isLikely = (text: string) =>
        findings.length === 1 ||
        (file !== '' && mentions(text, file) && !findings.some((other) => names(text, other.id)));
      return [id, named.length > 0 ? named : where(isLikely)];
    }),
  );
}
