import { hasSecretName } from '../../base/secrets/file-names.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { UNAVAILABLE_TOKENS } from '../../classifier/tokens.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';
import { dispatch, type Outcome } from '../../wrapper/dispatch.ts';
import { mayWrite } from '../../wrapper/stream/admission.ts';
import { type Envelope, envelopeSchema, findRefusal, SCOPE_REASON, type Violation } from './check/claims.ts';
import { judgeWork, type Ruling, rule, type Work } from './check/judge.ts';
import { RUNS_CODE, TAMPERED, tampering } from './clone/survey.ts';
import type { Worker } from './plan/plan.ts';
import type { Check } from './result.ts';
import { EARLIER_WORK, GO_ON, workerReportSchema, writeBrief, writeCorrection } from './work/brief.ts';
import { askForHandoff, readHandoff, recallHandoff, workerContext } from './work/worker.ts';

const ASK_FOR_TRUST =
  'If the task must change that file, pass --trust-workspace (an agent must ask its user first).';
const NOT_RESUMED = ['foreign-conversation', 'other-conversation', 'lost-conversation'] as const;

/** Runs the worker's turns and the checks after each, and keeps their results so far. */
export class Rounds {
  readonly reports: Report[] = [];
  round = 0;
  envelope?: Envelope;
  checks: Check[] = [];
  handoff?: { report: Report; text?: string };
  #worker: Worker;

  constructor(private readonly work: Work) {
    this.#worker = work.plan.workers[0];
  }

  async run(): Promise<Ruling> {
    const { plan, task, ledger } = this.work;
    if (plan.earlier) {
      const ruling = await this.#takeUp();
      if (ruling && !(ruling.outcome === 'rejected' && ruling.feedback)) return ruling;
      task.pending ??= ruling?.feedback;
    }
    for (;;) {
      this.round++;
      const { call, obstacles } = await this.#call();
      const ruling = obstacles.length > 0 ? this.#refuse(obstacles) : await this.#judge(call);
      task.reported = [...ledger.reported];
      if (!ruling.feedback || this.round >= plan.rounds) return ruling;
      task.pending = ruling.feedback;
    }
  }

