import { writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { sendablePath } from '../../base/config/bounds.ts';
import type { Config } from '../../base/config/schema.ts';
import type { FileCopy } from '../../base/options.ts';
import { hasSecretName } from '../../base/secrets/file-names.ts';
import { rememberWorkspaceSecrets } from '../../base/secrets/workspace.ts';
import type { CallRequest } from '../../wrapper/call/request.ts';
import { bytesOf, extensionOf } from './files/content.ts';
import { copyFiles } from './files/copy.ts';
import { addedFolders } from './files/places.ts';
import type { CallTask } from './options.ts';

/** Puts a copy of each attached file in one private folder, and lists the folders that the vendor may read. */
export async function attach(
  task: CallTask,
  config: Config,
  scratch: () => string,
): Promise<Pick<CallRequest, 'attachments' | 'readFolders'>> {
  const readFolders = addedFolders(task, config);
  // A folder that may be read has secret files of its own.
  for (const folder of readFolders) rememberWorkspaceSecrets(folder);
  // The user may have added to never_send since a job took its copies.
  for (const { source } of task.copies ?? []) if (source) sendablePath(source, '--file', config);
  const copies = await copyFiles(task, config);
  if (copies.length === 0) return { readFolders };
  const folder = scratch();
  const attachments = copies.map((copy, index) => {
    const path = join(folder, nameOfCopy(copy, index));
    writeFileSync(path, bytesOf(copy), { mode: 0o600, flag: 'wx' });
    return { path, name: copy.name, mediaType: copy.mediaType };
  });
  return { attachments, readFolders: [folder, ...readFolders] };
}

/** AGENTS.md becomes 1-AGENTS.txt. No vendor loads rules or code from such a name, and no two are alike. */
function nameOfCopy(copy: FileCopy, index: number): string {
  const stem = parse(copy.name).name.replace(/\W+/g, '-').slice(0, 60);
  const name = `${index + 1}-${stem}.${extensionOf(copy)}`;
  // As a .txt file, secret-rotation.log would pass for a secret file, and no search would look in it.
  return hasSecretName(name) ? `${index + 1}.${extensionOf(copy)}` : name;
}
