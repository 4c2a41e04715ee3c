import { steadyNow } from '../../base/time.ts';
import { holdsKey, lineOf } from './files.ts';
import { rankFiles } from './rank.ts';

interface MapRequest {
  cwd: string;
  /** The real paths of the visible files. */
  files: string[];
  question: string;
  maxBytes: number;
  scratch(): string;
}

export interface WorkspaceMap {
  text: string;
  /** The folder that holds the full listing, when `text` could not name every file. The vendor must be allowed to read it. */
  listing?: string;
}

/** With this many files or fewer, the model can take in every name, so ranking reads less and stays quick. */
const FEW_FILES = 250;
const GLANCE = { files: 100, chars: 2 << 20 };
const SEARCH = { files: 8000, chars: 64 << 20 };
const READING_MS = 850;

/** Names the workspace's files within `maxBytes`, with the best matches for the question first. No content is given. */
export async function mapWorkspace(request: MapRequest): Promise<WorkspaceMap> {
  const { cwd, question, maxBytes, scratch } = request;
  const paths = request.files
    .filter((path) => path.startsWith(`${cwd}/`))
    .map((path) => path.slice(cwd.length + 1))
    .filter((name) => !holdsKey(name));
  if (paths.length === 0) return { text: '' };
  const budget = { ...(paths.length > FEW_FILES ? SEARCH : GLANCE), deadline: steadyNow() + READING_MS };
  const files = rankFiles(cwd, paths, question, budget);
  if (paths.reduce((chars, path) => chars + path.length, 0) < maxBytes) {
    const lines = files.map(({ path }) => lineOf(path));
    const text = `Its files, relative to that root, with the best matches for the request first:\n${lines.join('')}`;
    if (Buffer.byteLength(text) <= maxBytes) return { text };
  }
  const { abridge } = await import('./abridge.ts');
  return abridge(files, maxBytes, scratch);
}
