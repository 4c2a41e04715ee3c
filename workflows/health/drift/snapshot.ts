import * as z from 'zod/mini';
import { renameSync } from '../../../base/os/files.ts';
import { FORMAT } from '../../../base/store/files.ts';
import {
  format,
  NewerFormatError,
  readStored,
  StoredFileError,
  writeStored,
} from '../../../base/store/record.ts';
import { driftPath } from '../../../wrapper/state/drift.ts';
import { passedFlags } from '../../../wrapper/vendors/agy/probes.ts';
import { act, type DriftChange, info } from './result.ts';

const text = z.optional(z.string());
const list = z.optional(z.array(z.string()));

/** A part is absent until its probe has worked once. */
export const snapshotSchema = z.object({
  format,
  version: text,
  flags: list,
  models: list,
  plugins: list,
  changelog: text,
  agents: z.optional(z.record(z.string(), z.string())),
  /** What `--deep` compares with, so that a plain run in between does not hide a new version from it. */
  deep_version: text,
  /** The version of each vendor that last passed `--rehearse`. */
  rehearsed: z.optional(z.record(z.string(), z.string())),
});

export type Snapshot = Omit<z.infer<typeof snapshotSchema>, 'format'>;

const snapshotPath = () => driftPath('snapshot.json');

export function loadSnapshot(): { before?: Snapshot; changes: DriftChange[]; isNewer?: boolean } {
  const path = snapshotPath();
  try {
    return { before: readStored(path, snapshotSchema, ''), changes: [] };
  } catch (error) {
    if (!(error instanceof StoredFileError)) throw error;
    if (error instanceof NewerFormatError) {
      const message = 'A newer agy-dispatch wrote the snapshot, so nothing was compared';
      const change = { ...info('snapshot', message, path), fix: 'Update agy-dispatch.' };
      return { isNewer: true, changes: [change] };
    }
    const aside = `${path}.damaged`;
    renameSync(path, aside);
    return {
      changes: [info('snapshot', 'The snapshot was damaged, and was set aside for a new one', aside)],
    };
  }
}

export function saveSnapshot(snapshot: Snapshot): void {
  writeStored(snapshotPath(), { format: FORMAT, ...snapshot });
}

const FLAG_FIX = 'Update agy-dispatch, or go back to the earlier agy.';

export function compare(before: Snapshot, now: Snapshot): DriftChange[] {
  const passed = passedFlags(now.version ?? before.version);
  const flags = difference(before.flags, now.flags);
  const models = difference(before.models, now.models);
  const plugins = difference(before.plugins, now.plugins);
  return [
    ...(differs(before.version, now.version)
      ? [info('version', 'The version changed', `${before.version} -> ${now.version}`)]
      : []),
    ...flags.gone.map((flag) =>
      passed.includes(flag)
        ? act('flags', 'A flag that we pass is gone', FLAG_FIX, flag)
        : info('flags', 'A flag that we do not pass is gone', flag),
    ),
    ...flags.added.map((flag) => info('flags', 'A flag is new', flag)),
    ...models.gone.map((id) =>
      act('models', 'A model is gone', 'If you use it, choose another from `agy-dispatch models`.', id),
    ),
    ...models.added.map((id) => info('models', 'A model is new', id)),
    ...plugins.gone.map((line) => info('plugins', 'A plugin is gone', line)),
    ...plugins.added.map((line) => info('plugins', 'A plugin is new', line)),
    ...(differs(before.changelog, now.changelog)
      ? [info('changelog', 'The changelog has a new entry', now.changelog)]
      : []),
    ...compareAgents(before.agents, now.agents),
  ];
}

/** An altered file counts even on the first run: it must never become the baseline unnoticed. */
function compareAgents(before: Snapshot['agents'] = {}, now: Snapshot['agents'] = {}): DriftChange[] {
  return Object.entries(now).flatMap(([name, state]) => {
    if (state === 'changed' && before[name] !== state)
      return [act('agents', 'An agent file changed', 'Run `agy-dispatch doctor --fix`.', name)];
    if (state === 'missing' && before[name] === 'intact')
      return [info('agents', 'An agent file is gone, and the next call writes it again', name)];
    return [];
  });
}

const differs = (before?: string, now?: string) =>
  before !== undefined && now !== undefined && before !== now;

function difference(before?: string[], now?: string[]): { gone: string[]; added: string[] } {
  if (!before || !now) return { gone: [], added: [] };
  return {
    gone: before.filter((item) => !now.includes(item)),
    added: now.filter((item) => !before.includes(item)),
  };
}
