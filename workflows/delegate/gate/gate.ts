import { statSync } from 'node:fs';
import * as z from 'zod/mini';
import { openBoundary } from '../../../base/boundary/commands/boundary.ts';
import { boundedPath, refuseIfHardened } from '../../../base/config/bounds.ts';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { type Changes, differing } from '../../../base/git/diff.ts';
import { tryGit } from '../../../base/git/git.ts';
import { requireRepository, resolveCommit } from '../../../base/git/repository.ts';
import { saveUncommitted } from '../../../base/git/save.ts';
import { fnmatchGlobs } from '../../../base/glob.ts';
import { readBytes } from '../../../base/input.ts';
import type { RequestOf } from '../../../base/options.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { isFolder } from '../../../base/os/paths.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { pathFrom } from '../../../wrapper/call/resolve.ts';
import type { Context } from '../../context.ts';
import {
  compareScope,
  type Envelope,
  findRefusal,
  MAX_ENVELOPE_BYTES,
  type Refusal,
  readClaims,
  readEnvelope,
  violationSchema,
} from '../check/claims.ts';
import type { gateOptions } from '../options.ts';
import { guardGit } from './guard-git.ts';
import { honestOpener } from './honest-index.ts';
import type { Streams } from './masked-output.ts';
import { runVerifiers } from './verifiers.ts';
import { changesOf, digestChanges, readWorkingState, type WorkingState } from './working-state.ts';

/** The exits of codex-agy-worker's gate. */
const GATE_EXITS = {
  passed: 0,
  scope: 10,
  commands: 11,
  envelope: 12,
  'no-edits': 13,
  verify: 14,
  incomplete: 15,
} as const;

type GateRequest = RequestOf<typeof gateOptions> & { shownOn: Streams };

export const gateSchema = z.object({
  exit_code: z.int(),
  step: z.string(),
  reason: z.string(),
  violations: z.array(violationSchema),
  advice: z.nullable(z.string()),
  /** It is null if the gate did not get as far as the verifiers. */
  confinement: z.nullable(z.object({ sandbox: z.nullable(z.string()), left_open: z.array(z.string()) })),
});
export type GateResult = z.infer<typeof gateSchema>;

/** Checks a worker's report against Git and the caller's verifiers. No command of the worker's is ever run. */
export async function gate(request: GateRequest, context: Context): Promise<GateResult> {
  const found = await withScratch((makeScratch) => inspect(request, context, makeScratch));
  const { step, reason, violations, advice = null, confinement = null } = found;
  return maskDeep({ exit_code: GATE_EXITS[step], step, reason, violations, advice, confinement });
}

type Finding = Pick<GateResult, 'reason' | 'violations'> &
  Partial<Pick<GateResult, 'advice' | 'confinement'>> & { step: keyof typeof GATE_EXITS };

const refusal = (step: Refusal['step'], reason: string): Refusal => ({ step, reason, violations: [] });
const cannotCheck = (error: unknown) =>
  refusal('verify', `the gate could not check whether the verifiers change any file: ${messageOf(error)}`);

async function inspect(request: GateRequest, context: Context, makeScratch: () => string): Promise<Finding> {
  const { path, repo, atRoot } = await checkArguments(request, context.cwd);
  const envelope = readEnvelope(await readBytes({ path, label: '--envelope', maxBytes: MAX_ENVELOPE_BYTES }));
  if ('invalid' in envelope) return refusal('envelope', `the envelope is not valid: ${envelope.invalid}`);

  const open = honestOpener(repo, request.base, makeScratch);
  const look = async () => readWorkingState(repo, request.base, await open());
  const state = await look().catch(messageOf);
  if (typeof state === 'string') return refusal('scope', state);
  const refused = findRefusal(
    envelope,
    findViolations(envelope, changesOf(state), repo, request),
    request.expectEdits === true && envelope.files_changed.length === 0,
  );
  if (refused) return refused;

  const { verify = [], shownOn } = request;
  if (verify.length === 0)
    throw new UsageError('there is no --verify', 'Give at least one command that checks the work.');
  if (!atRoot)
    return refusal(
      'verify',
      '--repo is a subfolder, where the gate cannot see every file that a verifier might change; give the root of the worktree',
    );

  const boundary = await openBoundary(request, await requireRepository(repo), context.config, request.base);
  const before = await digestChanges(repo, state).catch(cannotCheck);
  if ('step' in before) return before;
  const saved = await saveUncommitted(repo, 'Saved before the verifiers of a gate ran', { unfiltered: true });
  const guard = boundary.summary.sandbox ? await guardGit(repo) : undefined;
  let violations: GateResult['violations'] = [];
  const failure = await runVerifiers(verify, {
    boundary,
    root: repo,
    cwd: context.cwd,
    home: makeScratch(),
    shownOn,
    readOnly: guard?.readOnly,
  }).finally(() => {
    violations = guard?.release() ?? [];
  });
  const found =
    failure || violations.length > 0
      ? { ...refusal('verify', failure?.reason ?? 'the verifiers changed the files'), violations }
      : await compare(before, repo, look).catch(cannotCheck);
  const advice = [saved?.adviceOnChanged(), failure?.advice].filter(Boolean).join(' ');
  return { ...found, advice: advice || null, confinement: boundary.summary };
}

async function checkArguments({ envelope, repo: given = '.', base, verify = [] }: GateRequest, cwd: string) {
  if (verify.some((command) => command.trim() === ''))
    throw new UsageError('a --verify is blank', 'Give it a command.');
  if (verify.length > 0) refuseIfHardened('--verify');
  const path = boundedPath(pathFrom(cwd, envelope), '--envelope');
  const repo = boundedPath(pathFrom(cwd, given), '--repo');
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`--envelope ${path} is not a file`, "Name the file that holds the worker's report.");

  const isHash = /^([\da-f]{40}|[\da-f]{64})$/.test(base);
  const [place, commit] = isFolder(repo)
    ? await Promise.all([
        tryGit(['rev-parse', '--is-inside-work-tree', '--show-cdup'], { cwd: repo }),
        isHash && resolveCommit(repo, base).catch(() => {}),
      ])
    : [];
  if (!place?.startsWith('true'))
    throw new UsageError(
      `--repo ${repo} is not a Git worktree`,
      'Name the folder in which the worker worked.',
    );
  if (commit !== base)
    throw new UsageError(
      '--base is not the full hash of a commit in that repository',
      'Give what `git rev-parse HEAD` printed before the work began.',
    );
  return { path, repo, atRoot: place.trim() === 'true' };
}

function findViolations(
  envelope: Envelope,
  changes: Changes,
  repo: string,
  { allow = [], only = [] }: GateRequest,
) {
  const { claims, violations } = readClaims(envelope, repo);
  const scope = { allowed: fnmatchGlobs(allow), within: fnmatchGlobs(only.length > 0 ? only : ['*']) };
  return [...violations, ...compareScope(claims, changes, scope)];
}

/** Each digest holds its path's kind of change, so two sets that are equal also prove the scope again. */
async function compare(
  before: Map<string, string>,
  repo: string,
  look: () => Promise<WorkingState>,
): Promise<Finding> {
  const moved = differing(before, await digestChanges(repo, await look()));
  if (moved.length === 0)
    return { step: 'passed', reason: 'the report matches Git, and every verifier passed', violations: [] };
  return {
    ...refusal('verify', 'the verifiers changed the files'),
    violations: moved.map((path) => ({ path, problem: 'was changed by a verifier' })),
  };
}
