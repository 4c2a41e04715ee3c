import { knownConfig } from '../../base/config/load.ts';
import { UsageError } from '../../base/errors.ts';
import { decodeLeniently, readChunks } from '../../base/input.ts';
import { asText, parseObject } from '../../base/json.ts';
import { realPath } from '../../base/os/paths.ts';
import { DAY_MS } from '../../base/store/files.ts';
import { forget, recall, remember } from '../../base/store/memos.ts';
import { isSwitchedOff } from '../../base/store/switch.ts';
import { bookkeep } from '../../base/warnings.ts';
import { repositoryAt } from '../here.ts';
import { takeEndedNews } from './news.ts';

const MOST_BLOCKS = 3;
const PATIENCE_MS = 10_000;
const MAX_EVENT_BYTES = 16 << 20;
const COUNT_KEPT_MS = 7 * DAY_MS;

export interface HostEvent {
  session: string;
  repository: string;
  /** False when the leader is stopping again, after a hook made it go on. */
  isFirstStop: boolean;
}

/** Reads the JSON that a host gives its hooks on stdin. */
export async function readHostEvent(): Promise<HostEvent> {
  const event = process.stdin.isTTY ? undefined : await readObject();
  const session = asText(event?.session_id);
  if (!event || !session)
    throw new UsageError(
      'stdin holds no JSON object with a session_id',
      'Claude Code and Codex run this command; see references/install.md.',
    );
  const repository = repositoryAt(realPath(asText(event.cwd) || '.'));
  return { session, repository, isFirstStop: event.stop_hook_active === false };
}

/** A host on Windows may never close stdin, so this stops as soon as the object is whole, or when nothing more comes. */
async function readObject() {
  const patience = setTimeout(() => process.stdin.destroy(), PATIENCE_MS);
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of readChunks({ label: "the host's event" })) {
      bytes = Buffer.concat([bytes, chunk]);
      const event = parseObject(decodeLeniently(bytes));
      if (event || bytes.length > MAX_EVENT_BYTES) return event;
      patience.refresh();
    }
    return undefined;
  } finally {
    clearTimeout(patience);
  }
}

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
  remember('blocks', session, String(blocks + 1), COUNT_KEPT_MS);
  return countBlocks() > blocks ? lines : [];
}

async function blockersIfWanted(repository: string): Promise<string[]> {
  const config = knownConfig() ?? (await (await import('../context.ts')).readConfig({ cache: true }));
  if (!config.hooks?.review_on_stop || isSwitchedOff()) return [];
  return (await import('./stop-review.ts')).reviewOnStop(repository);
}
