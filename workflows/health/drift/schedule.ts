import { ownVariable, stateHome } from '../../../base/config/environment.ts';
import { UsageError } from '../../../base/errors.ts';
import { delimiter, dirname, homedir } from '../../../base/os/path.ts';
import { pathFolders } from '../../../base/os/processes/programs.ts';
import { chooseScheduler, installRun } from '../../../base/os/schedule.ts';
import type { DailyRun } from '../../../base/os/schedule-texts.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { CLOUD_VARIABLES } from '../../../wrapper/vendors/agy/settings.ts';
import { requireBinary } from '../../../wrapper/vendors/binary.ts';
import { VENDORS } from '../../../wrapper/vendors/index.ts';
import { installLauncher, launcherPath } from '../../launcher.ts';

export async function schedule({ deep = false, rehearse = false, strict = false, dryRun = false }) {
  const daily = describeRun(
    Object.entries({ deep, rehearse, strict }).flatMap(([name, isOn]) => (isOn ? [`--${name}`] : [])),
  );
  const scheduler = await chooseScheduler(dryRun);
  const units = scheduler.units(daily);
  if (!dryRun) {
    installLauncher();
    await installRun(scheduler, units);
  }
  return { scheduler: scheduler.name, units };
}

/** A scheduler gives a bare environment, so the job carries what it needs, and no secret. */
function describeRun(flags: string[]): DailyRun {
  requireBinary(agy);
  const pins = (flags.includes('--rehearse') ? VENDORS : [agy]).map((vendor) => {
    const name = `${vendor.name.toUpperCase()}_BIN`;
    return [`AGY_DISPATCH_${name}`, ownVariable(name) && requireBinary(vendor)];
  });
  const folders = [...pathFolders(), dirname(process.execPath)];
  const xdgNames = ['CONFIG', 'STATE', 'DATA', 'CACHE'].map((kind) => `XDG_${kind}_HOME`);
  const env = Object.entries({
    HOME: homedir(),
    PATH: [...new Set(folders)].join(delimiter),
    AGY_DISPATCH_HOME: stateHome(),
    ...Object.fromEntries(pins),
    ...Object.fromEntries(
      [...xdgNames, ...CLOUD_VARIABLES, 'AGY_DISPATCH_AGY_CONFINE'].map((name) => [name, process.env[name]]),
    ),
  }).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const unfit = env.find(([, value]) => /\p{Cc}/u.test(value));
  if (unfit)
    throw new UsageError(
      `${unfit[0]} holds a line break or another control character, which a schedule cannot carry`,
      'Use a path without one.',
    );
  return { command: [launcherPath(), 'drift', '--update', ...flags], env };
}
