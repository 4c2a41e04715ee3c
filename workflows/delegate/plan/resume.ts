import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { resolveCommit } from '../../../base/git/repository.ts';
import { holdsEdits } from '../clone/workplace.ts';
import type { DelegateRequest } from '../options.ts';
import { hasMaskedCommand } from '../task/records.ts';
import { nextState, type Task, type TaskRecord } from '../task/task.ts';
import { writeNote } from '../work/brief.ts';

/** Returns the task as it continues. Options that `given` leaves out stay as they were, and its prompt becomes a message to the worker. */
export function resumeTask(record: TaskRecord, given: DelegateRequest): Task {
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
  const news = note || (isWider ? 'You may now change more paths.' : '');
  return {
    ...task,
    state: news ? nextState(state, { name: 'told', message: writeNote(news, request) }) : state,
    request,
    notes: note ? [...task.notes, note] : task.notes,
    conversation: request.vendor === task.request.vendor ? task.conversation : undefined,
    baseline: isDeepStrictEqual(checksOf(request), checksOf(task.request)) ? task.baseline : undefined,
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
      'Give that --setup or --verify again.',
    );
  return request;
}

/** The commit that a task's branch is at, if it has one. The user may have added commits of their own. */
export async function findTip(record: TaskRecord, branch: string, cwd: string): Promise<string | undefined> {
  const tip = record.branch === null ? undefined : await resolveCommit(cwd, `refs/heads/${branch}`);
  const isKept = holdsEdits(record);
  if (!tip) {
    // A run that was killed before it made the branch still has all of its edits in the worktree.
    if (record.commit === null || (isKept && !record.task.tip)) return undefined;
    throw new UsageError(
      `the branch ${branch} is gone`,
      `Bring it back with \`git branch ${branch} ${(isKept && record.task.tip) || record.commit}\`.`,
    );
  }
  const worktrees = await git(['worktree', 'list', '--porcelain'], { cwd });
  if (worktrees.split('\n').includes(`branch refs/heads/${branch}`))
    throw new UsageError(
      `the branch ${branch} is checked out, so it cannot be moved`,
      'Switch to another branch first.',
    );
  // Kept edits fit the commit that they were made on, and the one that a killed run made of them.
  const madeOn = record.task.tip;
  const fits = isKept
    ? tip === madeOn || tip === record.commit
    : (await tryGit(['merge-base', '--is-ancestor', record.base, tip], { cwd })) !== undefined;
  if (fits) return tip;
  throw new UsageError(
    `the branch ${branch} has moved away from the commit that this task works on`,
    `Delegate again with --base ${branch}. Or keep its commits under another name with \`git branch --move ${branch} NAME\`, and put it back with \`git branch ${branch} ${(isKept && madeOn) || record.commit}\`.`,
  );
}
