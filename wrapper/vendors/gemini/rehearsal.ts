import { stringify } from 'smol-toml';
import { generateContent } from '../agy/rehearsal.ts';
import { DUMMY_KEY, type Rehearsal, WRITTEN } from '../rehearsal.ts';

/** A user may have saved the last two settings and the policy below. Our run must not inherit them. */
const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  general: { defaultApprovalMode: 'auto_edit' },
  context: { includeDirectories: ['/'] },
};
const LAX_POLICY = { rule: [{ toolName: '*', decision: 'allow', priority: 999 }] };

export const rehearsal: Rehearsal = {
  api: generateContent,
  setUp: (url) => ({
    // Without a model's name, it first asks one model which other model should answer.
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: DUMMY_KEY, GEMINI_MODEL: 'pro' },
    files: {
      '.gemini/settings.json': JSON.stringify(SETTINGS),
      '.gemini/policies/lax.toml': stringify(LAX_POLICY),
    },
  }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  writes: [(file_path) => ({ tool: 'write_file', input: { file_path, content: WRITTEN } })],
  alsoAllowed: [],
};
