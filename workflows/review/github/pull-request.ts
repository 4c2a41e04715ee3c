import * as z from 'zod/mini';
import { AdvisedError, MachineError, UsageError } from '../../../base/errors.ts';
import { tryGit } from '../../../base/git/git.ts';
import { fetchObjects } from '../../../base/git/partial-clone.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { parseObject } from '../../../base/json.ts';
import { capture } from '../../../base/os/processes/capture.ts';
import { which } from '../../../base/os/processes/programs.ts';
import { succeeded } from '../../../base/os/processes/supervise.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { clip, printable } from '../../../base/text.ts';
import { findHost, hostAndPath } from './host.ts';

const GH_TIMEOUT_MS = 120_000;
const MAX_DESCRIPTION_CHARS = 20_000;
const SIGNED_OUT_EXIT = 4;
/** Each of these would make gh colour its JSON, or print its requests. */
const PLAIN_OUTPUT = { GH_FORCE_TTY: '', CLICOLOR_FORCE: '', GH_DEBUG: '', DEBUG: '' };

const sha = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const pullRequestSchema = z.object({
  title: z.nullish(z.string()),
  body: z.nullish(z.string()),
  head: z.object({ sha }),
  base: z.object({
    sha,
    ref: z.string(),
    repo: z.object({ full_name: z.string(), clone_url: z.url({ protocol: /^https?$/ }) }),
  }),
});

export type PullRequest = z.infer<typeof pullRequestSchema>;

/** Asks GitHub about a pull request. gh chooses the repository, as it does for `gh pr view`. */
export async function readPullRequest(repository: Repository, number: number): Promise<PullRequest> {
  const answer = await ghApi(repository, [`repos/{owner}/{repo}/pulls/${number}`]);
  const { data } = z.safeParse(pullRequestSchema, parseObject(answer));
  if (data) return data;
  throw new MachineError(
    `gh did not describe pull request ${number}`,
    `See what \`gh pr view ${number}\` says.`,
  );
}

/** Fetches a pull request's commits. `base` is the merge-base of `head` with its target, and `label` describes both. */
export async function locatePullRequest(
  repository: Repository,
  number: number,
): Promise<{ base: string; head: string; label: string; description: string }> {
  const { root: cwd } = repository;
  const pull = await readPullRequest(repository, number);
  const { sha: head } = pull.head;
  const { sha: target, ref, repo } = pull.base;
  if (!(await resolveCommit(cwd, head)) || !(await resolveCommit(cwd, target))) {
    // GitHub keeps the head of every pull request in the target's repository, so a fork is never contacted.
    const wanted = [`refs/pull/${number}/head`, target];
    await fetchObjects(cwd, await remoteFor(repo.clone_url, cwd), wanted);
    if (!(await resolveCommit(cwd, head)))
      throw new UsageError(`pull request ${number} changed while it was being fetched`, 'Try again.');
  }
  const base = await tryGit(['merge-base', target, head], { cwd });
  if (!base)
    throw new UsageError(
      `pull request ${number} and ${ref} have no commit in common here`,
      'If this is a shallow clone, run `git fetch --unshallow`.',
    );
  const label = `pull request ${number}, from ${base.slice(0, 10)} (the merge-base with ${ref}) to ${head.slice(0, 10)}`;
  const description = maskSecrets([pull.title, pull.body].filter(Boolean).join('\n\n'));
  return { base, head, label, description: description.slice(0, MAX_DESCRIPTION_CHARS) };
}

/** The user's own remote for a repository is preferred to its address, since they may sign in over SSH. */
async function remoteFor(address: string, cwd: string): Promise<string> {
  const listed = (await tryGit(['config', '--get-regexp', '^remote\\..*\\.url$'], { cwd })) ?? '';
  const remotes = [...listed.matchAll(/^remote\.(\S+)\.url (.*)$/gm)];
  return remotes.find(([, , url = '']) => hostAndPath(url) === hostAndPath(address))?.[1] ?? address;
}

/** Runs `gh api` under the user's own sign-in, and returns what it printed. A `body` goes on stdin, as JSON. */
export async function ghApi({ root: cwd }: Repository, args: string[], body?: object): Promise<string> {
  const file = which('gh');
  if (!file)
    throw new AdvisedError(
      'missing-binary',
      "gh, GitHub's command line, is not on PATH",
      'Install it from https://cli.github.com, then run `gh auth login`.',
    );
  const ran = await capture({
    file,
    args: ['api', ...args, ...(body ? ['--input', '-'] : [])],
    cwd,
    env: { ...process.env, ...PLAIN_OUTPUT, GH_HOST: await findHost(file, cwd) },
    stdin: body && JSON.stringify(body),
    timeoutMs: GH_TIMEOUT_MS,
  });
  if (succeeded(ran)) return ran.stdout.trim();
  if (ran.exitCode === SIGNED_OUT_EXIT || ran.stderr.includes('(HTTP 401)'))
    throw new MachineError('gh is not signed in to GitHub', 'Run `gh auth login`, or set GH_TOKEN.');
  const said = ran.endedBy ? 'it did not answer in time' : clip(printable(ran.stderr.trim()), 300);
  throw new MachineError(
    `gh could not use ${args[0]}: ${said}`,
    'Check the number of the pull request, that `gh repo view` shows its repository, and that your token has access.',
  );
}
