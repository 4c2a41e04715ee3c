import { existsSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import type { Config } from '../../base/config/schema.ts';
import { tryOr } from '../../base/errors.ts';
import { asObject, asText, type JsonObject, parseObject } from '../../base/json.ts';
import { flagsOf } from '../../base/options.ts';
import { renameSync, rmSync } from '../../base/os/files.ts';
import { dirname, resolve } from '../../base/os/path.ts';
import { identitySchema, isRunning } from '../../base/os/processes/identity.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { rememberWorkspaceSecrets } from '../../base/secrets/workspace.ts';
import { FORMAT, listFolder, makeFolder, statePath, writePrivate } from '../../base/store/files.ts';
import { withLock } from '../../base/store/lock.ts';
import { readConfig } from '../context.ts';
import type { DelegateRequest } from '../delegate/options.ts';
import { repositoryAt } from '../here.ts';
import { operationOf, workSchema } from '../jobs/operations/index.ts';
import { withQueue } from '../jobs/queue/queue.ts';
import {
  groupRecords,
  isActive,
  JOB_ID,
  type Job,
  jobRecords,
  jobSchema,
  saveJob,
} from '../jobs/store/jobs.ts';
import { markActive, markUnread, markUntold } from '../jobs/store/marks.ts';
import { maskTurn } from '../jobs/store/remembered.ts';
import { type Turn, taskNotePath } from '../jobs/store/turns.ts';
import { readOld, removeIfEmpty } from './old-files.ts';

// Format 1 kept its jobs in jobs/. Each moves to records/jobs/, where no older program looks, and its job.json is
// written last, so that a kill only means another run. A queued job arrives without a waiter, and so becomes `lost`.
//
// A job that an older program is still running moves too, and the files that its supervisor has yet to write are links
// to the old folder. It can thus be waited for, continued and cancelled like any other. Copies replace the links later.

/** How long a supervisor that has only just started is given to read its turn, before that file goes. */
const START_MS = 3000;
/** These have no place in the new folder. A draft that a killed program left may hold an environment. */
const LEFT_BEHIND = /^(?:job\.json|unread)$|\.\d+-[\da-f]{8}$/;

const oldPath = (...parts: string[]) => statePath('jobs', ...parts);
const oldIds = () => listFolder(oldPath()).filter((name) => JOB_ID.test(name));
const isTurn = (name: string) => name.startsWith('turn-');
const peek = (path: string) => asObject(parseObject(tryOr(() => readFileSync(path, 'utf8'), '')));
const toJson = (value: object) => `${JSON.stringify({ ...value, format: FORMAT }, null, 2)}\n`;

/** Moves the jobs of format 1. Says whether it has finished, or must run again because an old job is still at work. */
export async function upgradeJobs(): Promise<boolean> {
  if (!existsSync(oldPath())) return true;
  for (const id of listFolder(oldPath('active'))) while (isStarting(id)) await sleep(50);
  const config = await readConfig().catch(() => ({}));
  let hasFinished = true;
  await withLock(oldPath('queue'), () =>
    withQueue(async () => {
      // From now on, an older program finds nothing to start, and its waiters end.
      for (const name of ['active', 'moved']) rmSync(oldPath(name), { recursive: true, force: true });
      for (const id of oldIds()) {
        if (moveJob(id, config)) hasFinished = false;
        // Yielding lets the locks be refreshed.
        await setImmediate();
      }
      moveGroups();
      for (const name of ['unread', 'untold', 'program'])
        rmSync(oldPath(name), { recursive: true, force: true });
    }),
  );
  removeIfEmpty(oldPath());
  return hasFinished;
}

/** The request of the job that made a task. Release 1.0.0 stored a task's scope and commands nowhere else. */
export function requestOfTask(taskId: string): DelegateRequest | undefined {
  for (const folder of [
    ...oldIds().map((id) => oldPath(id)),
    ...jobRecords.ids().map((id) => jobRecords.within(id)),
  ]) {
    if (taskOfResult(peek(`${folder}/result-1.json`)) !== taskId) continue;
    const stored = peek(`${folder}/turn-1.json`);
    const { work } = upgradeTurn({ task: stored.work, ...stored }, {}) ?? {};
    if (work?.kind === 'delegate' && !work.request.resume) return work.request;
  }
  return undefined;
}

function isAlive(stored: unknown): boolean {
  const identity = z.safeParse(identitySchema, stored).data;
  return identity !== undefined && isRunning(identity);
}

function isStarting(id: string): boolean {
  const { supervisor, started_at, turn } = peek(oldPath(id, 'job.json'));
  const age = Date.now() - Date.parse(asText(started_at));
  return (
    age >= 0 && age < START_MS && isAlive(supervisor) && peek(oldPath(id, 'progress.json')).turn !== turn
  );
}

/** Says whether an older program is still running the job. */
function moveJob(id: string, config: Config): boolean {
  const old = peek(oldPath(id, 'job.json'));
  // This is asked first, so that a supervisor which ends meanwhile has no file left behind.
  const isAtWork = isAlive(old.supervisor);
  // An older program may have added a turn between its supervisor's end and this run. The job is then moved anew.
  const hasMoved =
    existsSync(jobRecords.path(id)) && !(Number(old.turns) > Number(peek(jobRecords.path(id)).turns));
  const names = listFolder(oldPath(id));
  const job = hasMoved ? undefined : upgradeJob(id, old);
  if (!hasMoved && !job) {
    for (const name of names.filter(isTurn)) eraseEnvironment(oldPath(id, name));
    return false;
  }

  if (job || !isAtWork) {
    const isLink = (name: string) =>
      lstatSync(jobRecords.within(id, name), { throwIfNoEntry: false })?.isSymbolicLink();
    for (const name of names)
      if (!LEFT_BEHIND.test(name) && (job || isLink(name))) moveFile(id, name, config);
    for (const name of listFolder(jobRecords.within(id)).filter(isLink)) rmSync(jobRecords.within(id, name));
  }
  if (job) {
    if (isAtWork) linkToOldFolder(id, job.turn);
    copyMarks(job);
    saveJob(job);
  }

  if (isAtWork) {
    // With this record, an older program asks for an update, where it would have stored a message that nobody reads.
    if (old.format !== FORMAT) writePrivate(oldPath(id, 'job.json'), toJson(old));
    for (const name of names.filter(isTurn)) rmSync(oldPath(id, name), { force: true });
  } else {
    // A folder that was half removed would look like a job, so it loses its name first.
    renameSync(oldPath(id), oldPath('moved'));
    rmSync(oldPath('moved'), { recursive: true });
  }
  return isAtWork;
}

/** A job whose record cannot be understood stays where it is, but without what must not be stored. */
function eraseEnvironment(path: string): void {
  const { environment, ...turn } = readOld(path) ?? {};
  if (environment) writePrivate(path, JSON.stringify(maskDeep(turn)), { flush: true });
}

/** What cannot be understood moves as it is. A damaged record is then named when somebody asks for it. */
function moveFile(id: string, name: string, config: Config): void {
  const [from, to] = [oldPath(id, name), jobRecords.within(id, name)];
  const [, role, turn] = /^(turn|result|task|partial)-(\d+)\./.exec(name) ?? [];
  const old = name.endsWith('.json') ? readOld(from) : undefined;
  const write = (text: string, path = to) => writePrivate(path, text, { flush: true });
  // A running job's links lead to these two, so they stay where they are.
  if (role === 'task' || role === 'partial') write(readFileSync(from, 'utf8'));
  else if (!old) renameSync(from, `${makeFolder(dirname(to))}/${name}`);
  else if (role === 'turn')
    write(toJson(upgradeTurn(old, config) ?? maskDeep({ ...old, environment: undefined })));
  else if (role !== 'result') write(toJson(old));
  else {
    if (taskOfResult(old)) write(taskOfResult(old), taskNotePath(id, Number(turn)));
    write(toJson(upgradeResult(old, id, Number(turn))));
  }
}

/** Release 1.0.0 stored no configuration, so its turns get the present one. */
function upgradeTurn(
  { task, cwd, environment, config, flags }: JsonObject,
  present: Config,
): Turn | undefined {
  const { markdown, request: given, ...rest } = asObject(task);
  const request = { ...asObject(given), ...(markdown === true && { format: 'markdown' }) } as JsonObject;
  // Before 2.0.0, which stored no environment, `confine: false` only spelt out the default. It was no opt-out.
  if (environment && !request.confine) delete request.confine;
  const work = z.safeParse(workSchema, { ...rest, request }).data;
  if (!work || typeof cwd !== 'string') return undefined;
  tryOr(() => rememberWorkspaceSecrets(resolve(cwd, work.request.cwd ?? '.')), undefined);
  const turn = { work, cwd, config: config ?? present, flags: flags ?? flagsOf(operationOf(work).options) };
  return maskTurn({ format: FORMAT, ...turn } as Turn).stored;
}

function upgradeResult(old: JsonObject, id: string, turn: number): JsonObject {
  const output = asObject(old.output);
  // A vendor's answer is kept as it came. Any other report may quote a command.
  const report = { ...asObject(output.answer ? output.report : maskDeep(output.report)) };
  if (report.partial_answer_file && existsSync(oldPath(id, `partial-${turn}.txt`)))
    report.partial_answer_file = jobRecords.within(id, `partial-${turn}.txt`);
  // A supervisor that was still running has complained of the record that we left for it.
  const isOurs = (warning: unknown) => asText(asObject(warning).message).includes(oldPath(id, 'job.json'));
  const warnings = Array.isArray(old.warnings) ? old.warnings.filter((one) => !isOurs(one)) : [];
  return { ...old, output: { ...output, report }, warnings };
}

const taskOfResult = ({ output }: JsonObject) => asText(asObject(asObject(output).report).delegation_id);

function linkToOldFolder(id: string, turn: number): void {
  makeFolder(jobRecords.within(id));
  const names = [
    `result-${turn}.json`,
    `partial-${turn}.txt`,
    `task-${turn}.txt`,
    'progress.json',
    'taken.json',
  ];
  for (const name of names) {
    rmSync(jobRecords.within(id, name), { force: true });
    symlinkSync(oldPath(id, name), jobRecords.within(id, name));
  }
}

/** Release 1.0.0 stored no repository, so it is worked out from the job's request. */
function upgradeJob(id: string, old: JsonObject): Job | undefined {
  const { cwd, task } = peek(oldPath(id, 'turn-1.json'));
  const { cwd: workspace, conversation } = asObject(asObject(task).request);
  if (old.format !== 1) return undefined;
  return z.safeParse(jobSchema, {
    repository: repositoryAt(resolve('/', asText(cwd), asText(workspace))),
    ...old,
    format: FORMAT,
    title: maskSecrets(asText(old.title)),
    conversation_id: old.conversation_id ?? conversation ?? null,
    ending: old.state === 'cancelled' ? old.state : old.ending,
    started_in: repositoryAt(resolve('/', asText(cwd))),
    waiters: {},
  }).data;
}

/** Release 2.0.0 marked each unread turn, 1.6 only the job, and 1.0.0 nothing. */
function copyMarks(job: Job): void {
  const { job_id: id, repository } = job;
  const has = (mark: string) => existsSync(oldPath(mark, encodeURIComponent(repository).slice(-200), id));
  const turns = listFolder(oldPath(id, 'unread')).map(Number).filter(Number.isInteger);
  for (const turn of has('unread') ? [...turns, job.turn] : turns) markUnread(job, turn);
  if (has('untold')) markUntold(job);
  if (isActive(job)) markActive(id);
}

function moveGroups(): void {
  for (const name of listFolder(oldPath('groups'))) {
    const old = readOld(oldPath('groups', name));
    if (!old) continue;
    // Release 1.6 could store a limit such as 1.5, with which the group could not be read.
    const max_parallel = typeof old.max_parallel === 'number' ? Math.ceil(old.max_parallel) : undefined;
    const path = groupRecords.path(name.replace(/\.json$/, ''));
    if (!existsSync(path)) writePrivate(path, toJson(maskDeep({ ...old, max_parallel })), { flush: true });
    rmSync(oldPath('groups', name));
  }
  removeIfEmpty(oldPath('groups'));
}
