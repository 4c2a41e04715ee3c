import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { configSchema } from '../../../base/config/schema.ts';
import { tryOr } from '../../../base/errors.ts';
import { warningsSchema } from '../../../base/option-schemas.ts';
import { FORMAT } from '../../../base/store/files.ts';
import { format, leniently, readStored, writeStored } from '../../../base/store/record.ts';
import type { Warning } from '../../../base/warnings.ts';
import { VENDOR_NAMES } from '../../../wrapper/vendors/index.ts';
import type { JobSoFar, PastTurn, Place } from '../../operation.ts';
import { type Output, operationOf, outputSchema, type Work, workSchema } from '../operations/index.ts';
import { isActive, type Job, jobRecords, refuseMissing, WAY_OUT } from './jobs.ts';

/** turn-N.json. It is written once, with its secrets masked. */
export const turnSchema = z.object({
  format,
  work: workSchema,
  cwd: z.string(),
  /** The configuration at submission, and the flags of the command that submitted the job. */
  config: configSchema(VENDOR_NAMES),
  flags: z.array(z.string()),
});

/** result-N.json. It is written once. */
export const resultSchema = z.object({
  format,
  output: outputSchema,
  /** The operation threw an error, which `output` reports. */
  thrown: z.optional(z.boolean()),
  warnings: z.optional(warningsSchema),
});

/** taken.json. Each run took in the turns after its own, up to `through`. Only the supervisor writes it. */
export const takenSchema = z.object({
  format,
  runs: z.array(z.object({ turn: z.int(), through: z.int() })),
});

export type Turn = z.infer<typeof turnSchema>;
export type StoredResult = z.infer<typeof resultSchema>;

export const turnPath = (id: string, turn: number): string => jobRecords.within(id, `turn-${turn}.json`);
export const resultPath = (id: string, turn: number): string => jobRecords.within(id, `result-${turn}.json`);
export const taskNotePath = (id: string, turn: number): string => jobRecords.within(id, `task-${turn}.txt`);
const takenPath = (id: string) => jobRecords.within(id, 'taken.json');

export const readTurn = (id: string, turn: number): Turn =>
  readStored(turnPath(id, turn), turnSchema, WAY_OUT) ?? refuseMissing(`turn ${turn} of ${id}`);

export const readStoredResult = (id: string, turn: number): StoredResult | undefined =>
  readStored(resultPath(id, turn), resultSchema, WAY_OUT);

export const placeOf = (id: string, turn: number, cwd: string): Place => ({
  cwd,
  pathOf: (name) => jobRecords.within(id, `${name}-${turn}.txt`),
});

export function readPastTurn(id: string, turn: number): PastTurn<Work, Output> {
  const { work, cwd } = readTurn(id, turn);
  const result = leniently(() => readStoredResult(id, turn));
  return {
    work,
    cwd,
    output: result?.thrown ? undefined : result?.output,
    taskId: tryOr(() => readFileSync(taskNotePath(id, turn), 'utf8'), undefined),
    wasSteered: lastTaken(id, turn) > turn,
  };
}

export function readJobSoFar(job: Job): JobSoFar<Work, Output> {
  const { job_id: id, repository, conversation_id: conversation } = job;
  return { id, repository, conversation, isActive: isActive(job), first: readPastTurn(id, 1) };
}

/** The work of the job's current turn. A message goes to whatever the first turn opened, which only now is certain. */
export function aimAtJob(work: Work, job: Job): Work {
  const { messages } = operationOf(work);
  return job.turn > 1 && messages ? messages.aim(work, readJobSoFar(job)) : work;
}

const readTaken = (id: string) =>
  leniently(() => readStored(takenPath(id), takenSchema, 'Its messages count as not delivered.'))?.runs ?? [];

export function noteTaken(id: string, turn: number, through: number): void {
  const runs = [...readTaken(id).filter((run) => run.turn !== turn), { turn, through }];
  const taken = { format: FORMAT, runs } as const;
  writeStored(takenPath(id), taken);
}

/** The last turn that this one has taken in, or this turn itself. */
export const lastTaken = (id: string, turn: number): number =>
  readTaken(id).findLast((run) => run.turn === turn)?.through ?? turn;

/** The turn whose run answers this one: itself, unless an earlier one took it in. */
export const answeredBy = (id: string, turn: number): number =>
  readTaken(id).find((run) => run.turn < turn && turn <= run.through)?.turn ?? turn;

export function undeliveredWarnings({ job_id, undelivered = [] }: Job): Warning[] {
  return undelivered.map((turn) => ({
    code: 'undelivered-turn',
    message: `turn ${turn} of ${job_id} was not delivered; it is kept in ${turnPath(job_id, turn)}`,
  }));
}
