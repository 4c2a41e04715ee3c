import { accessSync, chmodSync, constants, existsSync, statSync } from 'node:fs';
import { sendableFolder } from '../../../base/config/bounds.ts';
import { configFile, stateHome } from '../../../base/config/environment.ts';
import type { Config } from '../../../base/config/schema.ts';
import { git } from '../../../base/git/git.ts';
import { HAS_MODES, howToInstall } from '../../../base/os/advice.ts';
import { ancestors, isFolder, NEUTRAL_FOLDER } from '../../../base/os/paths.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import { makeFolder } from '../../../base/store/files.ts';
import { isSwitchedOff } from '../../../base/store/switch.ts';
import { plural } from '../../../base/text.ts';
import { resolveDefaults } from '../../../wrapper/call/resolve.ts';
import { unreadDriftReport } from '../../../wrapper/state/drift.ts';
import { readRulebook } from '../../../wrapper/state/rules.ts';
import {
  AGENT_KINDS,
  agentPath,
  agentState,
  agentsFolder,
  findWorkspaceHazard,
  installAgents,
} from '../../../wrapper/vendors/agy/agents.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { leftoverBackups } from '../../../wrapper/vendors/agy/settings.ts';
import { VENDORS } from '../../../wrapper/vendors/index.ts';
import { findOptOut } from '../../../wrapper/vendors/launch.ts';
import { isAtLeast } from '../../../wrapper/vendors/version.ts';
import { planSetup, reportSandbox } from '../../setup/setup.ts';
import { fromError, type Judgement, note, ok, problem } from '../finding.ts';

const MINIMUM_NODE = '20.19.0';
const FIX = 'agy-dispatch doctor --fix';

export function checkNode(): Judgement {
  const { node } = process.versions;
  return isAtLeast(node, MINIMUM_NODE)
    ? ok(`Node is ${node}.`)
    : problem(
        `Node is ${node}, but ${MINIMUM_NODE} or later is needed.`,
        `Update Node${howToInstall('winget install OpenJS.NodeJS.LTS')}.`,
      );
}

export function checkAgents(fix: boolean): Judgement {
  const inState = (state: string) => AGENT_KINDS.filter((kind) => agentState(kind) === state).map(agentPath);
  const changed = inState('changed');
  const missing = inState('missing');
  const count = changed.length + missing.length;
  if (count === 0) return ok('The agent files are intact.');
  if (fix) {
    installAgents();
    return ok(`Fixed: wrote ${plural(count, 'agent file')}.`);
  }
  if (changed.length > 0)
    return problem(`These agent files differ from what agy-dispatch wrote: ${changed.join(', ')}.`, FIX);
  const folder = agentsFolder();
  return canWrite(folder)
    ? note(`agy lacks ${plural(count, 'agent file')}. A call writes the one that it needs.`, FIX)
    : problem(`The agent files cannot be written in ${folder}.`, 'Make that folder writable.');
}

/** A call can answer without its state folder, so this check gives notes and never problems. */
export function checkState(fix: boolean): Judgement {
  const folder = stateHome();
  if (!canWrite(folder))
    return note(
      `${folder} cannot be written, so calls keep no logs and learn nothing.`,
      'Make it a writable folder, or set AGY_DISPATCH_HOME.',
    );
  if (fix) makeFolder(folder);
  if (!existsSync(folder)) return ok(`${folder} will be made by the first call.`);
  if (!HAS_MODES) return ok(`${folder} is writable.`);
  if ((statSync(folder).mode & 0o077) === 0) return ok(`${folder} is writable and private.`);
  if (!fix) return note(`${folder} is open to other users.`, FIX);
  chmodSync(folder, 0o700);
  return ok(`Fixed: made ${folder} private.`);
}

export function checkConfig(config: Config): Judgement {
  for (const vendor of VENDORS) resolveDefaults(vendor, config);
  return ok(
    existsSync(configFile()) ? `${configFile()} is valid.` : 'There is no config file, and none is needed.',
  );
}

export function checkRules(): Judgement {
  return ok(
    `You have ${plural(readRulebook().rules.filter(({ lapsed }) => !lapsed).length, 'learned rule')}.`,
  );
}

