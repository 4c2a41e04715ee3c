import { refuseWideWorkspace } from '../../base/boundary/view.ts';

export function checkWideWorkspace(_given: unknown, folders: string[], _config: unknown): boolean {
  for (const folder of folders) refuseWideWorkspace(folder);
  return false;
}
