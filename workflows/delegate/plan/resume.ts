import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { resolveCommit } from '../../../base/git/repository.ts';
import { MASK } from '../../../base/secrets/find.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { holdsEdits } from '../clone/workplace.ts';
import type { DelegateRequest } from '../options.ts';
import type { DelegationRecord, TaskState } from '../result.ts';
import { writeNote } from '../work/brief.ts';

/** Returns the state in which a task continues. Options that `given` leaves out stay as they were, and its prompt becomes a message to the worker. */
export function resumeTask(record: DelegationRecord, given: DelegateRequest): TaskState {
  const { delegation_id: id } = record;
  const text = given.prompt.trim();
  const task = record.task ?? adoptTask(record, given);
  if (task.tampered)
    throw new UsageError(
      `${id} cannot be continued, because its worker tampered with Git or with files that it may not touch`,
      'Discard it, and delegate the task again.',
    );
  if (task.questions && text === '')
    throw new UsageError(
      `the worker of ${id} is waiting for an answer`,
      `Give it as \`agy-dispatch delegate continue ${id} "ANSWER"\`.`,
    );

  const request = mergeRequest(task.request, given);
  const asked = (task.questions ?? [])
    .map((question) => `You asked: ${question.replace(/\s+/g, ' ')}\n`)
    .join('');
  const note = text && asked + text;
  // A worker that has yet to answer must hear of a wider scope, even if the caller says nothing else.
  const isWider = task.pending !== undefined && request.only?.length !== task.request.only?.length;
  const news = note || (isWider ? 'You may now change more paths.' : '');
  const message = [task.pending, news && writeNote(news, request)].filter(Boolean);
  const checksOf = (of: DelegateRequest) => [
    of.setup,
    of.verify,
    of.confine,
    of.allowNetwork,
    of.allowRead ?? [],
    of.passEnv ?? [],
  ];
  const isSameCheck = isDeepStrictEqual(checksOf(request), checksOf(task.request));
  return {
    ...task,
    request,
    notes: note ? [...task.notes, note] : task.notes,
    conversation: request.vendor === task.request.vendor ? task.conversation : undefined,
    pending: message.length > 0 ? message.join('\n\n') : task.pending,
    questions: undefined,
    baseline: isSameCheck ? task.baseline : undefined,
  };
}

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
      'Give that --setup or --verify again.',
    );
  return request;
}

/** Version 1.0.0 stored a task's title and nothing else of its request. */
function adoptTask(
  { delegation_id: id, title, commit }: DelegationRecord,
  given: DelegateRequest,
): TaskState {
  const missing = [
    !given.verify && '--verify',
    !commit && given.prompt.trim() === '' && 'the request as text',
  ].filter(Boolean);
  if (missing.length > 0)
    throw new UsageError(
      `${id} was made by version 1.0.0, which stored neither its request nor its commands`,
      `Give ${missing.join(' and ')}, and any --setup and --only that it needs.`,
    );
  return { request: { prompt: title, only: given.only }, notes: [], reported: [], doubts: [] };
}

/** The commit that a task's branch is at, if it has one. The user may have added commits of their own. */
export async function findTip(
  record: DelegationRecord,
  branch: string,
  cwd: string,
): Promise<string | undefined> {
  const tip = record.branch === null ? undefined : await resolveCommit(cwd, `refs/heads/${branch}`);
  const isKept = holdsEdits(record);
  if (!tip) {
    // A run that was killed before it made the branch still has all of its edits in the worktree.
    if (record.commit === null || (isKept && !record.task?.tip)) return undefined;
    throw new UsageError(
      `the branch ${branch} is gone`,
      `Bring it back with \`git branch ${branch} ${(isKept && record.task?.tip) || record.commit}\`.`,
    );
  }
  const worktrees = await git(['worktree', 'list', '--porcelain'], { cwd });
  if (worktrees.split('\n').includes(`branch refs/heads/${branch}`))
    throw new UsageError(
      `the branch ${branch} is checked out, so it cannot be moved`,
      'Switch to another branch first.',
    );
  // Kept edits fit the commit that they were made on, and the one that a killed run made of them.
  const madeOn = record.task?.tip;
  const fits = isKept
    ? tip === madeOn || tip === record.commit
    : (await tryGit(['merge-base', '--is-ancestor', record.base, tip], { cwd })) !== undefined;
  if (fits) return tip;
  throw new UsageError(
    `the branch ${branch} has moved away from the commit that this task works on`,
    `Delegate again with --base ${branch}. Or keep its commits under another name with \`git branch --move ${branch} NAME\`, and put it back with \`git branch ${branch} ${(isKept && madeOn) || record.commit}\`.`,
  );
}

/** A request as it may be stored: any secret in its set-up or its verifiers is masked. */
export function maskCommands(request: DelegateRequest): DelegateRequest {
  return { ...request, ...maskDeep({ setup: request.setup, verify: request.verify }) };
}

/** Whether a stored command lost a secret to masking, and so cannot be run again. */
export function hasMaskedCommand({ setup, verify = [] }: DelegateRequest): boolean {
  return [setup, ...verify].some((command) => command?.includes(MASK));
}
