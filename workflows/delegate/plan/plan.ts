import { type Boundary, openBoundary } from '../../../base/boundary/commands/boundary.ts';
import { checkPassEnv, type Grants } from '../../../base/boundary/commands/grants.ts';
import { refuseWideWorkspace } from '../../../base/boundary/view.ts';
import { refuseIfHardened, sendableFolder } from '../../../base/config/bounds.ts';
import { REPOSITORY_FILE, readRepositoryFile } from '../../../base/config/repository-file.ts';
import type { Config } from '../../../base/config/schema.ts';
import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { type Repository, requireRepository } from '../../../base/git/repository.ts';
import { checkGlob } from '../../../base/glob.ts';
import type { FileCopy, Wired } from '../../../base/options.ts';
import { relative, resolve } from '../../../base/os/path.ts';
import { expandHome, isInside } from '../../../base/os/paths.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { rememberWorkspaceSecrets } from '../../../base/secrets/workspace.ts';
import { randomHex } from '../../../base/store/files.ts';
import { warn } from '../../../base/warnings.ts';
import type { CallRequest } from '../../../wrapper/call/request.ts';
import { pathFrom, resolveCall } from '../../../wrapper/call/resolve.ts';
import { requireTerms } from '../../../wrapper/sign-in.ts';
import { findBinary, requireBinary } from '../../../wrapper/vendors/binary.ts';
import { copyFiles } from '../../call/attachments.ts';
import { findAccountObstacle, warnOfSkip } from '../../call/fallback.ts';
import { applyRole, gatherRoles, roleNamed } from '../../call/roles.ts';
import type { Context } from '../../context.ts';
import { worktreePath } from '../clone/workplace.ts';
import type { DelegateRequest } from '../options.ts';
import { readFiles } from '../task/files.ts';
import { hasCommands, readRecord } from '../task/records.ts';
import type { Task, TaskRecord } from '../task/task.ts';
import { catchUp } from './catch-up.ts';
import { resumeTask } from './resume.ts';
import { findOrigin, type Origin, requirePinned } from './start.ts';

export interface Worker {
  vendor: string;
  model?: string;
  effort?: string;
}

/** What a job fixed when it was submitted. */
export interface Pins {
  dirty: boolean;
  origin?: Origin;
}

export interface Plan extends Pins {
  id: string;
  /** The task as this run finds it. Its request has the repository's defaults or an earlier request filled in. */
  task: Task;
  /** For a task that is continued: its record with the user's newer work taken in, and its commit. */
  earlier?: TaskRecord;
  tip?: string;
  /** Its record as it was stored, if the base has changed since. */
  outdated?: TaskRecord;
  repository: Repository;
  base: string;
  head?: string;
  branch: string;
  branchTip?: string;
  /** Every file that was attached to the task, and the same files as the worker's calls take them. */
  copies: FileCopy[];
  attached?: Pick<CallRequest, 'attachments' | 'readFolders'>;
  rounds: number;
  timeoutSeconds: number;
  /** The worker, then its fallback. */
  workers: [Worker, ...Worker[]];
  /** A task that has no command needs no boundary, and so no sandbox. */
  boundary?: Boundary;
}

type OwnOptions = Pick<
  DelegateRequest,
  | 'cwd'
  | 'base'
  | 'branch'
  | 'only'
  | 'allow'
  | 'setup'
  | 'verify'
  | 'tidy'
  | 'checks'
  | 'review'
  | 'file'
  | 'copies'
  | 'rounds'
  | keyof Grants
  | 'resume'
  | 'answers'
  | 'findings'
  | 'role'
  | 'brief'
>;
/** The options that go into the worker's calls. */
type WorkerRequest = Pick<
  DelegateRequest,
  | 'prompt'
  | 'vendor'
  | 'fallback'
  | 'model'
  | 'effort'
  | 'timeoutSeconds'
  | 'idleTimeout'
  | 'maxToolCalls'
  | 'trustWorkspace'
>;

const DEFAULT_ROUNDS = 2;

