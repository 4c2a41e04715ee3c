import { existsSync } from 'node:fs';
import { holdsHome } from '../../base/boundary/credentials.ts';
import { ignoredAmong, isRepository, toRaw } from '../../base/boundary/view/listing.ts';
import { refuseWideWorkspace } from '../../base/boundary/view.ts';
import { sendableFolder } from '../../base/config/bounds.ts';
import type { Config } from '../../base/config/schema.ts';
import { tryOr } from '../../base/errors.ts';
import { gitBytes, LIST_UNIGNORED, splitNul } from '../../base/git/git.ts';
import { join, relative } from '../../base/os/path.ts';
import { ancestors, findRepositoryRoot, isInside } from '../../base/os/paths.ts';
import { VENDORS, vendorNamed } from '../../wrapper/vendors/index.ts';
import type { Vendor } from '../../wrapper/vendors/vendor.ts';
import type { CallInput } from './options.ts';

/** A vendor heeds these only in its workspace or above it, so a wider workspace would lift their denials. */
const DENYING_FILES = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.geminiignore',
];

/**
 * The workspace of a read-only call that names none: as much of the repository around the real path `here` as may be
 * sent. It gives nothing if that is no more than `here` itself.
 */
export async function widerWorkspace(
  here: string,
  config: Config,
  { vendor, fallback = config.fallback }: Pick<CallInput, 'vendor' | 'fallback'> = {},
): Promise<string | undefined> {
  const root = findRepositoryRoot(here);
  if (!root || root === here || holdsHome(root) || !isRepository(root)) return undefined;
  const folders = ancestors(here).filter((folder) => isInside(folder, root));
  const last = folders.findIndex((folder, index) => {
    const above = folders[index + 1];
    const hasRules = DENYING_FILES.some((name) => existsSync(join(folder, name)));
    return !above || hasRules || !isSendable(folder, config) || !isSendable(above, config);
  });
  const wider = folders[last];
  if (!wider || wider === here) return undefined;
  const vendors = fallback?.length ? VENDORS : [vendorNamed(vendor)];
  const checks = [
    // The repository's view would hide a folder that Git ignores, although the question was asked in it.
    ignoredAmong(root, [toRaw(relative(root, here))]).then(({ size }) => size === 0),
    keepsDenials(here, wider, vendors),
  ];
  return (await Promise.all(checks).catch(() => [false])).every(Boolean) ? wider : undefined;
}

/** A user's rule such as `Read(./data/*.csv)` starts at the workspace, so from a wider one it would miss what it denies here. */
async function keepsDenials(here: string, wider: string, vendors: Vendor[]): Promise<boolean> {
  const files = splitNul(await gitBytes(LIST_UNIGNORED, { cwd: here })).map((name) => join(here, name));
  for (const { withoutDenied } of vendors) {
    if (!withoutDenied) continue;
    // A vendor whose settings cannot be read is not run.
    const open = new Set(await withoutDenied(files, here).catch(() => files));
    const denied = files.filter((file) => !open.has(file));
    if (denied.length > 0 && (await withoutDenied(denied, wider)).length > 0) return false;
  }
  return true;
}

const isSendable = (folder: string, config: Config) =>
  tryOr(() => refuseWideWorkspace(sendableFolder(folder, '--cwd', config)) === undefined, false);
