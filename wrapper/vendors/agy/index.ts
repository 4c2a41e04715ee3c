import patterns from '../../../classifier/patterns/agy.yaml';
import type { Vendor } from '../vendor.ts';
import { agentName, CUSTOMIZATION_FOLDERS, checkAgent, findWorkspaceHazard } from './agents.ts';
import { invoke } from './invocation.ts';
import { readEvent, readStderr } from './reader.ts';
import { boundaryOf } from './rules.ts';
import { findSignIn, ROUTES, readSavedSettings, withoutDenied } from './settings.ts';
import { ALLOWED_TOOLS, CONTENT_TOOLS } from './tools.ts';

export const agy: Vendor = {
  name: 'agy',
  label: 'antigravity',
  family: 'google',
  familyModels: /gemini|google/i,
  installAdvice: "Install Google's Antigravity CLI",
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
  async prepare(request) {
    const { profile, cwd, readFolders = [], trustWorkspace, view } = request;
    const signIn = findSignIn(request.config, request.version);
    if (signIn.halt) return signIn.halt;
    if (profile === 'permissive') return invoke(request, signIn);
    if (!view) throw new Error('a confined run needs a view');
    const hazard = trustWorkspace ? undefined : await findWorkspaceHazard(cwd, ...readFolders);
    if (hazard) return { cause: 'untrusted-workspace', detail: hazard };
    // This also makes ~/.gemini, which a sandbox can show only if it exists.
    const boundary = checkAgent(profile) ?? (await boundaryOf(request, view, signIn.route));
    return 'cause' in boundary ? boundary : invoke(request, signIn, boundary);
  },
  createReader: () => ({ event: readEvent, stderr: readStderr }),
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
