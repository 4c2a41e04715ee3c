import { howToInstall } from '../../../base/os/advice.ts';
import patterns from '../../../classifier/patterns/agy.yaml';
import type { Vendor } from '../vendor.ts';
import { agentName, CUSTOMIZATION_FOLDERS } from './agents.ts';
import { prepare } from './invocation.ts';
import { AgyReader } from './reader.ts';
import { findSignIn, ROUTES, readSavedSettings, withoutDenied } from './settings.ts';
import { ALLOWED_TOOLS, CONTENT_TOOLS } from './tools.ts';

export const agy: Vendor = {
  name: 'agy',
  label: 'antigravity',
  family: 'google',
  familyModels: /gemini|google/i,
  installAdvice: `Install Google's Antigravity CLI${howToInstall('irm https://antigravity.google/cli/install.ps1 | iex')}`,
  minimumVersion: '1.1.18',
  // The longest prompt seen to arrive whole. agy cuts longer ones and still reports success.
  maxPromptBytes: 160_000,
  // Its help lists these. Nothing shows that it refuses another word rather than ignoring it.
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  tools: ALLOWED_TOOLS,
  contentTools: CONTENT_TOOLS,
  ownFolders: [...CUSTOMIZATION_FOLDERS, '.gemini'],
  confinesWrites: false,
  needsFileMap: true,
  withoutDenied,
  // Only `true` counts: `1` is ignored.
  env: { AGY_CLI_DISABLE_AUTO_UPDATE: 'true' },
  patterns,
  conversations: { agentName, attachArgs: (id) => ['--conversation', id] },
  modelsArgs: ['models'],
  signIn: { routes: ROUTES, find: findSignIn },
  savedModel: () => readSavedSettings().model,
  prepare,
  loadReader: async () => new AgyReader(),
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
