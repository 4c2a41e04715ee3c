import { maskSecrets } from '../../../base/secrets/find.ts';
import { plural } from '../../../base/text.ts';
import type { Asking, Service } from '../../../wrapper/call/request.ts';
import { type Envelope, envelopeSchema, type Violation } from '../check/claims.ts';
import type { Checking } from '../check/verify.ts';
import type { Run } from '../run.ts';
import { describeFailures, describeViolations } from './brief.ts';
import { settleReport, verifyChange } from './settle.ts';

const TURNS = 3;

/** `@@verify` has the user's commands run on the worker's edits before it reports. The line's other words are never read. */
export class EarlyCheck implements Service {
  readonly words = ['verify'];
  readonly turns = TURNS;
  readonly stopsClock = true;
  readonly howTo =
    `To have your edits checked before you report, end your turn with the line \`@@verify\`; the results come as the next message. If you must give a report, put that line in its summary: the renames, deletions and modes that it lists are then carried out first. You may ask ${TURNS} times. Your final report must hold no such line.\n`;
  /** What the worker left that no commit may hold. It ends the task, as it would have without the request. */
  obstacles: Violation[] = [];
  wasAsked = false;
  #last?: { tree: string; said: string };

  constructor(
    private readonly run: Run,
    private readonly checking: Checking,
  ) {}

  async answer({ value, audit, turnsLeft }: Asking): Promise<string> {
    const { ledger } = this.run;
    this.wasAsked = true;
    if (this.obstacles.length === 0)
      this.obstacles = await ledger.afterWorker(audit.digest().writes.map(({ path }) => path));
    if (this.obstacles.length > 0) return `${notRun(this.obstacles)}\nReport now.`;
    const said = await this.#check(envelopeSchema.safeParse(value).data?.files_changed ?? []);
    return `${maskSecrets(said)}\n\nYou may ask for @@verify ${plural(turnsLeft, 'more time')}.`;
  }

  async #check(listed: Envelope['files_changed']): Promise<string> {
    const { run, checking } = this;
    const { violations, failure } = await settleReport(run, { files_changed: listed }, 'draft');
    if (violations.length > 0) return notRun(violations);
    if (failure) return describeFailures([failure]);
    if (this.#last?.tree === run.ledger.tree)
      return `Nothing has changed since you last asked.\n${this.#last.said}`;

    const verify = () => verifyChange(run, checking, "the worker's edits so far");
    const first = await verify();
    const { checks, refused, violations: strays } = first.isStale ? await verify() : first;
    if (refused.length > 0) return notRun(refused);
    const said = [
      describeFailures(checks) || 'Every check passes.',
      describeViolations(strays),
      checking.request.tidy && 'The tidier may have changed files, so read one again before you edit it.',
    ]
      .filter(Boolean)
      .join('\n');
    this.#last = { tree: run.ledger.tree, said };
    return said;
  }
}

const notRun = (violations: Violation[]) => `The checks were not run:\n${describeViolations(violations)}`;
