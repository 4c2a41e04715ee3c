import { existsSync } from 'node:fs';
import { rmSync } from '../os/files.ts';
import { FORMAT, statePath, writePrivate } from './files.ts';

// Calls are off while this file exists. Its content is never read, so damage cannot turn calls back on.
const switchFile = () => statePath('off.json');

export const isSwitchedOff = (): boolean => existsSync(switchFile());

export function switchOff(): void {
  const record = { format: FORMAT, since: new Date().toISOString() };
  writePrivate(switchFile(), `${JSON.stringify(record)}\n`, { flush: true });
}

export function switchOn(): void {
  rmSync(switchFile(), { force: true });
}
