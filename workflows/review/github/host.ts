import { tryGit } from '../../../base/git/git.ts';
import { capture } from '../../../base/os/processes/capture.ts';
import { which } from '../../../base/os/processes/programs.ts';
import { succeeded } from '../../../base/os/processes/supervise.ts';

const TIMEOUT_MS = 20_000;
/** gh prefers remotes with these names, the last one most. */
const PREFERRED = ['origin', 'github', 'upstream'];
/** gh would offer these tokens to any host at all, such as a mirror that is not GitHub. */
const NO_LOOSE_TOKENS = { GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: '' };

/** `git@github.com:Acme/app.git` and `https://github.com/acme/app` both give `github.com/acme/app`. */
export function hostAndPath(url: string): string {
  return url
    .toLowerCase()
    .replace(/^(\w+:\/\/)?([^@/]*@)?|(\.git)?\/?$/g, '')
    .replace(/:(\d+\/(?=.*\/))?/, '/');
}

/** The host of the repository that `gh pr view` would use. Left alone, `gh api` asks github.com about any repository. */
export async function findHost(gh: string, cwd: string): Promise<string | undefined> {
  const { GH_HOST, GH_REPO } = process.env;
  if (GH_REPO) {
    const names = hostAndPath(GH_REPO).split('/');
    return names.length > 2 ? names[0] : GH_HOST;
  }
  if (GH_HOST) return GH_HOST;
  const env = { ...process.env, ...NO_LOOSE_TOKENS };
  const run = (file: string, ...args: string[]) => capture({ file, args, cwd, env, timeoutMs: TIMEOUT_MS });
  const isKnown = async (host: string) =>
    host === 'github.com' || succeeded(await run(gh, 'auth', 'token', '--hostname', host));
  for (const url of await remoteAddresses(cwd)) {
    const [host = ''] = hostAndPath(url).split('/');
    if (!/^\w[\w.-]*$/.test(host)) continue;
    if (await isKnown(host)) return host;
    // The name may be an alias from the user's SSH settings.
    const ssh = /^https?:/i.test(url) ? undefined : which('ssh');
    const real = ssh && /^hostname (?:ssh\.)?(\S+)$/m.exec((await run(ssh, '-G', host)).stdout)?.[1];
    if (real && real !== host && (await isKnown(real))) return real;
  }
  return undefined;
}

/** The remote that `gh repo set-default` chose comes first. */
async function remoteAddresses(cwd: string): Promise<string[]> {
  const [listed = '', chosen = ''] = await Promise.all([
    tryGit(['remote', '--verbose'], { cwd }),
    tryGit(['config', '--get-regexp', '^remote\\..*\\.gh-resolved$'], { cwd }),
  ]);
  const rank = (name = '') =>
    chosen.includes(`remote.${name}.gh-resolved `) ? PREFERRED.length : PREFERRED.indexOf(name);
  return [...listed.matchAll(/^(\S+)\t(\S+:\S+) \(fetch\)/gm)]
    .sort((a, b) => rank(b[1]) - rank(a[1]))
    .map(([, , url = '']) => url);
}
