import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { configFile, xdgFolder } from '../config/environment.ts';
import { MachineError } from '../errors.ts';
import { writePrivate } from '../store/files.ts';
import { clip, endLine, printable } from '../text.ts';
import { rmSync } from './files.ts';
import { dirname, homedir, join } from './path.ts';
import { NEUTRAL_FOLDER, realPath } from './paths.ts';
import { program, which } from './processes/programs.ts';
import {
  CRON_MARK,
  cronLine,
  cronScript,
  type DailyRun,
  LAUNCHD_LABEL,
  launchdPlist,
  SYSTEMD_TIMER,
  systemdService,
} from './schedule-texts.ts';
import { IS_WINDOWS } from './system.ts';
import { taskScript, taskXml } from './windows/task.ts';

export interface Unit {
  /** Null for a line of the crontab. */
  path: string | null;
  text: string;
}

export interface Scheduler {
  name: 'systemd' | 'launchd' | 'cron' | 'schtasks';
  /** A dry run starts no program, so it goes by what is on PATH. */
  isUsable(dryRun: boolean): Promise<boolean>;
  units(daily: DailyRun): Unit[];
  /** Runs once the units' files are written. */
  activate(): Promise<void>;
  isInstalled(): Promise<boolean>;
  /** Returns the files and crontab lines that it removed. */
  remove(): Promise<string[]>;
}

export async function chooseScheduler(dryRun: boolean): Promise<Scheduler> {
  for (const scheduler of SCHEDULERS) if (await scheduler.isUsable(dryRun)) return scheduler;
  throw new MachineError(
    `there is no scheduler: this machine has no ${IS_WINDOWS ? 'schtasks on PATH' : 'systemd user manager, launchctl or crontab'}`,
    `${IS_WINDOWS ? 'Put System32 on PATH' : 'Install cron'}, or have your own scheduler run \`agy-dispatch drift --update\` daily.`,
  );
}

/** Leaves exactly one daily run, whichever scheduler had one before. */
export async function installRun(scheduler: Scheduler, units: Unit[]): Promise<void> {
  const wasInstalled = await scheduler.isInstalled();
  try {
    for (const { path, text } of units) if (path) writePrivate(path, text);
    await scheduler.activate();
  } catch (error) {
    // Files that never became a schedule must not pass for one.
    if (!wasInstalled) removeFiles(units.flatMap(({ path }) => path ?? []));
    throw error;
  }
  for (const other of await installed()) if (other !== scheduler) await other.remove();
}

/** Returns the files and crontab lines that it removed. */
export async function unschedule(): Promise<string[]> {
  const removed: string[] = [];
  for (const scheduler of await installed()) removed.push(...(await scheduler.remove()));
  return removed;
}

export async function isScheduled(): Promise<boolean> {
  return (await installed()).length > 0;
}

async function installed(): Promise<Scheduler[]> {
  const answers = await Promise.all(SCHEDULERS.map((scheduler) => scheduler.isInstalled()));
  return SCHEDULERS.filter((_, index) => answers[index]);
}

const plistPath = () => join(homedir(), 'Library', 'LaunchAgents', `${LAUNCHD_LABEL}.plist`);
const domain = () => `gui/${process.getuid?.()}`;
/** This command fails if the job is not loaded, which does no harm. */
const unload = () => run('launchctl', ['bootout', `${domain()}/${LAUNCHD_LABEL}`]);

/** For some seconds after a job is unloaded, loading it fails with this code. */
const STILL_UNLOADING = 5;

const launchd: Scheduler = {
  name: 'launchd',
  isUsable: async () => which('launchctl') !== undefined,
  units: (daily) => [{ path: plistPath(), text: launchdPlist(daily) }],
  async activate() {
    await unload();
    const load = ['bootstrap', domain(), plistPath()];
    let loaded = await run('launchctl', load);
    for (let tries = 0; loaded.exitCode === STILL_UNLOADING && tries < 10; tries++) {
      await sleep(1000);
      loaded = await run('launchctl', load);
    }
    if (loaded.exitCode !== 0) throw refusal(['launchctl', ...load], loaded);
  },
  isInstalled: async () => existsSync(plistPath()),
  async remove() {
    await unload();
    return removeFiles([plistPath()]);
  },
};

const SERVICE = 'agy-dispatch-drift.service';
const TIMER = 'agy-dispatch-drift.timer';
const unitPath = (...parts: string[]) => join(xdgFolder('CONFIG', '.config'), 'systemd', 'user', ...parts);
const unitPaths = () => [unitPath(SERVICE), unitPath(TIMER)];

