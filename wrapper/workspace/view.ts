import { type View, viewOf } from '../../base/boundary/view.ts';
import type { Call } from '../vendors/vendor.ts';

export function viewOfCall({
  cwd,
  ownCwd,
  readFolders,
  config,
  profile,
  trustWorkspace,
}: Call): Promise<View> {
  return viewOf({ cwd, ownCwd, readFolders, trustWorkspace, writes: profile === 'edit' }, config);
}