  /** Reads what earlier runs left. If the worker has no message to answer, that is judged as it stands. */
  async #takeUp(): Promise<Ruling | undefined> {
    const { plan, task, ledger, worktree } = this.work;
    const committed = plan.tip ? await worktree.changes(plan.base, plan.tip) : [];
    for (const [path] of committed) ledger.reported.add(path);
    const obstacles = await ledger.afterWorker();
    if (obstacles.length > 0) return this.#refuse(obstacles);
    if (!plan.earlier?.task) for (const path of ledger.changes.keys()) ledger.reported.add(path);
    const isPending = task.pending !== undefined;
    const violations = await ledger.reconcile({ files_changed: isPending ? [] : (task.disputed ?? []) });
    task.reported = [...ledger.reported];
    if (isPending) return undefined;
    if (violations.length > 0) return this.#sendBack(SCOPE_REASON, violations);
    task.disputed = undefined;
    return this.#hasEdits
      ? this.#verify()
      : { ...rule('rejected', 'the worker changed nothing'), feedback: GO_ON };
  }

  get #hasEdits(): boolean {
    return this.work.plan.tip !== undefined || this.work.ledger.changes.size > 0;
  }

  async #call(): Promise<{ call: Outcome; obstacles: Violation[] }> {
    const { plan, task, worktree, ledger, context } = this.work;
    const { timeoutSeconds, idleTimeout, maxToolCalls, trustWorkspace } = plan.request;
    if (this.#worker.vendor !== task.request.vendor) task.conversation = undefined;
    task.request = { ...task.request, model: undefined, effort: undefined, ...this.#worker };
    if (task.request.fallback === this.#worker.vendor) task.request.fallback = undefined;
    context.onProgress?.(`round ${this.round}: ${this.#worker.vendor} is working`);
    const place = {
      cwd: worktree.root,
      ownCwd: true,
      copyOf: plan.repository.root,
      resumable: true,
      sandbox: 'workspace-write',
    } as const;
    const limits = { schema: workerReportSchema, timeoutSeconds, idleTimeout, maxToolCalls, trustWorkspace };
    const { conversation } = task;
    this.work.save();
    const call = await dispatch(
      { ...place, ...limits, ...this.#worker, prompt: this.#writePrompt(), conversation },
      workerContext(this.work),
    );
    this.reports.push(call.report);
    const isLost = NOT_RESUMED.some((cause) => cause === call.verdict.cause);
    // A call that failed at once may have left a conversation that never got the brief.
    const isSpent = call.verdict.cause === 'runaway';
    const hasWorked = isSpent || call.verdict.token === 'ok' || call.digest.writes.length > 0;
    const isBriefed = conversation !== undefined || hasWorked;
    if (hasWorked) task.handoff = undefined;
    const resumable = call.call.vendor.conversations && isBriefed && !isLost;
    task.conversation = resumable ? (call.report.conversation_id ?? conversation) : undefined;
    const obstacles = await ledger.afterWorker(call.digest.writes.map(({ path }) => path));
    task.tampered = call.verdict.cause === 'forbidden-write' && !lacksOnlyTrust(call, worktree.root);
    if (obstacles.length > 0) return { call, obstacles };
    if (isSpent && task.conversation && call.attempt?.gone)
      return { call, obstacles: await this.#handOver() };

    // A conversation that cannot be resumed is no loss: the edits are on disk, and the brief says the rest.
    if (isLost && conversation) return this.#call();
    const [, fallback] = plan.workers;
    if (!fallback || fallback === this.#worker || !this.#mayFallBack(call)) return { call, obstacles };
    this.#worker = fallback;
    return this.#call();
  }

  /** The worktree is checked after a handoff as after any call, since a worker may edit although it was told not to. */
  async #handOver(): Promise<Violation[]> {
    const { task, worktree, ledger } = this.work;
    const asked = await askForHandoff(this.work);
    task.handoff = asked && readHandoff(asked);
    this.handoff = asked && { report: asked.report, text: task.handoff };
    const written = asked?.digest.writes.map(({ path }) => path) ?? [];
    const obstacles = await ledger.afterWorker(written);
    const isForbidden = asked?.verdict.cause === 'forbidden-write' && !lacksOnlyTrust(asked, worktree.root);
    return isForbidden
      ? [...obstacles, ...tampering(written.map((path) => path ?? worktree.root))]
      : obstacles;
  }

  #writePrompt(): string {
    const { task, worktree, rules } = this.work;
    const handoff = task.handoff && recallHandoff(task.handoff);
    const parts = task.conversation
      ? [handoff, task.pending || GO_ON]
      : [writeBrief(task, worktree.root, rules), this.#hasEdits && EARLIER_WORK, handoff, task.pending];
    return parts.filter(Boolean).join('\n\n');
  }

  /** The fallback may start only if the first worker is gone and has edited nothing. */
  #mayFallBack({ verdict, attempt }: Outcome): boolean {
    const clear = this.round === 1 && (attempt?.gone ?? true) && this.work.ledger.isUntouched;
    return clear && UNAVAILABLE_TOKENS.includes(verdict.token);
  }

  #refuse(obstacles: Violation[]): Ruling {
    const has = (wanted: string) => obstacles.some(({ problem }) => problem === wanted);
    const { task } = this.work;
    task.tampered ||= has(TAMPERED);
    return {
      ...rule(
        'rejected',
        'the worker tampered with Git, or changed files that may not be committed',
        obstacles,
      ),
      advice: has(RUNS_CODE) && !task.tampered ? ASK_FOR_TRUST : undefined,
    };
  }

  async #judge({ verdict, report, value }: Outcome): Promise<Ruling> {
    const { task, ledger } = this.work;
    const { token, cause } = verdict;
    if (cause === 'forbidden-write') return { ...rule('rejected', verdict.reason), advice: verdict.advice };
    if (token !== 'ok')
      return { ...rule('blocked', `the call ended as ${token}: ${report.reason}`), advice: report.advice };

    const envelope = envelopeSchema.parse(value);
    this.envelope = envelope;
    this.checks = [];
    const violations = await ledger.reconcile(envelope);
    const isAsking =
      envelope.requires_human || (envelope.status !== 'completed' && envelope.open_questions.length > 0);
    task.questions = isAsking ? envelope.open_questions.map((question) => maskSecrets(question)) : undefined;
    task.pending = isAsking || envelope.status === 'completed' ? undefined : GO_ON;
    task.reported = [...ledger.reported];
    task.disputed = violations.length > 0 ? envelope.files_changed : undefined;
    this.work.save();
    const refusal = findRefusal(envelope, violations, !this.#hasEdits);
    if (!refusal) return this.#verify();
    if (refusal.step === 'scope' || refusal.step === 'commands')
      return this.#sendBack(refusal.reason, violations);
    return rule(refusal.step === 'incomplete' ? 'blocked' : 'rejected', refusal.reason);
  }

  /** Rejects a wrong report or a change outside the scope, with feedback. The worker cannot read the base, so it gets a diff that undoes the change. */
  async #sendBack(reason: string, violations: Violation[]): Promise<Ruling> {
    const { plan, worktree, ledger } = this.work;
    const paths = violations
      .map(({ path }) => path)
      .filter(
        (path) => !hasSecretName(path) && ['modified', 'deleted'].includes(ledger.changes.get(path) ?? ''),
      )
      .slice(0, 50);
    const diff = [
      'diff-tree',
      '-p',
      '--no-ext-diff',
      '--no-textconv',
      ledger.tree,
      plan.tip ?? plan.base,
      '--',
    ];
    const undoing =
      paths.length > 0 ? await worktree.run([...diff, ...paths.map((path) => `:(top,literal)${path}`)]) : '';
    return {
      ...rule('rejected', reason, violations),
      feedback: writeCorrection(reason, violations, maskSecrets(undoing)),
    };
  }

  async #verify(): Promise<Ruling> {
    const { checks, ...ruling } = await judgeWork(this.work);
    this.checks = checks;
    return ruling;
  }
}

/** Whether --trust-workspace would have allowed every write of a call that was stopped at one. */
function lacksOnlyTrust({ call: { vendor, profile }, digest }: Outcome, cwd: string): boolean {
  const steps = [...digest.writes, ...digest.read_attempts];
  const areAllowed = (trustWorkspace: boolean) => {
    const policy = { vendor, profile, cwd, trustWorkspace };
    return steps.every(({ path }) => mayWrite(path ?? undefined, policy));
  };
  return areAllowed(true) && !areAllowed(false);
}
