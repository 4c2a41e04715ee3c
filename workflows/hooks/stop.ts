import { knownConfig } from '../../base/config/load.ts';
import { prune } from '../../base/store/expiry.ts';
import { DAY_MS, statePath } from '../../base/store/files.ts';
import { forget, recall, remember } from '../../base/store/memos.ts';
import { isSwitchedOff } from '../../base/store/switch.ts';
import { bookkeep } from '../../base/warnings.ts';
import type { HostEvent } from './host-event.ts';
import { takeEndedNews } from './news.ts';

const MOST_BLOCKS = 3;
const KEPT_COUNTS = { files: 200, bytes: 1 << 20, days: 7 };

/** Returns the lines that the leader must read before it stops. If there are none, it may stop. */
export async function reasonsToGoOn({ session, repository, isFirstStop }: HostEvent): Promise<string[]> {
  if (isFirstStop) forget('blocks', session);
  const countBlocks = () => Number(recall('blocks', session) ?? 0);
  if (countBlocks() >= MOST_BLOCKS) return [];

  const blockers = (await bookkeep('review the change', () => blockersIfWanted(repository))) ?? [];
  // Another hook of this session may have blocked while the review ran.
  const blocks = countBlocks();
  if (blocks >= MOST_BLOCKS) return [];
  const lines = [...takeEndedNews(repository), ...blockers];
  if (lines.length === 0) return [];
  // If the block cannot be counted, the leader stops, since uncounted blocks could go on for ever.
  remember('blocks', session, String(blocks + 1), KEPT_COUNTS.days * DAY_MS);
  prune(statePath('blocks'), KEPT_COUNTS);
  return countBlocks() > blocks ? lines : [];
}

async function blockersIfWanted(repository: string): Promise<string[]> {
  const config = knownConfig() ?? (await (await import('../context.ts')).readConfig({ cache: true }));
  if (!config.hooks?.review_on_stop || isSwitchedOff()) return [];
  return (await import('./stop-review.ts')).reviewOnStop(repository);
}
