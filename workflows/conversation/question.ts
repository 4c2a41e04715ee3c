import type { Config } from '../../base/config/schema.ts';
import { realPath } from '../../base/os/paths.ts';
import { randomHex } from '../../base/store/files.ts';
import type { AskedQuestion } from '../../wrapper/call/request.ts';
import { pathFrom } from '../../wrapper/call/resolve.ts';
import { repositoryAt } from '../here.ts';

interface Asking {
  prompt: string;
  cwd?: string;
  addDir?: string[];
}

/** Marks a request as a user's question, asked from the folder `from`. With `history: false`, no text is recorded. */
export function questionOf(
  { prompt, cwd, addDir }: Asking,
  { history }: Config,
  from: string,
): AskedQuestion {
  const asked_in = repositoryAt(from);
  return {
    id: `q-${randomHex()}`,
    repository: cwd === undefined ? asked_in : repositoryAt(realPath(pathFrom(from, cwd))),
    asked_in,
    folder: from,
    prompt: history === false ? undefined : prompt,
    namesWorkspace: cwd !== undefined,
    addDir: addDir?.map((folder) => realPath(pathFrom(from, folder))),
  };
}
