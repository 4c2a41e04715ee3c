import { git, inBatches } from '../../../base/git/git.ts';
import { resolveTree } from '../../../base/git/repository.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { RUNS_CODE, TAMPERED } from '../clone/survey.ts';
import { describeDoubts, findDoubts, type Worth } from '../doubts/doubts.ts';
import { writeDoubts } from '../doubts/feedback.ts';
import { findKeys, KEY_ADVICE, KEY_REASON, writeKeyFeedback } from '../doubts/keys.ts';
import type { Check } from '../result.ts';
import { type Ruling, type Run, rule } from '../run.ts';
import { GO_ON } from '../task/task.ts';
import { writeCorrection, writeFeedback } from '../work/brief.ts';
import { settleReport, verifyChange } from '../work/settle.ts';
import type { Turn } from '../work/worker.ts';
import { envelopeSchema, findRefusal, SCOPE_REASON, type Violation } from './claims.ts';
import { describeCheck } from './commands.ts';
import { passedEarlier, verifyBase } from './verify.ts';

const ASK_FOR_TRUST =
  'If the task must change that file, pass --trust-workspace (an agent must ask its user first).';

/** Rules on a turn by its call and its report. It returns nothing if the change may go to the verifiers. */
export async function judgeTurn(run: Run, { call, obstacles }: Turn): Promise<Ruling | undefined> {
  if (obstacles.length > 0) return refuse(run, obstacles);
  const { stored, ledger, account } = run;
  const { verdict, report, value } = call;
  if (verdict.cause === 'forbidden-write')
    return { ...rule('rejected', verdict.reason), advice: verdict.advice };
  if (verdict.token !== 'ok')
    return {
      ...rule('blocked', `the call ended as ${verdict.token}: ${report.reason}`),
      advice: report.advice,
    };

  const envelope = envelopeSchema.parse(value);
  Object.assign(account, { envelope, checks: [] });
  const isDone = envelope.status === 'completed' && !envelope.requires_human;
  const { violations, failure } = await settleReport(run, envelope, isDone ? 'final' : 'unfinished');
  const isDisputed = violations.length > 0;
  stored.move({ name: 'reported', report: envelope, isDisputed }, { reported: [...ledger.reported] });
  const refusal = findRefusal(envelope, violations, !hasEdits(run));
  if (!refusal) return failure && ruleUntidy(run, failure);
  if (refusal.step === 'scope' || refusal.step === 'commands')
    return sendBack(run, refusal.reason, violations);
  return rule(refusal.step === 'incomplete' ? 'blocked' : 'rejected', refusal.reason);
}

/** Reads what earlier runs left, and rules on it as it stands. It returns nothing if the worker has a message to answer. */
export async function judgeKeptWork(run: Run): Promise<Ruling | undefined> {
  const { plan, stored, ledger, worktree } = run;
  for (const [path] of await worktree.changesTo(plan.tip ?? plan.base)) ledger.reported.add(path);
  const obstacles = await ledger.afterWorker();
  if (obstacles.length > 0) return refuse(run, obstacles);
  const { state } = stored.task;
  const claimed = (state.name === 'reported' && state.disputed) || [];
  const kind = state.name === 'working' ? 'unfinished' : 'final';
  const { violations, failure } = await settleReport(run, { files_changed: claimed }, kind);
  stored.note({ reported: [...ledger.reported] });
  if (state.name === 'working') return undefined;
  if (violations.length > 0) return sendBack(run, SCOPE_REASON, violations);
  stored.move({ name: 'settled' });
  if (hasEdits(run)) return failure ? ruleUntidy(run, failure) : judgeChange(run);
  return { ...rule('rejected', 'the worker changed nothing'), feedback: GO_ON };
}

