import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { release } from 'node:os';
import { tryOr } from '../../errors.ts';
import { safeLine } from '../../secrets/scrub.ts';
import { DAY_MS } from '../../state/files.ts';
import { forget, recall, remember } from '../../state/memos.ts';
import { capture } from '../capture.ts';
import { NEUTRAL_FOLDER } from '../paths.ts';
import type { Ending } from '../supervise.ts';
import { which } from '../which.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { Mechanism } from './confinement.ts';
import { ASK_VERSION, landlock } from './landlock.ts';
import { macPorts } from './listeners.ts';
import { probe } from './probe.ts';
import { seatbelt } from './seatbelt.ts';
import { SYSTEM_CALLS } from './seccomp.ts';

export type { Confinement } from './confinement.ts';

export interface Sandbox extends Mechanism {
  /** Whether the sandbox itself failed, so that the program never ran. The next search then probes again. */
  failedToStart(ending: Pick<Ending, 'sandboxFailed'>): boolean;
}

type Name = Mechanism['name'];

const PROGRAMS: Record<Name, string> = { bubblewrap: 'bwrap', landlock: 'perl', seatbelt: 'sandbox-exec' };
const CANDIDATES: Name[] = process.platform === 'darwin' ? ['seatbelt'] : ['bubblewrap', 'landlock'];
const MEMO = ['versions', 'sandbox'] as const;

let latest: { setting: string; found: Promise<Sandbox | undefined> } | undefined;
let faults: string[] = [];

/** The best sandbox that a probe has shown to hold here. `afresh` does not trust an earlier probe. */
export function findSandbox({ afresh = false } = {}): Promise<Sandbox | undefined> {
  const setting = describeSetting();
  if (afresh || latest?.setting !== setting) latest = { setting, found: search(setting, afresh) };
  return latest.found;
}

/** Why the latest search passed over each sandbox that it did, and how to get one. The caller adds its own opt-out. */
export function explainNoSandbox(): { reason: string; advice: string } {
  return {
    reason: faults.join('; '),
    advice:
      process.platform === 'darwin'
        ? "Put /usr/bin on PATH. One sandbox cannot start inside another, so inside an agent's sandbox run the command with escalated permissions."
        : 'Install bubblewrap, for example with `sudo apt-get install bubblewrap`. Where a container or AppArmor forbids it, install perl, which is enough on Linux 5.13 or later with Landlock turned on.',
  };
}

async function search(setting: string, afresh: boolean): Promise<Sandbox | undefined> {
  const [proven, provenVersion, ...rest] = (tryOr(() => recall(...MEMO, DAY_MS), undefined) ?? '').split(' ');
  const isKnown = !afresh && rest.join(' ') === setting;
  faults = [];
  for (const name of CANDIDATES.filter((candidate) => !isKnown || candidate === proven)) {
    const file = which(PROGRAMS[name]);
    if (!file) {
      faults.push(`${name} needs ${PROGRAMS[name]}, which is not on PATH`);
      continue;
    }
    const version = isKnown ? Number(provenVersion) : name === 'landlock' ? await landlockVersion(file) : 0;
    const mechanism = mechanismOf(name, file, version);
    const fault = mechanism ? !isKnown && (await probe(mechanism)) : 'this system does not offer it';
    if (mechanism && !fault) {
      if (!isKnown) tryOr(() => remember(...MEMO, `${name} ${version} ${setting}`, DAY_MS), undefined);
      return { ...mechanism, failedToStart };
    }
    faults.push(`${name} does not work here: ${safeLine(fault || '', 200)}`);
  }
  forgetProbe();
  return undefined;
}

function mechanismOf(name: Name, file: string, version: number): Mechanism | undefined {
  if (name === 'bubblewrap') return bubblewrap(file);
  if (name === 'seatbelt') return seatbelt(file, macPorts);
  const { arch } = process;
  return version > 0 && (arch === 'x64' || arch === 'arm64')
    ? landlock(file, version, SYSTEM_CALLS[arch])
    : undefined;
}

async function landlockVersion(file: string): Promise<number> {
  return Number(
    (await capture({ file, args: ASK_VERSION, cwd: NEUTRAL_FOLDER, env: {}, timeoutMs: 20_000 })).stdout,
  );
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
