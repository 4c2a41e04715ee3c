import { existsSync } from 'node:fs';
import { configFile } from '../../base/config/environment.ts';
import { rmSync } from '../../base/os/files.ts';
import { explainNoSandbox, findSandbox, type Sandbox } from '../../base/os/sandbox/sandbox.ts';
import { isScheduled, unschedule } from '../../base/os/schedule.ts';
import {
  AGENT_KINDS,
  agentPath,
  agentState,
  installAgents,
  installedAgents,
} from '../../wrapper/vendors/agy/agents.ts';
import { findBinary } from '../../wrapper/vendors/binary.ts';
import { codexHome, codexRulePath, prefixRule } from '../../wrapper/vendors/codex/host.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import {
  isNpmLink,
  isOurs,
  launcher,
  launcherPath,
  MARK,
  type OwnedFile,
  stateOf,
  writeOwned,
} from '../launcher.ts';

export interface SetupStep {
  what: 'agy agent' | 'launcher' | 'Codex rule' | 'daily drift check' | 'sign-in' | 'commands';
  path: string | null;
  action: 'write' | 'remove' | 'keep' | 'skip';
  why?: string;
  /** This is present only when there is something to do. */
  perform?(): unknown;
}

/** Lists what `setup` would change, and changes nothing. */
export function planSetup(): SetupStep[] {
  const agents = AGENT_KINDS.map((kind): SetupStep => {
    const step = { what: 'agy agent', path: agentPath(kind) } as const;
    return agentState(kind) === 'intact'
      ? { ...step, action: 'keep' }
      : { ...step, action: 'write', perform: installAgents };
  });
  const rule = codexRule();
  const launch: SetupStep[] = isNpmLink()
    ? [{ what: 'launcher', path: launcherPath(), action: 'keep' }]
    : planLauncher();
  const skipRule = (why: string): SetupStep => ({ what: 'Codex rule', path: rule.path, action: 'skip', why });
  if (!existsSync(codexHome()) && !findBinary(vendorNamed('codex')))
    return [...agents, ...launch, skipRule('Codex is not installed')];
  // Without our launcher, the rule would let somebody else's program out of the sandbox.
  if (launch.some(({ action }) => action === 'skip'))
    return [...agents, ...launch, skipRule('there is no launcher')];
  return [...agents, ...launch, planFile('Codex rule', rule)];
}

/** The launcher's files start one another, so none is written while another program's file is among them. */
function planLauncher(): SetupStep[] {
  const steps = launcher().map((file) => planFile('launcher', file));
  const skipped = steps.filter(({ action }) => action === 'skip');
  return skipped.length > 0 ? skipped : steps;
}

function planFile(what: SetupStep['what'], file: OwnedFile): SetupStep {
  const { path } = file;
  const state = stateOf(file);
  if (state === 'foreign')
    return { what, path, action: 'skip', why: 'another file is there; move it away and run setup again' };
  return state === 'current'
    ? { what, path, action: 'keep' }
    : { what, path, action: 'write', perform: () => writeOwned(file) };
}

/** Plans to remove what any version's `setup` wrote, and the schedule, which needs the launcher. The state folder stays. */
export async function planUndo(): Promise<SetupStep[]> {
  const removal = (what: SetupStep['what'], path: string): SetupStep => ({
    what,
    path,
    action: 'remove',
    perform: () => rmSync(path),
  });
  const owned = (what: SetupStep['what'], files: OwnedFile[]) =>
    files.filter(isOurs).map(({ path }) => removal(what, path));
  const schedule: SetupStep[] = (await isScheduled())
    ? [{ what: 'daily drift check', path: null, action: 'remove', perform: unschedule }]
    : [];
  return [
    ...schedule,
    ...installedAgents().map((path) => removal('agy agent', path)),
    ...owned('launcher', launcher()),
    ...owned('Codex rule', [codexRule()]),
  ];
}

/** The commands that can neither change a user's files nor run a command, and so need nobody's approval. */
export const READ_ONLY_COMMANDS = [
  'ask',
  'models',
  'roles',
  'repair',
  'apply',
  'review',
  'delegate diff',
  'job list',
  'job status',
  'job wait',
  'job result',
  'history',
];

/** Only the user may decide on these. They might work inside the sandbox, where Codex would not ask. */
const APPROVED_EACH_TIME = [
  'waive',
  'comment',
  'hook install',
  'hook remove',
  'delegate land',
  'delegate discard',
  'setup',
  'on',
];

/** No vendor can work inside Codex's sandbox, so these rules let our commands out of it. */
function codexRule(): OwnedFile {
  const programs = [launcherPath(), 'agy-dispatch'];
  const rules = (commands: string[], decision: 'allow' | 'prompt') =>
    programs.flatMap((program) =>
      commands.map((command) => prefixRule([program, ...command.split(' ')], decision)),
    );
  const lines = [MARK, ...rules(READ_ONLY_COMMANDS, 'allow'), ...rules(APPROVED_EACH_TIME, 'prompt'), ''];
  return { path: codexRulePath(), text: lines.join('\n'), mode: 0o644 };
}

export interface SandboxReport {
  name: Sandbox['name'] | null;
  message: string;
  /** What the sandbox cannot close for a verifier. */
  left_open: string[];
  /** How to get a sandbox, or a better one. */
  advice: string | null;
}

const VERIFIER = { read: [], write: [], hide: [], network: false };

/** Probes for this machine's sandbox, and says what it means for the user. */
export async function reportSandbox(): Promise<SandboxReport> {
  const sandbox = await findSandbox({ afresh: true });
  const { reason, advice, isFinal } = explainNoSandbox();
  const saving = isFinal ? 'run `agy-dispatch setup --no-confine`, which sets' : 'set';
  if (!sandbox)
    return {
      name: null,
      message: `There is no sandbox here (${reason}). So delegate and gate refuse to run commands${isFinal ? ' unless you opt out' : ''}, and only its own rules confine agy.`,
      left_open: [],
      advice: `${advice} To run commands with your full rights instead, pass --no-confine, or ${saving} delegate.confine to false in ${configFile()}.`,
    };
  return {
    name: sandbox.name,
    message: `The sandbox for agy and for commands is ${sandbox.name}${reason && ` (${reason})`}.`,
    left_open: sandbox.leftOpen(VERIFIER),
    advice: reason ? 'bubblewrap closes more. Install it, and allow it user namespaces.' : null,
  };
}
