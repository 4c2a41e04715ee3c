import { clip } from '../../base/text.ts';
import { steadyNow } from '../../base/time.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import type { TimelineEntry } from '../state/run-log-schema.ts';
import type { Step } from './facts.ts';

const TIMELINE_STEPS = 40;
const ERROR_CHARS = 600;

/** One run's tool steps: their tallies, and the last few as a timeline. */
export class StepLog {
  readonly #startedAt = steadyNow();
  readonly #recent = new Map<string, TimelineEntry>();
  readonly #errors: string[] = [];
  readonly #tally = { errored: 0, errored_reads: 0, good_reads: 0 };
  readonly #erroredTools = new Set<string>();
  /** A write or a command was begun, so the run cannot simply be repeated. */
  #acted = false;
  /** Reads of visible files that failed, how many of those were refused, and how many by a hook or a deny rule. */
  readonly #fileReads = { failed: 0, refused: 0, barred: 0 };
  /** Some step other than a harmless one succeeded. */
  #worked = false;

  /** Records a step, and returns true if it had not been seen before. */
  add(step: Step, isVisible = true): boolean {
    const known = this.#recent.get(step.id);
    const reads = step.kind === 'read' || step.kind === 'web';
    this.#acted ||= !reads && step.kind !== 'harmless' && !step.unavailable;
    if (step.state === 'done' && reads) this.#tally.good_reads++;
    this.#worked ||= step.state === 'done' && step.kind !== 'harmless';
    if (step.state === 'error') this.#addError(step, reads);
    if (step.state === 'error' && step.kind === 'read' && isVisible) this.#addFailedRead(step);

    this.#recent.set(step.id, {
      at_s: known?.at_s ?? Math.round((steadyNow() - this.#startedAt) / 100) / 10,
      tool: clip(step.tool, 64),
      state: step.state,
      target: step.target && clip(step.target, 300),
      error: step.error && clip(step.error, 200),
    });
    if (this.#recent.size > TIMELINE_STEPS) this.#recent.delete(this.#recent.keys().next().value ?? '');
    return !known;
  }

  #addError(step: Step, reads: boolean): void {
    this.#tally.errored++;
    if (reads) this.#tally.errored_reads++;
    if (this.#erroredTools.size < TIMELINE_STEPS) this.#erroredTools.add(clip(step.tool, 64));
    const error = step.error?.trim();
    // The ellipsis that `clip` adds is cut off, so that the text can still be found inside the run's error.
    if (error) this.#errors.push(clip(error, ERROR_CHARS).slice(0, ERROR_CHARS - 1));
    if (this.#errors.length > TIMELINE_STEPS) this.#errors.shift();
  }

  #addFailedRead({ denied, deniedByRule }: Step): void {
    this.#fileReads.failed++;
    if (denied) this.#fileReads.refused++;
    if (deniedByRule) this.#fileReads.barred++;
  }

  /** Whether the vendor refuses even what we let the model read, so that asking it to go on would not help. */
  get isRefusedAll(): boolean {
    return !this.#worked && this.#fileReads.refused > 0;
  }

  evidence(runError: string): Evidence['steps'] {
    const error = runError.trim();
    const caused_error =
      error !== '' && this.#errors.some((own) => error.includes(own) || own.includes(error));
    const { failed, barred } = this.#fileReads;
    const shutOut = !this.#worked && barred > 0 && barred === failed;
    return { ...this.#tally, caused_error, shut_out: shutOut || undefined };
  }

  summary() {
    return {
      acted: this.#acted,
      erroredTools: [...this.#erroredTools],
      timeline: [...this.#recent.values()],
    };
  }
}
