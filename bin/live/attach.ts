import { setTimeout as sleep } from 'node:timers/promises';
import { explain } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import type { Context } from '../../workflows/context.ts';
import { jobStatus, POLL_MS } from '../../workflows/jobs/follow/status.ts';
import { advance } from '../../workflows/jobs/queue/queue.ts';
import { isActive, type Job, readJob } from '../../workflows/jobs/store/jobs.ts';
import { readProgress } from '../../workflows/jobs/store/progress.ts';
import { answeredBy, undeliveredWarnings } from '../../workflows/jobs/store/turns.ts';
import { continueJob } from '../../workflows/jobs/submit/continue.ts';
import { paint, paragraph, print, quote } from '../cli/output.ts';
import { nextSteps, type Step } from '../cli/screen.ts';
import { catchSignals } from '../cli/signals.ts';
import { fit } from '../render/adaptive.ts';
import { renderStanding, resultStep, showStanding } from '../render/job.ts';
import { openPrompt } from './prompt.ts';

const WHILE_ACTIVE = 'Type a message and press Enter to steer. Ctrl-C leaves the job running.';
const ONCE_ENDED = 'The job has ended. Enter sends your message as a new turn, and Ctrl-C leaves.';

/** Shows a job's steps and sends it what the person types, until it ends or they leave. Returns the exit code. */
export async function showJob(id: string, context: Context): Promise<number> {
  const interruption = catchSignals();
  const transcript = new Transcript(readJob(id), context);
  const typed: string[] = [];
  let hasLeft = false;
  const prompt = openPrompt({
    onMessage: (text) => typed.push(text),
    onLeave() {
      hasLeft = true;
    },
  });
  try {
    for (; ; await sleep(POLL_MS)) {
      await advance();
      // Messages are sent one at a time, so that they arrive in the order in which they were typed.
      for (let text = typed.shift(); text !== undefined; text = typed.shift()) await transcript.send(text);
      const job = readJob(id);
      const hint = isActive(job) ? WHILE_ACTIVE : ONCE_ENDED;
      prompt.show(transcript.takeNews(job), [
        paint('inverse', fit(renderStanding(job))),
        paint('dim', fit(hint)),
      ]);
      if (hasLeft || interruption.signal.aborted || (!isActive(job) && prompt.text() === '')) break;
    }
  } finally {
    const unsent = [...transcript.refused, ...typed, prompt.text()].filter(Boolean);
    prompt.close();
    for (const text of unsent) await print(['This message was not sent:', ...quote(text)].join('\n'));
  }
  const job = readJob(id);
  for (const { message } of undeliveredWarnings(job)) await print(paragraph(message));
  const next: Step = isActive(job) ? [`job attach ${id}`, 'come back; the job goes on'] : resultStep(id);
  await print([...showStanding(jobStatus(job)), ...nextSteps([next])].join('\n'));
  return interruption.exitCode ?? 0;
}

/** Collects the lines that scroll by: the job's steps, the person's messages, and what became of each. */
class Transcript {
  readonly refused: string[] = [];
  /** By turn, the messages whose fate is not known yet. */
  readonly #waiting = new Map<number, string>();
  #news: string[];
  #seen = { turn: 0, step: 0 };

  constructor(
    readonly job: Job,
    readonly context: Context,
  ) {
    this.#news = [`Title: ${job.title}`];
  }

  async send(prompt: string): Promise<void> {
    try {
      const { turns } = await continueJob(this.job.job_id, { prompt, now: true }, this.context);
      this.#waiting.set(turns, prompt);
      this.#news.push(`You: ${prompt}`);
    } catch (error) {
      const { message: reason, advice } = explain(error);
      this.#news.push(`Not sent: ${reason}.`, advice);
      this.refused.push(prompt);
    }
  }

  takeNews(job: Job): string[] {
    for (const [turn, text] of this.#waiting) {
      const fate = fateOf(job, turn);
      if (!fate) continue;
      this.#news.push(`${fate}: ${text}`);
      this.#waiting.delete(turn);
    }
    if (job.turn !== this.#seen.turn) this.#seen = { turn: job.turn, step: 0 };
    for (const { step, text } of readProgress(job).recent.filter(({ step }) => step > this.#seen.step)) {
      this.#news.push(`  ${text}`);
      this.#seen.step = step;
    }
    return this.#news.splice(0).map(printable);
  }
}

/** Says what became of the message that was stored as this turn, or nothing while it waits. */
function fateOf(job: Job, turn: number): string | undefined {
  if (job.undelivered?.includes(turn)) return 'Not delivered';
  if (answeredBy(job.job_id, turn) !== turn) return 'Delivered';
  return job.turn >= turn && job.state !== 'queued' ? `Began turn ${turn}` : undefined;
}
