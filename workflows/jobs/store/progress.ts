import * as z from 'zod/mini';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { FORMAT, writePrivate } from '../../../base/store/files.ts';
import { format, leniently, readStored } from '../../../base/store/record.ts';
import { clip } from '../../../base/text.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Context } from '../../context.ts';
import { type Job, jobRecords } from './jobs.ts';

/** progress.json. It holds tool steps only, never a model's text. */
export const progressSchema = z.object({
  format,
  turn: z.int(),
  steps: z.int(),
  files_read: z.int(),
  /** When the job last showed any sign of work. */
  active_at: z.optional(z.string()),
  /** Whether the vendor has opened a conversation that a person could take over. */
  has_conversation: z.optional(z.boolean()),
  recent: z.array(z.object({ step: z.int(), text: z.string() })),
});

type Progress = z.infer<typeof progressSchema>;

const RECENT_STEPS = 50;
const FLUSH_MS = 200;

const pathOf = ({ job_id }: Job) => jobRecords.within(job_id, 'progress.json');
const blank = ({ turn }: Job): Progress => ({ format: FORMAT, turn, steps: 0, files_read: 0, recent: [] });

/** Returns the callbacks that keep a job's progress file up to date. */
export function recordProgress(
  job: Job,
): Pick<Context, 'onFact' | 'onOutput' | 'onProgress'> & { flush(): Promise<unknown> } {
  const progress = blank(job);
  let timer: NodeJS.Timeout | undefined;

  function flush(): Promise<unknown> {
    clearTimeout(timer);
    timer = undefined;
    const recent = progress.recent.map(({ step, text }) => ({ step, text: safeLine(text, 300) }));
    return bookkeep('note the progress', () =>
      writePrivate(pathOf(job), JSON.stringify({ ...progress, recent })),
    );
  }
  function noteActivity(): void {
    progress.active_at = new Date().toISOString();
    timer ??= setTimeout(flush, FLUSH_MS);
  }
  function onProgress(text: string): void {
    // More is kept than is shown, so that a key is masked before the line is cut.
    progress.recent.push({ step: ++progress.steps, text: clip(text, 2000) });
    if (progress.recent.length > RECENT_STEPS) progress.recent.shift();
    noteActivity();
  }
  return {
    flush,
    onProgress,
    onOutput: noteActivity,
    onFact(fact) {
      if (fact.type === 'start' && fact.conversationId) {
        progress.has_conversation = true;
        timer ??= setTimeout(flush, FLUSH_MS);
      }
      if (fact.type !== 'step' || fact.step.state === 'active') return;
      const { tool, target = '', kind, state } = fact.step;
      if (kind === 'read' && state === 'done') progress.files_read++;
      onProgress(`${tool} ${target}${state === 'error' ? ' (failed)' : ''}`);
    },
  };
}

export function readProgress(job: Job): Progress {
  const progress = leniently(() =>
    readStored(
      pathOf(job),
      progressSchema,
      'The job is not affected, because this file only records its progress.',
    ),
  );
  return progress?.turn === job.turn ? progress : blank(job);
}
