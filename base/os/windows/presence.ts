// Windows gives us neither a process's start time nor signals. So a process is known by a file that it holds open,
// which nobody else can open meanwhile and which Windows deletes at its end. A signal is a file beside that one.
import { closeSync, constants, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { hasCode, tryOr } from '../../errors.ts';
import { makeFolder, statePath } from '../../store/files.ts';
import { IS_WINDOWS } from '../system.ts';

/** These are libuv's flags, which Node passes on but does not name. */
const [EXCLUSIVE, TEMPORARY] = [0x1000_0000, 0x40];
const POLL_MS = 100;

/** It tells a process the name of the file that it was started with. */
export const PRESENCE_VARIABLE = 'AGY_DISPATCH_PRESENCE';

const pathOf = (name: string) => statePath('running', encodeURIComponent(name));

export function newPresence(): { name: string; descriptor: number } {
  const name = `${Date.now()}-${Math.random().toString(36).slice(2)}`;
  makeFolder(statePath('running'));
  const flags = constants.O_CREAT | constants.O_RDWR | EXCLUSIVE | TEMPORARY;
  return { name, descriptor: openSync(pathOf(name), flags) };
}

let inherited: string | undefined;
/** The demo and a rehearsal change the state folder, and this process must be found in each. */
const held = new Map<string, ReturnType<typeof newPresence>>();

export function ownPresence(): string | undefined {
  if (inherited) return inherited;
  const folder = statePath('running');
  const presence = held.get(folder) ?? tryOr(newPresence, undefined);
  if (presence) held.set(folder, presence);
  return presence?.name;
}

/** Lets go of this process's files under a folder, which could not be removed otherwise. */
export function leaveFolder(parent: string): void {
  for (const [folder, { descriptor }] of held)
    if (folder.startsWith(`${parent}/`) && held.delete(folder)) closeSync(descriptor);
}

/** A file that a power cut left behind can be opened. */
export function isPresent(name: string): boolean {
  try {
    closeSync(openSync(pathOf(name), 'r'));
    return false;
  } catch (error) {
    return !hasCode(error, 'ENOENT');
  }
}

export const leaveSignal = (name: string, signal: NodeJS.Signals): void =>
  writeFileSync(pathOf(`${name}.${signal}`), '');

/** Passes the signals that are left for this process to its listeners. Elsewhere the system does that. */
export function collectSignals(): void {
  const name = process.env[PRESENCE_VARIABLE];
  if (!IS_WINDOWS || !name) return;
  delete process.env[PRESENCE_VARIABLE];
  inherited = name;
  const signals = ['SIGTERM', 'SIGUSR1'] as const;
  process.once('exit', () => {
    for (const signal of signals) tryOr(() => rmSync(pathOf(`${name}.${signal}`)), undefined);
  });
  function collect(): void {
    for (const signal of signals) {
      const path = pathOf(`${name}.${signal}`);
      if (existsSync(path) && tryOr(() => rmSync(path) ?? true, false)) process.emit(signal, signal);
    }
  }
  setInterval(collect, POLL_MS).unref();
}
