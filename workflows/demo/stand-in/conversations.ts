import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

export type Conversation = { id: string; tools: string[] };

/** A resumed conversation keeps the tools of its first agent, whatever `--agent` says now. */
export function openConversation(wanted: string | undefined, tools: string[], isLost = false): Conversation {
  if (wanted && !isLost && existsSync(locate(wanted)))
    return JSON.parse(readFileSync(locate(wanted), 'utf8'));
  if (wanted) process.stderr.write(`warning: conversation "${wanted}" not found\n`);
  const conversation = { id: randomUUID(), tools };
  mkdirSync(dirname(locate(conversation.id)), { recursive: true });
  writeFileSync(locate(conversation.id), JSON.stringify(conversation));
  return conversation;
}

function locate(id: string) {
  return join(homedir(), '.gemini/antigravity-cli/stand-in', `${encodeURIComponent(id)}.json`);
}
