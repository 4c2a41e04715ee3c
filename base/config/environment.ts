import { homedir, join, resolve } from '../os/path.ts';
import { folderIn, usualStateFolder } from '../os/places.ts';
import { triadVariable } from '../triad-dispatch.ts';

/** The value of `AGY_DISPATCH_<name>`. */
export function ownVariable(name: string): string | undefined {
  return process.env[`AGY_DISPATCH_${name}`] || triadVariable(name, requiresPin) || undefined;
}

/** Every value except 0, false, no and off turns a switch on, so that `yes` is not silently ignored. */
const isOn = (name: string): boolean => !/^(0|false|no|off)$/i.test(ownVariable(name) ?? '0');

export const isHardened = (): boolean => isOn('HARDENED');

/** Whether a vendor must be pinned to an absolute path, so that PATH is never searched for it. */
export const requiresPin = (): boolean => isOn('REQUIRE_PINNED_VENDOR');

export const stateHome = (): string =>
  resolve(ownVariable('HOME') ?? join(folderIn('XDG_STATE_HOME') ?? usualStateFolder(), 'agy-dispatch'));

/** It has one place on every system, Windows too, so that a `never_send` cannot lie in a file that is not read. */
export const configFile = (): string => join(xdgFolder('CONFIG', '.config'), 'agy-dispatch', 'config.yaml');

export const xdgFolder = (kind: string, fallback: string): string =>
  folderIn(`XDG_${kind}_HOME`) ?? join(homedir(), fallback);

export function environmentWithout(names: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !names.test(name)));
}
