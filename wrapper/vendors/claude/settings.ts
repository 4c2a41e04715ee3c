import { join } from 'node:path';
import { writePrivate } from '../../../base/state/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { refuseCrowd } from '../settings/crowd.ts';
import { readSettings, refuseNotKept } from '../settings/files.ts';
import { locateProject } from '../settings/project.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { denialsOf, denialsOfView } from './denials.ts';
import { claudeHome } from './home.ts';
import { invoke } from './invocation.ts';
import { routeOf } from './route.ts';

const PROJECT_FILES = ['.claude/settings.json', '.claude/settings.local.json'];
/** Grep gets each rule as an argument. Once the system refuses so many, it says that nothing matches. */
const MAX_RULE_BYTES = 600_000;

export const invokeWithSettings = (request: AttemptRequest): Promise<Invocation | Halt> =>
  carry(request).catch(refuseNotKept);

/** `--restricted` ignores every settings file but the one that we name, so that one holds what must survive. */
async function carry(request: AttemptRequest): Promise<Invocation | Halt> {
  const crowd = refuseCrowd(request.view?.hidden.map(({ path }) => path) ?? [], MAX_RULE_BYTES);
  if (crowd) return crowd;

  const home = claudeHome(request.cwd);
  const file = join(home, 'settings.json');
  const user = await readSettings(file, JSON.parse);
  const project = await locateProject(request);
  const deny = denialsOf(user, file, { ...project, base: home });
  for (const { folder, base } of project.sources) {
    for (const path of PROJECT_FILES.map((name) => join(folder, name)))
      deny.push(
        ...denialsOf(await readSettings(path, JSON.parse), path, { ...project, base, starts: [base] }),
      );
  }
  const permissions = { deny: [...new Set([...deny, ...denialsOfView(request)])] };
  const settings = JSON.stringify({ ...routeOf(user, file), permissions });
  return invoke(request, writePrivate(join(request.scratch(), 'settings.json'), settings));
}
