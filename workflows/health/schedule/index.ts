import { UsageError } from '../../../wrapper/errors.ts';
import { writePrivate } from '../../../wrapper/state/files.ts';
import { installLauncher } from '../../setup/launcher.ts';
import { cron } from './cron.ts';
import { describeJob } from './job.ts';
import { launchd } from './launchd.ts';
import { removeFiles, type Scheduler, type Unit } from './scheduler.ts';
import { systemd } from './systemd.ts';

const SCHEDULERS = [launchd, systemd, cron];

export interface Scheduled {
  scheduler: Scheduler['name'];
  units: Unit[];
}

/** Leaves exactly one daily run, whatever was there. */
export async function schedule({ deep = false, dryRun = false }): Promise<Scheduled> {
  const job = describeJob(deep);
  const scheduler = await chooseScheduler(dryRun);
  const units = scheduler.units(job);
  if (!dryRun) {
    installLauncher();
    await install(scheduler, units);
    for (const other of await installed()) if (other !== scheduler) await other.remove();
  }
  return { scheduler: scheduler.name, units };
}

/** Gives what it removed. */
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

async function chooseScheduler(dryRun: boolean): Promise<Scheduler> {
  for (const scheduler of SCHEDULERS) if (await scheduler.isUsable(dryRun)) return scheduler;
  throw new UsageError(
    'there is no scheduler: no systemd user manager, launchctl or crontab',
    'Install cron, or have your own scheduler run `agy-dispatch drift --update` daily.',
  );
}

async function install(scheduler: Scheduler, units: Unit[]): Promise<void> {
  const wasInstalled = await scheduler.isInstalled();
  try {
    for (const { path, text } of units) if (path) writePrivate(path, text);
    await scheduler.activate();
  } catch (error) {
    // Files that never became a schedule must not pass for one.
    if (!wasInstalled) removeFiles(units.flatMap(({ path }) => path ?? []));
    throw error;
  }
}
