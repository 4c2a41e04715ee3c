import { CAN_CONFINE_SHELL } from '../../../base/os/conventions.ts';
import patterns from '../../../classifier/patterns/codex.yaml';
import { hostConversations } from '../conversations.ts';
import type { Vendor } from '../vendor.ts';

/** There, one of its sandboxes refuses a profile that limits reads, and the other has been seen to ignore the limits. */
const UNFIT = {
  reason: 'codex cannot be kept from your private files on Windows, where its sandbox does not stop reads',
  advice: 'Use another vendor, or run agy-dispatch and Codex inside WSL 2.',
};

export const codex: Vendor = {
  name: 'codex',
  label: 'codex',
  family: 'codex',
  familyModels: /gpt|codex|openai/i,
  unfit: CAN_CONFINE_SHELL ? undefined : UNFIT,
  installAdvice: "Install OpenAI's Codex CLI",
  // On Linux, an older build fails to start its sandbox when several files are denied.
  minimumVersion: '0.162.0',
  testedVersion: '0.177.3',
  maxPromptBytes: 800_000,
  // It reads by running commands, inside its own sandbox.
  tools: { review: ['command_execution'], edit: ['command_execution', 'file_change'] },
  contentTools: [],
  ownFolders: ['.codex', '.agents'],
  confinesWrites: true,
  needsFileMap: false,
  withoutDenied: async (files, cwd) => (await import('./settings.ts')).withoutDenied(files, cwd),
  // A command that the sandbox blocks is left out of Codex's stream, and only this log shows that there was one.
  env: { RUST_LOG: 'error,codex_sandboxing=warn' },
  patterns,
  conversations: hostConversations('codex', async (id) => (await import('./settings.ts')).attachArgs(id)),
  steering: { storingMs: 2000 },
  prepare: async (request) => (await import('./invocation.ts')).prepare(request),
  trySandbox: async (...run) => (await import('./sandbox.ts')).trySandbox(...run),
  loadReader: async () => (await import('./reader.ts')).codexReader,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
