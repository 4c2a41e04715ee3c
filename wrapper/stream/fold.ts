import { parseObject } from '../../base/json.ts';
import { realPath } from '../../base/os/paths.ts';
import { scrub } from '../../base/secrets/scrub.ts';
import { clip } from '../../base/text.ts';
import { warn } from '../../base/warnings.ts';
import type { Evidence, Halt } from '../../classifier/evidence.ts';
import type { AnswerSchema, Service } from '../call/request.ts';
import { findRequests, MARKER, requestWords } from '../search/request.ts';
import type { TimelineEntry } from '../state/run-log-schema.ts';
import { admit, type Policy } from './admission.ts';
import { type Answer, extractAnswer, ReplyBuffer } from './answer.ts';
import { doubtOfRun } from './doubt.ts';
import { blankEvidence, noteFailure, sandboxHalt, strongerSign } from './evidence.ts';
import type { Fact, Reader, Result, SandboxSign, Step } from './facts.ts';
import { Excerpt, LineSplitter } from './lines.ts';
import { StepLog } from './steps.ts';

/** The result is one line, so this bounds the answer too. */
export const MAX_LINE_BYTES = 16 << 20;
const MAX_STDERR_LINE_BYTES = 256 << 10;
const RETRIED_ERROR_CHARS = 4000;

/** This schema stands in when a saved stream was run with one that we were not given. */
const ANY_OBJECT: AnswerSchema = { json: {}, check: (value) => ({ value }) };

interface FoldOptions extends Policy {
  schema?: AnswerSchema;
  services?: Service[];
  reader: Reader;
  /** The conversation that the run must be in. */
  conversation?: string;
  maxToolCalls?: number;
  onFact?: (fact: Fact) => void;
  onStderr?: (line: string, facts: Fact[]) => void;
  /** The run must be ended now. */
  onHalt?: () => void;
}

/** What one run of a vendor came to. */
export interface Run {
  evidence: Evidence;
  answer: Answer;
  result?: Result;
  conversationId?: string;
  model?: string;
  /** The vendor changed model by itself, so `model` is not the one that was asked for. */
  switched?: boolean;
  eventCount: number;
  toolCalls: number;
  /** The lines in which it asked us for a search or another service. If there are any, what else it said is no answer. */
  searchRequests: string[];
  /** The vendor ended the turn because it refused a read, and the model may be asked to go on. */
  endedAtRead: boolean;
  acted: boolean;
  erroredTools: string[];
  timeline: TimelineEntry[];
  strayOutput: string;
  /** The strongest sign that the run gave of its sandbox. */
  sandboxSign?: SandboxSign;
}