/** Rules on a change whose scope holds, by the verifiers and by what doubts there are of them. */
export async function judgeChange(run: Run): Promise<Ruling> {
  const { stored, worktree, ledger, checking, context, account } = run;
  const { request, notes, users_commit: usersCommit } = stored.task;
  const keys = await refuseKeys(run);
  if (keys) return keys;
  if (!checking || !request.verify?.length) {
    stored.note({ doubts: [], proof: undefined, not_tried: undefined });
    return rule('partially_verified', 'the change is within its scope, but no verifier was given');
  }
  const proven = await resolveTree(worktree.repository.root, ledger.tree);
  // The stored doubts belong to that tree for as long as its proof is stored too.
  if (stored.task.proof && proven === stored.task.proven) {
    account.checks = request.verify.map(passedEarlier);
    return rulePass(run);
  }
  if (!stored.task.baseline) stored.note(await verifyBase(checking));
  const { baseline = [], base_failures: failures } = stored.task;
  let worth: Worth = { doubts: [], proof: undefined, not_tried: undefined };
  const { tree } = ledger;
  const { checks, violations, advice, refused, isStale } = await verifyChange(
    run,
    checking,
    'the change',
    async (trial) => {
      worth = await findDoubts({ worktree, tree, request, baseline, failures, notes, usersCommit }, trial);
      return worth.doubts;
    },
  );
  if (refused.length > 0)
    return sendBack(run, 'the set-up rewrites tracked files that may not change', refused);
  if (isStale) return judgeChange(run);
  account.checks = checks;
  if (context.signal?.aborted) return rule('blocked', 'the task was interrupted');
  stored.note({ ...worth, proven: worth.proof && proven });

  if (violations.length > 0)
    return rule(
      'rejected',
      'the verifiers changed files that are not ignored, so what they checked is not what would be committed',
      violations,
    );
  const failed = checks.find(({ passed }) => !passed);
  if (failed) {
    const isSetup = failed.command === maskSecrets(request.setup ?? '');
    const what = isSetup ? 'the set-up fails in a fresh clone' : 'a verifier still fails';
    const reason = `the change is within its scope, but ${what}: \`${failed.command}\` ${describeCheck(failed)}`;
    return { ...rule('partially_verified', reason), advice, feedback: writeFeedback(checks) };
  }
  return rulePass(run);
}

async function rulePass(run: Run): Promise<Ruling> {
  const { doubts } = run.stored.task;
  return doubts.length > 0
    ? {
        ...rule('partially_verified', `every verifier passed, but ${describeDoubts(doubts)}`),
        feedback: await writeDoubts(run, doubts),
      }
    : rule('verified', 'the change is within its scope, and every verifier passed');
}

/** A change on which the tidier fails goes to no verifier. It may be committed, so it is searched for keys too. */
async function ruleUntidy(run: Run, failure: Check): Promise<Ruling> {
  if (run.context.signal?.aborted) return rule('blocked', 'the task was interrupted');
  const keys = await refuseKeys(run);
  if (keys) return keys;
  run.account.checks = [failure];
  run.stored.note({ doubts: [], proof: undefined, not_tried: undefined });
  const reason = `the change is within its scope, but could not be tidied: \`${failure.command}\` ${describeCheck(failure)}`;
  return { ...rule('partially_verified', reason), feedback: writeFeedback([failure]) };
}

async function refuseKeys({ worktree, ledger }: Run): Promise<Ruling | undefined> {
  const keys = await findKeys(worktree.repository, [worktree.base], ledger.tree);
  if (keys.length === 0) return undefined;
  return { ...rule('rejected', KEY_REASON, keys), advice: KEY_ADVICE, feedback: writeKeyFeedback(keys) };
}

const hasEdits = ({ plan, ledger }: Run) => plan.tip !== undefined || ledger.changes.size > 0;

function refuse({ stored }: Run, obstacles: Violation[]): Ruling {
  const has = (wanted: string) => obstacles.some(({ problem }) => problem === wanted);
  if (has(TAMPERED)) stored.move({ name: 'tampered' });
  const reason = 'the worker tampered with Git, or changed files that may not be committed';
  const lacksTrust = has(RUNS_CODE) && stored.task.state.name !== 'tampered';
  return { ...rule('rejected', reason, obstacles), advice: lacksTrust ? ASK_FOR_TRUST : undefined };
}

/** Rejects a wrong report or a change outside the scope, with feedback. The worker cannot read the base, so it gets a diff that undoes the change. */
async function sendBack(
  { plan, worktree, ledger }: Run,
  reason: string,
  violations: Violation[],
): Promise<Ruling> {
  const wasThere = (path: string) => ['modified', 'deleted'].includes(ledger.changes.get(path) ?? '');
  const named = violations
    .filter(({ path }) => wasThere(path) && !hasSecretName(path))
    .slice(0, 50)
    .map(({ path }) => `:(top,literal)${path}`);
  const [paths] = inBatches(named);
  const diff = ['diff-tree', '-p', '--no-ext-diff', '--no-textconv', ledger.tree, plan.tip ?? plan.base];
  const undoing = paths ? await git([...diff, '--', ...paths], worktree.options) : '';
  const feedback = writeCorrection(reason, violations, maskSecrets(undoing));
  return { ...rule('rejected', reason, violations), feedback };
}
