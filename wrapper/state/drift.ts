import { tryOr } from '../../base/errors.ts';
import { rmSync } from '../../base/os/files.ts';
import { basename } from '../../base/os/path.ts';
import { listByAge } from '../../base/store/expiry.ts';
import { listFolder, statePath, writePrivate } from '../../base/store/files.ts';

const REPORT_NAME = /^\d{8}T\d{6}Z-\d+-[\da-f]{8}\.md$/;

export const driftPath = (...parts: string[]): string => statePath('drift', ...parts);

/** The newest actionable report that nobody has seen. Every failed call asks, so this never throws. */
export function unreadDriftReport(): string | undefined {
  const name = tryOr(unreadReports, []).at(-1);
  return name && driftPath(name);
}

/** Returns the unread reports' names, oldest first. Each is marked by an empty file, which cannot be damaged. */
export function unreadReports(): string[] {
  const marked = listFolder(driftPath('unread'));
  return marked.length > 0 ? listReports().filter((name) => marked.includes(name)) : [];
}

export function listReports(): string[] {
  return listByAge(driftPath())
    .map(({ path }) => basename(path))
    .filter((name) => REPORT_NAME.test(name))
    .reverse();
}

export function markUnread(name: string): void {
  writePrivate(driftPath('unread', name), '');
}

export function markRead(name: string): void {
  rmSync(driftPath('unread', name), { force: true });
}