/** Folds a vendor's two streams into evidence as they arrive, in bounded memory. */
export class Fold {
  readonly stdout = new LineSplitter(MAX_LINE_BYTES, (line, spliced) => this.#readEvent(line, spliced));
  readonly stderr = new LineSplitter(MAX_STDERR_LINE_BYTES, (line) => this.#readStderr(line));
  readonly #options: FoldOptions;
  readonly #reader: Reader;
  readonly #evidence: Evidence;
  readonly #steps = new StepLog();
  readonly #replies = new ReplyBuffer(MAX_LINE_BYTES);
  readonly #diagnostics = new Excerpt();
  readonly #strays = new Excerpt();
  readonly #seen: Pick<
    Run,
    'result' | 'conversationId' | 'model' | 'switched' | 'eventCount' | 'sandboxSign'
  > = {
    eventCount: 0,
  };
  #repliedLast = false;
  /** The error that the vendor is trying to get past. It explains a run that ends with no other. */
  #retriedError = '';
  #oversize = false;
  #toolCalls = 0;
  /** Whether the vendor has said that it denied reads, and that it denied anything else. */
  readonly #denied = { read: false, other: false };
  /** A read outside the view that may have been refused. It succeeded unless the turn ends there with a denial. */
  #doubtfulRead?: Halt;

  constructor(options: FoldOptions) {
    this.#options = { ...options };
    this.#reader = options.reader;
    this.#evidence = blankEvidence(options.vendor.name);
  }

  /** Forgets how the last turn ended, because the vendor has begun another. A halt or a denial still counts. */
  beginTurn(): void {
    const { vendor, halt, denied } = this.#evidence;
    Object.assign(this.#evidence, blankEvidence(vendor, halt), { denied, kind: undefined });
    this.#seen.result = undefined;
    this.#repliedLast = false;
  }

  finish(ending: Pick<Evidence, 'exit_code' | 'deadline_hit'>): Run {
    this.stdout.end();
    this.stderr.end();
    const { result } = this.#seen;
    if (this.#doubtfulRead && !this.#denied.read) this.#halt(this.#doubtfulRead);
    const answer = extractAnswer(result, this.#replies, this.#options.schema);
    const strayOutput = this.#strays.text();
    const deniedOnlyReads = this.#denied.read && !this.#denied.other && !this.#steps.isRefusedAll;
    // A line that cannot be read may hide any step.
    if (strayOutput !== '' && answer.present && this.#options.profile !== 'permissive')
      this.#halt({ cause: 'stray-output' });

    const { errors } = this.#evidence;
    const oversize = this.#oversize || (this.#replies.overflowed && result?.response === undefined);
    const unstreamed = answer.present && (this.#replies.isEmpty || result?.structured != null);
    const evidence: Evidence = {
      ...this.#evidence,
      ...ending,
      denied: this.#evidence.denied && !(deniedOnlyReads && this.#repliedLast),
      halt: this.#evidence.halt ?? sandboxHalt(this.#evidence, this.#seen.sandboxSign),
      ended_at: new Date().toISOString(),
      errors: {
        result: scrub(errors.result),
        typed: scrub(errors.typed || (answer.present ? '' : this.#retriedError)),
        stderr: scrub(this.#diagnostics.text()),
      },
      answer: {
        present: answer.present,
        ends_with_reply: this.#repliedLast || unstreamed,
        flaw: oversize ? 'oversize-answer' : answer.flaw,
        ...doubtOfRun(answer, result, this.#diagnostics.text()),
      },
      steps: this.#steps.evidence(errors.result),
    };
    const work = {
      ...this.#steps.summary(),
      toolCalls: this.#toolCalls,
      searchRequests: this.#findRequests(),
      endedAtRead: deniedOnlyReads && !this.#repliedLast && !evidence.halt,
    };
    const run = { ...this.#seen, ...work, evidence, answer, strayOutput };
    if (!this.#isTainted) return run;
    // The conversation now holds the hidden file, and whatever the model said may quote it.
    const nothing = { text: '', reply: '', present: false, flaw: null };
    return { ...run, answer: nothing, strayOutput: '', conversationId: undefined };
  }

  get #isTainted(): boolean {
    return this.#evidence.halt?.cause === 'forbidden-read';
  }

  #findRequests(): string[] {
    const words = requestWords(this.#options);
    if (words.length === 0) return [];
    const { result } = this.#seen;
    const streamed = this.#replies.includes(MARKER) ? [this.#replies.all(), this.#replies.final()] : [];
    return findRequests([...streamed, result?.response, result?.structured], words);
  }

  #readEvent(line: string, spliced: boolean): void {
    // `trim` also drops the BOM of a saved stream. Only a line that opens an object is parsed, since throwing is slow.
    const text = line.trim();
    const event = text.startsWith('{') ? parseObject(text) : undefined;
    if (!event) {
      this.#strays.add(text);
      return;
    }
    this.#seen.eventCount++;
    for (const fact of this.#reader.event(event)) {
      this.#oversize ||= spliced && (fact.type === 'result' || fact.type === 'text');
      this.#apply(this.#isOwnNote(fact) ? { ...fact, step: { ...fact.step, kind: 'harmless' } } : fact);
    }
  }

  /** A note that a run keeps for itself is no read or edit of the workspace. */
  #isOwnNote(fact: Fact): fact is Extract<Fact, { type: 'step' }> {
    if (fact.type !== 'step' || fact.step.noteOf === undefined) return false;
    const { vendor, profile } = this.#options;
    const isOffered = vendor.tools[profile]?.includes(fact.step.tool) ?? false;
    return isOffered && fact.step.noteOf === this.#seen.conversationId;
  }

  #readStderr(line: string): void {
    const facts = this.#reader.stderr(line.trim());
    // The classifier skips lines that open with "warning: ", so this prefix keeps an aside for the run-log only.
    this.#diagnostics.add(facts.some(({ type }) => type === 'aside') ? `warning: ${line}` : line);
    this.#options.onStderr?.(line, facts);
    for (const fact of facts) this.#apply(fact);
  }

  #apply(fact: Fact): void {
    const goesOn = fact.type === 'text' || (fact.type === 'step' && fact.step.state === 'active');
    if (this.#doubtfulRead && goesOn) this.#halt(this.#doubtfulRead);
    if (this.#isTainted && (fact.type === 'text' || fact.type === 'step')) return;
    if (fact.type === 'start') this.#start(fact);
    if (fact.type === 'switched') this.#switch(fact.model);
    if (fact.type === 'lost') this.#halt({ cause: fact.cause ?? 'lost-conversation' });
    if (fact.type === 'step') this.#step(fact.step);
    if (fact.type === 'sandbox') this.#seen.sandboxSign = strongerSign(this.#seen.sandboxSign, fact.sign);
    if (fact.type === 'retry') this.#retriedError = clip(fact.error ?? '', RETRIED_ERROR_CHARS);
    if (fact.type === 'step' || fact.type === 'text') this.#retriedError = '';
    if (fact.type === 'failure') {
      noteFailure(this.#evidence, fact);
      if (fact.denied) this.#denied[fact.deniedRead ? 'read' : 'other'] = true;
      if (fact.fatal) this.#repliedLast = false;
    }
    if (fact.type === 'text') {
      this.#replies.add(fact.stepId, fact.text);
      this.#repliedLast ||= fact.text.trim() !== '';
    }
    if (fact.type === 'result') {
      this.#seen.result = fact;
      this.#evidence.results++;
      this.#evidence.status = scrub(clip(fact.status, 64));
      this.#evidence.claims_success = fact.claimsSuccess;
    }
    this.#options.onFact?.(fact);
  }

  #start({ conversationId, model, cwd, hasSchema }: Extract<Fact, { type: 'start' }>): void {
    const options = this.#options;
    if (isIdentifier(conversationId)) this.#seen.conversationId ??= conversationId;
    if (model && isIdentifier(model)) this.#seen.model ??= model;
    if (cwd) options.cwd ??= realPath(cwd);
    if (hasSchema) options.schema ??= ANY_OBJECT;
    if (options.conversation && conversationId && conversationId !== options.conversation)
      this.#halt({ cause: 'other-conversation' });
  }

  #switch(name: string): void {
    const model = isIdentifier(name) ? name : undefined;
    Object.assign(this.#seen, { model, switched: true });
    warn(
      'other-model',
      `${this.#options.vendor.label} changed to ${model ?? 'another model'} during the run.`,
    );
  }

  #step(step: Step): void {
    const isVisible = step.state !== 'error' || !step.target || this.#options.view?.allows(step.target);
    if (this.#steps.add(step, isVisible) && step.kind !== 'harmless') {
      this.#repliedLast = false;
      this.#toolCalls++;
    }
    const halt = admit(step, this.#options);
    if (halt?.cause === 'forbidden-read' && step.mayBeRefused) this.#doubtfulRead = halt;
    else if (halt) this.#halt(halt);
    if (this.#toolCalls > (this.#options.maxToolCalls ?? Infinity)) this.#halt({ cause: 'runaway' });
  }

  #halt(halt: Halt): void {
    const earlier = this.#evidence.halt;
    // A read that succeeded outranks any other reason, because it decides what may be handed on.
    if (!earlier || halt.cause === 'forbidden-read') this.#evidence.halt = halt;
    if (!earlier) this.#options.onHalt?.();
  }
}

/** Safe as a file's name, as a flag's value, and for a leader to read. */
export function isIdentifier(text: string): boolean {
  return /^\w[\w.:-]{0,127}$/.test(text);
}
