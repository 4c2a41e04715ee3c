import { ownVariable } from '../../base/config/environment.ts';
import { rmSync } from '../../base/os/files.ts';
import { join, resolve } from '../../base/os/path.ts';
import { type Cap, prune } from '../../base/store/expiry.ts';
import { statePath, writePrivate } from '../../base/store/files.ts';
import type { Vendor } from '../vendors/vendor.ts';
import type { ReadAuditFile } from './read-audit-schema.ts';
import type { RunLog } from './run-log-schema.ts';

const CAPS = {
  runs: { files: 100, bytes: 10 << 20, days: 14 },
  'read-audit': { files: 200, bytes: 20 << 20, days: 14 },
  answers: { files: 200, bytes: 100 << 20, days: 14 },
} satisfies Record<string, Cap>;

export const logFolder = (vendor: Vendor, kind: keyof typeof CAPS): string =>
  statePath('_logs', vendor.label, kind);
export const rulesFile = (): string => statePath('rules.json');

export function writeRunLog(vendor: Vendor, runLog: RunLog): string {
  return writeLog(vendor, 'runs', `${runLog.id}.json`, `${JSON.stringify(runLog, null, 2)}\n`);
}

/** An answer is stored exactly as it came, so it is not scrubbed. */
export function writeAnswer(vendor: Vendor, name: string, text: string): string {
  return writeLog(vendor, 'answers', name, text);
}

export function writeReadAudit(vendor: Vendor, id: string, audit: ReadAuditFile): string {
  return writeLog(vendor, 'read-audit', `${id}.json`, `${JSON.stringify(audit)}\n`);
}

/** Where the caller wants the read audit as well. */
export function readAuditOverride(): string | undefined {
  const path = ownVariable('READ_AUDIT_FILE');
  return path && resolve(path);
}

/** A caller's gate must never take an earlier call's audit for this one's. */
export function removeStaleReadAudit(): void {
  const path = readAuditOverride();
  if (path) rmSync(path, { force: true });
}

export function expireLogs(vendor: Vendor): void {
  for (const [kind, cap] of Object.entries(CAPS)) prune(statePath('_logs', vendor.label, kind), cap);
}

function writeLog(vendor: Vendor, kind: keyof typeof CAPS, name: string, content: string): string {
  return writePrivate(join(logFolder(vendor, kind), name), content);
}
