import type { Call, Vendor } from './vendor.ts';

/** The agent's name holds the vendor and the profile, so that a conversation is resumed only with both the same. */
export const hostConversations = (
  vendor: string,
  attachArgs: (id: string) => string[] | Promise<string[]>,
): Vendor['conversations'] => ({
  onRequest: true,
  agentName: (profile) => `${vendor}:${profile}`,
  attachArgs,
});

/** The names of agy's agents have no colon. */
export const isHostAgent = (agent = ''): boolean => agent.includes(':');

/** Whether a later call could resume the conversation of this run. */
export function keepsConversation({ vendor, resumable, conversation }: Call): boolean {
  return !vendor.conversations?.onRequest || resumable === true || conversation !== undefined;
}
