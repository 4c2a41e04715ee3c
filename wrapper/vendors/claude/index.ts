import patterns from '../../../classifier/patterns/claude.yaml';
import { hostConversations } from '../conversations.ts';
import type { Vendor } from '../vendor.ts';
import { EDIT_TOOLS, READ_TOOLS, RESEARCH_TOOLS } from './tools.ts';

export const claude: Vendor = {
  name: 'claude',
  label: 'claude',
  family: 'claude',
  familyModels: /claude|anthropic/i,
  installAdvice: 'Install Claude Code',
  // In 2.1.250, a search could show denied files. Bisecting the releases with test/hosts found this floor.
  minimumVersion: '2.1.251',
  testedVersion: '2.1.358',
  maxPromptBytes: 800_000,
  // Claude Code ignores an effort that it does not know, and answers with its default.
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  tools: { review: READ_TOOLS, research: RESEARCH_TOOLS, edit: EDIT_TOOLS },
  contentTools: ['Read'],
  ownFolders: ['.claude'],
  confinesWrites: true,
  needsFileMap: false,
  withoutDenied: async (files, cwd) => (await import('./invocation.ts')).withoutDenied(files, cwd),
  // By default, Claude Code retries even a bad key for three minutes.
  get env() {
    return { DISABLE_AUTOUPDATER: '1', CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES || '2' };
  },
  patterns,
  conversations: hostConversations('claude', (id) => ['--resume', id]),
  steering: {
    line: (text, uuid) =>
      `${JSON.stringify({ type: 'user', uuid, message: { role: 'user', content: text } })}\n`,
  },
  prepare: async (request) => (await import('./invocation.ts')).prepare(request),
  loadReader: async () => new (await import('./reader.ts')).ClaudeReader(),
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
