import { FORMAT } from '../../base/store/files.ts';
import { leniently, readStored, writeStored } from '../../base/store/record.ts';
import type { Warning } from '../../base/warnings.ts';
import type { Inbox, Message } from '../../wrapper/call/request.ts';
import { type Job, takenSchema } from './formats.ts';
import { jobPath, readJobs, readTurn, turnPath } from './store.ts';

const POLL_MS = 100;

const takenPath = (id: string) => jobPath(id, 'taken.json');
const readTaken = (id: string) =>
  leniently(() => readStored(takenPath(id), takenSchema, 'Its messages count as not delivered.'))?.runs ?? [];

/** The numbers from `first` to `last`, inclusive. */
export const turnsFrom = (first: number, last: number): number[] =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);

/** The last turn that the job's current one has taken in, or that turn itself. */
export const lastTaken = ({ job_id, turn }: Job): number =>
  readTaken(job_id).findLast((run) => run.turn === turn)?.through ?? turn;

/** The turn whose run answers this one: itself, unless an earlier one took it in. */
export const answeredBy = (id: string, turn: number): number =>
  readTaken(id).find((run) => run.turn < turn && turn <= run.through)?.turn ?? turn;

/** Offers the running turn every later one, up to the last that was added with `--now`. */
export function openInbox(job: Job): Inbox {
  const { job_id: id, turn } = job;
  let through = turn;

  function lastOffered(): number {
    const [current] = readJobs([id]);
    return current?.urgent && !current.cancelling ? current.urgent : turn;
  }
  function messageOf(number: number): Message {
    const { task } = readTurn(id, number);
    return { number, text: task.kind === 'review' ? '' : task.request.prompt };
  }
  return {
    waiting: () => turnsFrom(through + 1, lastOffered()).map(messageOf),
    watch(listener) {
      let heard = through;
      const timer = setInterval(() => {
        const last = lastOffered();
        if (last <= Math.max(heard, through)) return;
        heard = last;
        listener();
      }, POLL_MS).unref();
      return () => clearInterval(timer);
    },
    take({ number }) {
      if (number <= through) return;
      through = number;
      const earlier = readTaken(id).filter((run) => run.turn !== turn);
      const taken = { format: FORMAT, runs: [...earlier, { turn, through }] } as const;
      writeStored(takenPath(id), taken);
    },
  };
}

export function undeliveredWarnings({ job_id, undelivered = [] }: Job): Warning[] {
  return undelivered.map((turn) => ({
    code: 'undelivered-turn',
    message: `turn ${turn} of ${job_id} was not delivered; it is kept in ${turnPath(job_id, turn)}`,
  }));
}
