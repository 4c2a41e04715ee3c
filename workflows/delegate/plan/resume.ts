import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../../base/errors.ts';
import type { DelegateRequest } from '../options.ts';
import { hasMaskedCommand } from '../task/records.ts';
import { nextState, type Task, type TaskRecord } from '../task/task.ts';
import { writeNote } from '../work/brief.ts';

/**
 * Returns the task as it continues. Options that `given` leaves out stay as they were, and its prompt becomes a message
 * to the worker. `moved` says which of its files the user has changed.
 */
export function resumeTask(record: TaskRecord, given: DelegateRequest, moved = ''): Task {
  const text = given.prompt.trim();
  refuseToResume(record, given, text);
  const { request_lost: isLost, ...task } = record.task;
  const { state } = task;
  const request = mergeRequest(isLost ? { ...task.request, only: given.only } : task.request, given);

  const questions = state.name === 'asking' ? state.questions : [];
  const asked = questions.map((question) => `You asked: ${question.replace(/\s+/g, ' ')}\n`).join('');
  const note = text && asked + text;
  // A worker that has yet to answer must hear of a wider scope, even if the caller says nothing else.
  const isWider = state.name === 'working' && request.only?.length !== task.request.only?.length;
  const said = note || (isWider ? 'You may now change more paths.' : '');
  const isToldOfMove = task.conversation !== undefined && (said !== '' || state.name === 'working');
  const news = [said, isToldOfMove && moved].filter(Boolean).join('\n\n');
  const hasNewChecks = !hasSameChecks(request, task.request);
  // A proof also depends on the tidier and on which files are checks, and its doubts on what the caller has said or named.
  const isJudgedAnew =
    !isDeepStrictEqual([request.checks, request.tidy], [task.request.checks, task.request.tidy]) ||
    (task.doubts.length > 0 && (note !== '' || request.only?.length !== task.request.only?.length));
  return {
    ...task,
    state: news ? nextState(state, { name: 'told', message: writeNote(news, request) }) : state,
    request,
    notes: note ? [...task.notes, note] : task.notes,
    conversation: request.vendor === task.request.vendor ? task.conversation : undefined,
    ...(isJudgedAnew && { proven: undefined }),
    ...(hasNewChecks && { baseline: undefined, base_failures: undefined, proven: undefined }),
  };
}

function refuseToResume(
  { delegation_id: id, task, commit }: TaskRecord,
  given: DelegateRequest,
  text: string,
) {
  if (task.state.name === 'tampered')
    throw new UsageError(
      `${id} cannot be continued, because its worker tampered with Git or with files that it may not touch`,
      'Discard it, and delegate the task again.',
    );
  if (task.state.name === 'asking' && text === '')
    throw new UsageError(
      `the worker of ${id} is waiting for an answer`,
      `Give it as \`agy-dispatch delegate continue ${id} "ANSWER"\`.`,
    );
  const missing = [!given.verify && '--verify', !commit && text === '' && 'the request as text'].filter(
    Boolean,
  );
  if (task.request_lost && missing.length > 0)
    throw new UsageError(
      `neither the request nor the commands of ${id} were stored`,
      `Give ${missing.join(' and ')}, and any --setup and --only that it needs.`,
    );
}

/** Whether two requests run the same commands with the same grants. */
export const hasSameChecks = (one: DelegateRequest, other: DelegateRequest): boolean =>
  isDeepStrictEqual(checksOf(one), checksOf(other));

const checksOf = (of: DelegateRequest) => [
  of.setup,
  of.verify,
  of.confine,
  of.allowNetwork,
  of.allowRead ?? [],
  of.passEnv ?? [],
];

/** Takes a stored request with the flags that are given now. Globs, variables and paths are added, and the rest is replaced. */
export function mergeRequest(
  stored: DelegateRequest,
  { prompt, resume, ...given }: Partial<DelegateRequest>,
): DelegateRequest {
  const added = (key: 'only' | 'allow' | 'passEnv' | 'allowRead') => [
    ...new Set([...(stored[key] ?? []), ...(given[key] ?? [])]),
  ];
  // A model and an effort belong to one vendor, so they are dropped when the vendor changes.
  const isNewVendor = given.vendor !== undefined && given.vendor !== stored.vendor;
  const request = {
    ...stored,
    ...(isNewVendor && { model: undefined, effort: undefined, fallback: undefined }),
    ...given,
    // A task without --only may change anything, and one more glob must not narrow it.
    only: stored.only?.length ? added('only') : undefined,
    allow: added('allow'),
    passEnv: added('passEnv'),
    allowRead: added('allowRead'),
  };
  if (hasMaskedCommand(request))
    throw new UsageError(
      'a command of this task contained a secret, which was masked when the task was stored',
      'Give that --setup, --tidy or --verify again.',
    );
  return request;
}