export async function checkWorkspace(cwd: string, config: Promise<Config>): Promise<Judgement> {
  // A folder that the user keeps from vendors on purpose gets a note, not a problem.
  const folder = await config
    .then((loaded) => sendableFolder(cwd, 'the folder', loaded))
    .catch((error) => fromError(error, note));
  if (typeof folder !== 'string') return folder;
  const hazard = await findWorkspaceHazard(folder);
  return hazard
    ? problem(
        `Calls here are refused: ${hazard} could make agy run code or replace its agent.`,
        'Read that file, then move it away, or use `agy-dispatch call --trust-workspace`.',
      )
    : ok('Nothing in this workspace would make agy run code.');
}

/** The backups are reported but never restored, since that would change the user's settings. */
export function checkBackups(): Judgement[] {
  return leftoverBackups().map((path) =>
    note(
      `triad-dispatch left ${path}, so agy's settings.json may still hold its temporary rules.`,
      `When no triad-dispatch call is running, compare settings.json with the backup's "content", keep what you want, then: rm ${shellQuote(path)}`,
    ),
  );
}

export function checkSetup(): Judgement[] {
  const steps = planSetup().filter(({ what }) => what !== 'agy agent');
  // A launcher may be several files, and the first that is not in place speaks for all.
  const ranked = steps.toSorted((a, b) => Number(a.action === 'keep') - Number(b.action === 'keep'));
  const telling = steps.filter((step) => step === ranked.find(({ what }) => what === step.what));
  return telling.flatMap(({ what, path, action, why }) => {
    if (action === 'write')
      return [note(`The ${what} at ${path} is missing or out of date.`, 'agy-dispatch setup')];
    if (action === 'keep') return [ok(`The ${what} is in place.`)];
    return path && existsSync(path)
      ? [note(`The ${what} at ${path} is left alone: ${why}.`, 'agy-dispatch setup')]
      : [];
  });
}

export function checkDrift(): Judgement[] {
  const report = unreadDriftReport();
  return report ? [note(`A drift report is unread: ${report}.`, 'agy-dispatch drift --read')] : [];
}

/** Says whether a folder can be written or, if it is missing, created. */
function canWrite(folder: string): boolean {
  const nearest = ancestors(folder).find((candidate) => existsSync(candidate)) ?? '/';
  try {
    accessSync(nearest, constants.W_OK | constants.X_OK);
    return isFolder(nearest);
  } catch {
    return false;
  }
}

export function checkSwitch(): Judgement[] {
  return isSwitchedOff() ? [problem('agy-dispatch is switched off.', 'Run `agy-dispatch on`.')] : [];
}

/** What each Git release brought that we need, oldest first. */
const NEEDS = [
  // `fetch --no-write-fetch-head` is the newest flag that we pass.
  { version: '2.29.0', otherwise: 'review, gate and delegate may fail' },
  // An older Git ignores GIT_CONFIG_COUNT.
  {
    version: '2.31.0',
    otherwise: 'gate refuses a repository whose own settings hold a filter',
  },
];

/** A plain call works without Git, so this check gives notes and never problems. */
export async function checkGit(timeoutMs: number): Promise<Judgement> {
  const printed = await git(['version'], { cwd: NEUTRAL_FOLDER, timeoutMs }).catch(() => '');
  const version = /\d+\.\d+\.\d+/.exec(printed)?.[0];
  const advice = `Install Git 2.31 or later${howToInstall('winget install Git.Git')}.`;
  if (!version)
    return note('Git is missing or broken. Calls work, but review, gate and delegate need it.', advice);
  const unmet = NEEDS.find((need) => !isAtLeast(version, need.version));
  return unmet ? note(`Git is ${version}. With it, ${unmet.otherwise}.`, advice) : ok(`Git is ${version}.`);
}

/** A call works with no sandbox, so this check gives notes and never problems. */
export async function checkSandbox(): Promise<Judgement[]> {
  const { message, left_open, advice } = await reportSandbox();
  return [advice ? note(message, advice) : ok(message), ...left_open.map((sentence) => note(sentence))];
}

/** An opt-out is the user's right, and is a problem only where `strict` refuses it. */
export function checkOptOuts(config: Config): Judgement[] {
  const forAgy = findOptOut({ vendor: agy, config });
  const optOuts = [
    forAgy && `agy runs without a sandbox, because ${forAgy}.`,
    config.delegate?.confine === false &&
      `Commands run with your full rights, because delegate.confine is false in ${configFile()}.`,
  ].filter((sentence) => typeof sentence === 'string');
  return optOuts.map((sentence) =>
    config.strict
      ? problem(`${sentence} --strict refuses that.`, 'Take that opt-out away, or drop --strict.')
      : note(sentence),
  );
}
