import { maskSecrets } from '../../base/secrets/find.ts';
import type { Receipt } from './receipts.ts';
import type { Estimate, Finding } from './result.ts';

export type LeftOut = Estimate['left_out'][number];

/** A changed file that no reviewer sees. `content` differs whenever the file does. */
export interface Unseen extends LeftOut {
  content: string;
}

/**
 * Gives each file the waiver that a person gave it as it is now, if there is one. What identifies its content goes only
 * into the receipt, since a reader of the report could test guesses of a secret file against it.
 */
export function withWaivers(files: Unseen[], receipts: Receipt[]) {
  const waivers = new Map<string, Finding['waived']>(
    receipts.flatMap(({ review, unseen_contents }) =>
      (review.unseen ?? []).flatMap(({ path, waived }, index) =>
        waived ? [[`${unseen_contents?.[index]} ${path}`, waived] as const] : [],
      ),
    ),
  );
  const masked = files.map((file) => ({ ...file, path: maskSecrets(file.path) }));
  const distinct = [...new Map(masked.map((file) => [`${file.content} ${file.path}`, file]))];
  return {
    unseen: distinct.map(([key, { path, why }]) => ({ path, why, waived: waivers.get(key) ?? null })),
    contents: distinct.map(([, { content }]) => content),
  };
}
