import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import edit from '../../../agents/agy/edit.md';
import research from '../../../agents/agy/research.md';
import review from '../../../agents/agy/review.md';
import { hasCode, MachineError, messageOf } from '../../../base/errors.ts';
import { writePrivate } from '../../../base/state/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import type { Profile } from '../vendor.ts';
import { geminiFolder } from './folders.ts';

const TEMPLATES = { review, research, edit };
export type AgentKind = keyof typeof TEMPLATES;
export const AGENT_KINDS = Object.keys(TEMPLATES) as AgentKind[];

/** An agent's name holds a digest of its content, so that two installed versions never share a file. */
export function agentName(profile: Profile): string {
  return profile === 'permissive' ? 'default' : `agy-dispatch-${profile}-${TEMPLATES[profile].digest}`;
}

/** Agents of earlier releases that had the same tools as today's, so that their conversations can go on. */
export const FORMER_AGENTS = new Map<string, AgentKind>([
  ['agy-dispatch-research-1b51ba40', 'research'],
  ['agy-dispatch-research-231872d6', 'research'],
  ['agy-dispatch-review-92dcf9aa', 'review'],
  ['agy-dispatch-edit-810fb294', 'edit'],
]);

/** Today's name for the agent that started a conversation. */
export function currentAgentName(name: string | undefined): string | undefined {
  const kind = name && FORMER_AGENTS.get(name);
  return kind ? agentName(kind) : name;
}

export function agentPath(kind: AgentKind): string {
  return join(geminiFolder(), 'config', 'agents', `${agentName(kind)}.md`);
}

export function agentState(kind: AgentKind): 'intact' | 'missing' | 'changed' {
  try {
    return readFileSync(agentPath(kind), 'utf8') === agentText(kind) ? 'intact' : 'changed';
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? 'missing' : 'changed';
  }
}

/** Writes the agent if it is missing. A changed one stops the call, because it may have other tools. */
export function checkAgent(kind: AgentKind): Halt | undefined {
  const state = agentState(kind);
  if (state === 'changed') return { cause: 'agent-changed', detail: agentPath(kind) };
  try {
    if (state === 'missing') writePrivate(agentPath(kind), agentText(kind));
    return undefined;
  } catch (error) {
    return { cause: 'host-sandbox', detail: messageOf(error) };
  }
}

export function installAgents(): string[] {
  return AGENT_KINDS.map((kind) => {
    try {
      // Removed first, so that a link in its place is replaced and not written through.
      if (agentState(kind) === 'changed') rmSync(agentPath(kind));
      return writePrivate(agentPath(kind), agentText(kind));
    } catch (cause) {
      const advice = 'Make that folder writable.';
      throw new MachineError(`cannot write ${agentPath(kind)}: ${messageOf(cause)}`, advice, { cause });
    }
  });
}

function agentText(kind: AgentKind): string {
  return TEMPLATES[kind].text.replace(/^name: .*$/m, `name: ${agentName(kind)}`);
}
