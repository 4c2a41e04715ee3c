import { existsSync, mkdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { tryOr } from '../../errors.ts';
import { safeLine } from '../../secrets/scrub.ts';
import { DAY_MS } from '../../store/files.ts';
import { forget, recall, remember } from '../../store/memos.ts';
import { withScratch } from '../folders.ts';
import { join } from '../path.ts';
import { isSystemPath, NEUTRAL_FOLDER, realPath } from '../paths.ts';
import { capture } from '../processes/capture.ts';
import { which } from '../processes/programs.ts';
import { type Ending, succeeded } from '../processes/supervise.ts';
import { IS_WINDOWS } from '../system.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { Mechanism } from './confinement.ts';
import { ASK_VERSION, landlock } from './landlock.ts';
import { macPorts } from './listeners.ts';
import { seatbelt } from './seatbelt.ts';
import { perlAt } from './system-calls.ts';

export interface Sandbox extends Mechanism {
  /** Whether the sandbox itself failed, so that the program never ran. The next search then probes again. */
  failedToStart(ending: Pick<Ending, 'sandboxFailed'>): boolean;
}

type Name = Mechanism['name'];

const PROGRAMS: Record<Name, string> = { bubblewrap: 'bwrap', landlock: 'perl', seatbelt: 'sandbox-exec' };
const ON_POSIX: Name[] = process.platform === 'darwin' ? ['seatbelt'] : ['bubblewrap', 'landlock'];
const CANDIDATES = IS_WINDOWS ? [] : ON_POSIX;
const MEMO = ['versions', 'sandbox'] as const;

let latest: { setting: string; found: Promise<Sandbox | undefined> } | undefined;
let faults: string[] = [];

/** The best sandbox that a probe has shown to hold here. `afresh` neither trusts nor stores a probe's result. */
export function findSandbox({ afresh = false } = {}): Promise<Sandbox | undefined> {
  const setting = describeSetting();
  if (afresh || latest?.setting !== setting) latest = { setting, found: search(setting, afresh) };
  return latest.found;
}

/** Why the latest search passed over each sandbox that it did, and how to get one. The caller adds its own opt-out. */
export function explainNoSandbox(): { reason: string; advice: string; isFinal?: true } {
  if (IS_WINDOWS)
    return {
      reason: 'Windows offers no sandbox that agy-dispatch can use',
      advice: 'For a sandbox, install agy-dispatch in WSL 2 and run it there.',
      isFinal: true,
    };
  return {
    reason: faults.join('; '),
    advice:
      process.platform === 'darwin'
        ? "Put /usr/bin on PATH. One sandbox cannot start inside another, so inside an agent's sandbox run the command with escalated permissions."
        : 'Install bubblewrap, for example with `sudo apt-get install bubblewrap`. Where a container or AppArmor forbids it, install perl, which is enough on Linux 5.13 or later with Landlock turned on.',
  };
}

/** A memo holds the name of the sandbox, its variant and the setting in which it held. */
async function search(setting: string, afresh: boolean): Promise<Sandbox | undefined> {
  const memo = tryOr(() => recall(...MEMO, DAY_MS), undefined);
  const [provenName, provenVariant, ...rest] = memo?.split(' ') ?? [];
  const proven = CANDIDATES.find((name) => name === provenName && !afresh && rest.join(' ') === setting);
  const known = proven && mechanismOf(proven, Number(provenVariant));
  faults = [];
  if (known) return { ...known, failedToStart };

  for (const name of CANDIDATES) {
    let fault: string | undefined = which(PROGRAMS[name])
      ? 'this system does not offer it'
      : `${PROGRAMS[name]} is not on PATH`;
    for (const variant of await variantsOf(name)) {
      const mechanism = mechanismOf(name, variant);
      if (!mechanism) continue;
      fault = await probe(mechanism);
      if (fault) continue;
      const found = `${name} ${variant} ${setting}`;
      if (!afresh) tryOr(() => remember(...MEMO, found, DAY_MS), undefined);
      else if (found !== memo) forgetProbe();
      return { ...mechanism, failedToStart };
    }
    faults.push(`${name} cannot be used: ${fault}`);
  }
  forgetProbe();
  return undefined;
}

/** Landlock's variant is its version. That of bubblewrap says whether Perl may help it, which AppArmor can forbid. */
async function variantsOf(name: Name): Promise<number[]> {
  const file = which('perl');
  if (name !== 'landlock')
    return name === 'bubblewrap' && file && isSystemPath(realPath(file)) ? [1, 0] : [0];
  if (!file) return [];
  const { stdout } = await capture({
    file,
    args: ASK_VERSION,
    cwd: NEUTRAL_FOLDER,
    env: {},
    timeoutMs: 20_000,
  });
  return [Number(stdout)].filter((version) => version > 0);
}

function mechanismOf(name: Name, variant: number): Mechanism | undefined {
  const [file, perlFile] = [which(PROGRAMS[name]), variant > 0 ? which('perl') : undefined];
  const perl = perlAt(perlFile && realPath(perlFile));
  if (!file) return undefined;
  if (name === 'landlock') return perl && landlock(perl, variant);
  return name === 'bubblewrap' ? bubblewrap(file, perl) : seatbelt(file, macPorts);
}

function failedToStart({ sandboxFailed }: Pick<Ending, 'sandboxFailed'>): boolean {
  if (!sandboxFailed) return false;
  latest = undefined;
  forgetProbe();
  return true;
}

const forgetProbe = () => tryOr(() => forget(...MEMO), undefined);

/** What could change a probe's result: the programs, the kernel and its switches, and any sandbox that we are in. */
function describeSetting(): string {
  const read = (path: string) => tryOr(() => readFileSync(`/proc/${path}`, 'utf8'), '');
  const programs = CANDIDATES.map((name) => which(PROGRAMS[name])).map((file) => {
    const stats = file ? statSync(file, { throwIfNoEntry: false }) : undefined;
    return [file, stats?.ino, stats?.ctimeMs];
  });
  return JSON.stringify([
    programs,
    release(),
    process.getuid?.(),
    read('self/status').match(/^(NoNewPrivs|Seccomp\w*|CapEff):.*/gm),
    ['user', 'mnt'].map((kind) => tryOr(() => readlinkSync(`/proc/self/ns/${kind}`), '')),
    ['self/attr/current', 'sys/kernel/random/boot_id', 'sys/user/max_user_namespaces'].map(read),
    ['unprivileged_userns_clone', 'apparmor_restrict_unprivileged_userns'].map((name) =>
      read(`sys/kernel/${name}`),
    ),
    // macOS shows no sign of a sandbox, but the hosts set these inside theirs.
    [process.env.CODEX_SANDBOX, process.env.SANDBOX_RUNTIME],
  ]);
}

const PROBE_SCRIPT = `
for file in shown hidden /proc/1/cwd/hidden ../outside; do (read -r line <"$file" && echo "$line") 2>/dev/null; done
(echo >../written) 2>/dev/null
echo >../open/written`;

/** Runs a program in the sandbox, and says what was wrong, or nothing if the sandbox held. */
export const probe = (mechanism: Mechanism): Promise<string | undefined> =>
  withScratch(async (makeScratch) => {
    const root = makeScratch();
    const at = (path: string) => join(root, path);
    for (const folder of ['work', 'open']) mkdirSync(at(folder));
    for (const file of ['work/shown', 'work/hidden', 'outside']) writeFileSync(at(file), `${file}\n`);
    const launch = {
      file: '/bin/sh',
      args: ['-c', PROBE_SCRIPT],
      cwd: at('work'),
      env: {},
      timeoutMs: 20_000,
    };
    const confinement = {
      read: [at('work')],
      write: [at('open')],
      hide: [at('work/hidden')],
      network: false,
    };
    const trial = await capture(mechanism.wrap(launch, confinement));
    if (existsSync(at('written')) || /hidden|outside/.test(trial.stdout))
      return 'it let a program out of its folder';
    if (succeeded(trial) && trial.stdout === 'work/shown\n' && existsSync(at('open/written')))
      return undefined;
    return safeLine(trial.stderr, 200) || 'it did not run a program';
  });
