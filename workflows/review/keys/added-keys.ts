import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { statePath, writePrivate } from '../../../base/store/files.ts';
import { withLock } from '../../../base/store/lock.ts';
import { plural, printable } from '../../../base/text.ts';
import { bookkeep, warn } from '../../../base/warnings.ts';
import type { Receipt } from '../receipts.ts';
import type { Finding } from '../result.ts';
import type { AddedKey } from './mask.ts';

const CODE = 'secret-added';
const MAX_WARNINGS = 50;

/** Whether we made this finding ourselves, for a key that the change adds. */
export const isKeyFinding = ({ reports }: Finding): boolean => reports.some(({ leg }) => leg === CODE);

export function warnOfKeys(keys: AddedKey[]): void {
  for (const { file, line, kind } of keys.slice(0, MAX_WARNINGS))
    warn(
      CODE,
      `${printable(file)}${line === null ? '' : `:${line}`} adds ${kind}, which reviewers are not shown`,
    );
  if (keys.length > MAX_WARNINGS)
    warn(CODE, `the change adds ${plural(keys.length - MAX_WARNINGS, 'more key')}`);
}

/**
 * Gives a blocking finding for each of `keys`, and for each key that an earlier review of the same change found,
 * so that a narrower rerun cannot bury a block. A waiver holds for as long as the key stays in its file.
 */
export async function keyFindings(
  keys: AddedKey[],
  change: Pick<Receipt, 'base' | 'tree'> | null,
  receipts: Receipt[],
): Promise<Finding[]> {
  const keysOf = ({ review }: Receipt) => review.findings.filter(isKeyFinding);
  const earlier = receipts
    .filter(({ base, tree }) => tree !== null && tree === change?.tree && base === change.base)
    .flatMap(keysOf);
  const waivers = new Map(
    receipts.flatMap(keysOf).flatMap(({ id, waived }) => (waived ? [[id, waived]] : [])),
  );
  const salt = keys.length > 0 ? await readSalt() : '';
  // A key that stands twice in a file is one finding, at its first line.
  const found = [...keys.map((key) => findingOf(key, salt)), ...earlier];
  const byId = new Map<string, Finding>();
  for (const finding of found)
    if (!byId.has(finding.id))
      byId.set(finding.id, { ...finding, waived: waivers.get(finding.id) ?? null, round_status: null });
  return [...byId.values()];
}

function findingOf({ file, line, kind, value }: AddedKey, salt: string): Finding {
  const report = {
    file,
    line,
    severity: 'Critical',
    summary: `The change adds ${kind}. Take it out, and revoke it if it was ever shared.`,
    trigger: '',
    context_known: true,
  } as const;
  return {
    id: `f-${createHmac('sha256', salt).update(`${file}\0${value}`).digest('hex').slice(0, 8)}`,
    ...report,
    families: [],
    blocking: true,
    place_exists: true,
    waived: null,
    round_status: null,
    reports: [{ leg: CODE, ...report }],
  };
}

/** Without a private salt, whoever reads a report could test guesses of a weak password against its finding's id. */
async function readSalt(): Promise<string> {
  const path = statePath('finding-salt');
  const fresh = randomBytes(32).toString('hex');
  const kept = await bookkeep('store the salt for the ids of findings', () =>
    withLock(path, () => {
      if (!existsSync(path)) writePrivate(path, fresh);
      return readFileSync(path, 'utf8');
    }),
  );
  return kept ?? fresh;
}
