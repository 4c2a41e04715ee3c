import patterns from '../../../classifier/patterns/gemini.yaml';
import { agy } from '../agy/index.ts';
import { hostConversations } from '../conversations.ts';
import type { Vendor } from '../vendor.ts';
import { EDIT_TOOLS, READ_TOOLS } from './tools.ts';

export const gemini: Vendor = {
  name: 'gemini',
  label: 'gemini',
  family: agy.family,
  familyModels: agy.familyModels,
  // Many machines still have a Gemini CLI whose account can no longer sign in.
  optIn: true,
  installAdvice: "Install Google's Gemini CLI",
  // This is the oldest version in which our settings were seen to isolate a run.
  minimumVersion: '0.72.0',
  maxPromptBytes: 800_000,
  efforts: [],
  tools: { review: READ_TOOLS, edit: EDIT_TOOLS },
  contentTools: ['read_file'],
  ownFolders: ['.gemini', '.agents'],
  confinesWrites: true,
  needsFileMap: true,
  namesMaterial: true,
  // Otherwise it starts a second copy of itself, which doubles the time that a start takes.
  env: { GEMINI_CLI_NO_RELAUNCH: 'true' },
  probeHomeVariable: 'GEMINI_CLI_HOME',
  patterns,
  conversations: hostConversations('gemini', async (id) => [
    '--session-file',
    (await import('./home.ts')).transcriptOf(id),
  ]),
  steering: { storingMs: 2000 },
  prepare: async (request) => (await import('./invocation.ts')).prepare(request),
  withoutDenied: async (files, cwd) => (await import('./settings.ts')).withoutDenied(files, cwd),
  loadReader: async () => new (await import('./reader.ts')).GeminiReader(),
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