const systemd: Scheduler = {
  name: 'systemd',
  isUsable: async (dryRun) =>
    process.platform === 'linux' &&
    which('systemctl') !== undefined &&
    (dryRun || (await run('systemctl', ['--user', 'show-environment'])).exitCode === 0),
  units: (daily) => [
    { path: unitPath(SERVICE), text: systemdService(daily) },
    { path: unitPath(TIMER), text: SYSTEMD_TIMER },
  ],
  async activate() {
    await mustRun('systemctl', ['--user', 'daemon-reload']);
    await mustRun('systemctl', ['--user', 'enable', '--now', TIMER]);
  },
  isInstalled: async () => unitPaths().some((path) => existsSync(path)),
  async remove() {
    // The files are removed even if systemd does not answer, and so is the link that `disable` would remove.
    await run('systemctl', ['--user', 'disable', '--now', TIMER]);
    rmSync(unitPath('timers.target.wants', TIMER), { force: true });
    const removed = removeFiles(unitPaths());
    await run('systemctl', ['--user', 'daemon-reload']);
    return removed;
  },
};

const scriptPath = () => join(dirname(configFile()), 'daily-drift.sh');

const cron: Scheduler = {
  name: 'cron',
  isUsable: async () => which('crontab') !== undefined,
  units: (daily) => [
    { path: scriptPath(), text: cronScript(daily) },
    { path: null, text: cronLine(scriptPath()) },
  ],
  async activate() {
    await replaceOurLine(cronLine(scriptPath()));
  },
  // Only the script is checked, so that we never open the crontab of a user who scheduled nothing in it.
  isInstalled: async () => existsSync(scriptPath()),
  async remove() {
    const hadLine = which('crontab') !== undefined && (await replaceOurLine(''));
    return [...(hadLine ? ['the crontab line'] : []), ...removeFiles([scriptPath()])];
  },
};

const taskFile = (extension: string) => join(dirname(configFile()), `daily-drift.${extension}`);
/** All users of a machine share one list of tasks. */
const taskName = () => ['/TN', `agy-dispatch-drift-${userInfo().username}`];

/** schtasks speaks the user's language, so only its exit codes are read. */
const taskScheduler: Scheduler = {
  name: 'schtasks',
  isUsable: async () => which('schtasks') !== undefined,
  units: (daily) => [
    { path: taskFile('cjs'), text: taskScript(daily) },
    { path: taskFile('xml'), text: taskXml(realPath(process.execPath), taskFile('cjs')) },
  ],
  async activate() {
    const xml = taskFile('xml');
    // schtasks takes a definition only in UTF-16.
    writeFileSync(xml, `\ufeff${readFileSync(xml, 'utf8')}`, 'utf16le');
    await mustRun('schtasks', ['/Create', ...taskName(), '/XML', xml.replaceAll('/', '\\'), '/F']);
  },
  isInstalled: async () => existsSync(taskFile('xml')),
  async remove() {
    const hasTask = (await run('schtasks', ['/Query', ...taskName()])).exitCode === 0;
    if (hasTask) await mustRun('schtasks', ['/Delete', ...taskName(), '/F']);
    return [...(hasTask ? ['the scheduled task'] : []), ...removeFiles(['cjs', 'xml'].map(taskFile))];
  },
};

const SCHEDULERS = IS_WINDOWS ? [taskScheduler] : [launchd, systemd, cron];

/** Says whether the crontab changed. One that cannot be read is never taken for an empty one. */
async function replaceOurLine(ours: string): Promise<boolean> {
  const listed = await run('crontab', ['-l']);
  if (listed.exitCode !== 0 && !/no crontab|can't open.*no such file/i.test(listed.stderr))
    throw refusal(['crontab', '-l'], listed);
  const lines = listed.stdout.match(/[^\n]*\n|[^\n]+/g)?.map(endLine) ?? [];
  const next = lines.filter((text) => !text.trimEnd().endsWith(CRON_MARK)).join('') + ours;
  if (next === lines.join('')) return false;
  if (next.includes('\ufffd'))
    throw refusal(['crontab', '-l'], { ...listed, stderr: 'it is not UTF-8, so rewriting would alter it' });
  await mustRun('crontab', ['-'], next);
  return true;
}

interface Ran {
  exitCode?: number;
  stdout: string;
  stderr: string;
}

async function run(name: string, args: string[], input = ''): Promise<Ran> {
  const file = which(name);
  if (!file) return { exitCode: 127, stdout: '', stderr: 'not on PATH' };
  const { execa } = await import('execa');
  // LC_ALL keeps messages in English, because we recognise "no crontab" by its words.
  const env = { ...process.env, LC_ALL: 'C' };
  const options = {
    input,
    env,
    cwd: NEUTRAL_FOLDER,
    timeout: 30_000,
    reject: false,
    stripFinalNewline: false,
  };
  return execa(...program(file, args, options));
}

async function mustRun(name: string, args: string[], input?: string): Promise<void> {
  const output = await run(name, args, input);
  if (output.exitCode !== 0) throw refusal([name, ...args], output);
}

function refusal(command: string[], { exitCode, stderr }: Ran): MachineError {
  return new MachineError(
    `\`${command.join(' ')}\` ${exitCode === undefined ? 'did not finish' : `exited ${exitCode}`}: ${clip(printable(stderr).trim(), 300)}`,
    'Fix that error and try again. `agy-dispatch drift --schedule --dry-run` prints what to install by hand.',
  );
}

function removeFiles(paths: string[]): string[] {
  const present = paths.filter((path) => existsSync(path));
  for (const path of present) rmSync(path);
  return present;
}