/** Checks everything that can be refused before a worktree is made. */
export async function planDelegation(
  given: DelegateRequest,
  context: Pick<Context, 'config' | 'cwd'>,
  pins?: Pins,
): Promise<Plan> {
  const { config } = context;
  given satisfies Wired<DelegateRequest, OwnOptions & WorkerRequest>;
  refuseIfHardened('delegate');
  const found = given.resume === undefined ? undefined : readRecord(given.resume);
  const folder = sendableFolder(
    found?.repository ?? pathFrom(context.cwd, given.cwd ?? '.'),
    '--cwd',
    config,
  );
  const repository = await requireRepository(folder);
  const cwd = sendableFolder(repository.root, 'the repository', config);
  refuseWideWorkspace(cwd);
  // A clone lacks the user's secret files, so their values are learned here, to be masked in what is stored and sent.
  rememberWorkspaceSecrets(cwd);
  const id = found?.delegation_id ?? `task-${randomHex()}`;
  if (isInside(worktreePath(id), cwd))
    throw new UsageError(
      'the state folder is inside the repository, and the worktree would be too',
      'Set AGY_DISPATCH_HOME to a folder outside it.',
    );

  const { file, copies: _, ...rest } = given;
  const fresh = await copyFiles(given, config, context.cwd);
  const copies = [...new Map([...readFiles(id), ...fresh].map((copy) => [copy.content, copy])).values()];
  const prompt = maskSecrets(given.prompt) || (found && fresh.length > 0 ? 'See the attached files.' : '');
  const asked = { ...rest, prompt };

  const isPinned = found?.task.request.base !== undefined && given.base === undefined;
  const takeOrigin = () =>
    pins?.origin ? requirePinned(pins.origin, cwd) : findOrigin(repository, given.base);
  const origin = isPinned ? undefined : await takeOrigin();
  const now = found && (await catchUp(found, repository, origin));
  const earlier = now?.record;
  const { base, head } = earlier ?? (origin as Origin);
  const task = earlier
    ? resumeTask(earlier, asked, now?.moved)
    : { ...newTask(await withDefaults(asked, cwd, base, config)), started_on: origin?.on };
  const { request } = task;
  const branch = earlier?.branch ?? request.branch ?? `agy-dispatch/${id}`;
  if (!now?.tip) await checkBranch(branch, cwd);
  checkRequest(request, cwd);
  // A later `continue` or `land` may be run from another folder.
  request.allowRead = request.allowRead?.map((path) => path && resolve(context.cwd, expandHome(path)));
  const boundary = hasCommands(request) ? await openBoundary(request, repository, config) : undefined;
  checkPassEnv(request.passEnv);
  if (folder !== cwd && boundary)
    warn(
      'runs-at-root',
      `--setup and --verify run at the repository's root, not in ${relative(cwd, folder)}; start a command with \`cd ${shellQuote(relative(cwd, folder))} &&\` to run it there`,
    );
  const isOnCommit = !found && given.base !== undefined;
  const dirty = pins?.dirty ?? (isOnCommit && (await git(['status', '--porcelain'], { cwd })) !== '');
  return {
    id,
    task: { ...task, tip: now?.tip },
    earlier,
    tip: now?.tip,
    outdated: found?.base === base ? undefined : found,
    repository,
    origin,
    base,
    head,
    copies,
    branchTip: now?.branchTip,
    branch,
    rounds: request.rounds ?? DEFAULT_ROUNDS,
    dirty,
    boundary,
    ...chooseWorkers(request, cwd, config),
  };
}

const newTask = (request: DelegateRequest): Task => ({
  state: { name: 'working', message: '' },
  request,
  notes: [],
  reported: [],
  doubts: [],
});

/** Fills in what the base's .agy-dispatch.yaml gives. The caller has not seen its commands, so they are named. */
async function withDefaults(
  request: DelegateRequest,
  cwd: string,
  base: string,
  config: Config,
): Promise<DelegateRequest> {
  const { setup, tidy, verify, only, role } = request;
  const settings = await readRepositoryFile(base, { cwd });
  const defaults = settings.delegate ?? {};
  const own = config.delegate;
  const unseen = [
    setup === undefined ? defaults.setup : [],
    tidy === undefined ? defaults.tidy : [],
    verify === undefined ? defaults.verify : [],
  ].flatMap((commands) => commands ?? []);
  for (const command of unseen)
    warn('repository-command', `${REPOSITORY_FILE} supplies this command, which will be run: ${command}`);
  return {
    ...(role === undefined ? request : applyRole(request, roleNamed(role, gatherRoles(config, settings)))),
    setup: setup ?? defaults.setup ?? own?.setup,
    tidy: tidy ?? defaults.tidy ?? own?.tidy,
    checks: request.checks ?? defaults.checks ?? own?.checks,
    verify: verify ?? defaults.verify ?? own?.verify,
    only: only ?? defaults.only ?? own?.only,
  };
}

function checkRequest(request: DelegateRequest, root: string): void {
  const { only = [], allow = [], checks = [], verify = [], setup, tidy } = request;
  const globs = [...only, ...allow, ...checks];
  if ([...globs, ...verify, setup, tidy].some((text) => text?.trim() === ''))
    throw new UsageError(
      'a glob or a command is blank',
      'Give each --only, --allow, --checks, --verify, --tidy and --setup a value.',
    );
  for (const glob of globs) checkGlob(glob, root);
}

async function checkBranch(name: string, cwd: string): Promise<void> {
  if ((await tryGit(['check-ref-format', '--branch', name], { cwd })) !== name)
    throw new UsageError(`"${name}" is not a valid branch name`, 'Give --branch another name.');
  const listing = await git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'], { cwd });
  const branches = listing.split('\n');
  // `a` and `a/b` cannot both exist.
  const taken = branches.find((other) => other !== '' && (isInside(name, other) || isInside(other, name)));
  if (taken) throw new UsageError(`the branch name ${taken} is in use`, 'Give --branch another name.');
}

/** A model and an effort belong to one vendor, so the fallback has its own defaults. */
function chooseWorkers(
  { prompt, vendor, fallback, model, effort, timeoutSeconds, idleTimeout, maxToolCalls }: WorkerRequest,
  cwd: string,
  config: Config,
): Pick<Plan, 'workers' | 'timeoutSeconds'> {
  const callOf = (worker: Partial<Worker>) =>
    resolveCall(
      { prompt, cwd, sandbox: 'workspace-write', timeoutSeconds, idleTimeout, maxToolCalls, ...worker },
      config,
    );
  const first = callOf({ vendor, model, effort });
  const named = fallback === undefined ? undefined : callOf({ vendor: fallback }).vendor;
  if (named === first.vendor)
    throw new UsageError('--fallback names the same vendor as the worker', 'Name another vendor.');
  const obstacle = named && findAccountObstacle(named, config);
  if (obstacle) warnOfSkip(named.name, obstacle);
  const second = obstacle ? undefined : named;
  requireBinary(second ?? first.vendor);

  // If only the fallback is installed, it does the work from the start.
  if (second && !findBinary(first.vendor)) {
    requireTerms(second, config);
    return { timeoutSeconds: first.timeoutSeconds, workers: [{ vendor: second.name }] };
  }
  requireTerms(first.vendor, config);
  const worker = { vendor: first.vendor.name, model, effort };
  return {
    timeoutSeconds: first.timeoutSeconds,
    workers: second ? [worker, { vendor: second.name }] : [worker],
  };
}
