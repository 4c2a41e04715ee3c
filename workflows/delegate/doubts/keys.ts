import type { Repository } from '../../../base/git/repository.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { keysBetween } from '../../review/check/added-keys.ts';
import type { Violation } from '../check/claims.ts';

export const KEY_REASON = 'the change adds a key';
export const KEY_ADVICE =
  'Revoke the key if it is real. If it is made up and must stay, commit it yourself, and delegate the task again.';

/**
 * The keys that `tree` has and each of `bases` lacks. They are those that block a review, so a match by name alone is none.
 * Neither is a key that only moved to another file.
 */
export function findKeys(repository: Repository, bases: string[], tree: string): Promise<Violation[]> {
  return withScratch(async (makeScratch) => {
    const between = (from: string, to: string) =>
      keysBetween(from, to, { repository, scratch: makeScratch() });
    let keys: Awaited<ReturnType<typeof between>> | undefined;
    for (const base of bases) {
      const added = await between(base, tree);
      keys = (keys ?? added).filter((key) => key.blocks && added.some(({ value }) => value === key.value));
      if (keys.length === 0) break;
      const removed = await between(tree, base);
      keys = keys.filter((key) => !removed.some(({ value }) => value === key.value));
    }
    return (keys ?? []).map(({ file, line, kind }) => ({
      path: file,
      problem: `adds ${kind}${line ? ` at line ${line}` : ''}`,
    }));
  });
}

export const writeKeyFeedback = (keys: Violation[]): string =>
  [
    '## Remove the key\nYour edits are on disk, but a change that adds a key is never committed.',
    ...keys.slice(0, 50).map(({ path, problem }) => `- ${JSON.stringify(path)} ${problem}.`),
    'Read a real key from the environment, and give a test a plain placeholder such as "test-key". Then report again.',
  ].join('\n');
