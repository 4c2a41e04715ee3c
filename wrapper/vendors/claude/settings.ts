import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { writePrivate } from '../../../base/state/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { refuseLacking } from '../lacking.ts';
import { readSettings, refuseNotKept } from '../settings/files.ts';
import { locateProject } from '../settings/project.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { denialsOf } from './denials.ts';
import { invoke } from './invocation.ts';
import { decidesRoute, routeOf } from './route.ts';

const PROJECT_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

/** `--restricted` ignores every settings file but the one that we name, so that one holds what must survive. */
export async function invokeWithSettings(request: AttemptRequest): Promise<Invocation | Halt> {
  try {
    const settings = await gather(request);
    const { env, permissions, ...rest } = settings;
    const halt = refuseLacking((name) => !(name in env) && decidesRoute(name, { ...process.env, ...env }));
    if (halt) return halt;
    if (Object.keys({ ...env, ...rest }).length + permissions.deny.length === 0) return invoke(request);
    return invoke(request, writePrivate(join(request.scratch(), 'settings.json'), JSON.stringify(settings)));
  } catch (error) {
    return refuseNotKept(error);
  }
}

async function gather({ cwd }: AttemptRequest) {
  const home = resolve(cwd, process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
  const file = join(home, 'settings.json');
  const user = await readSettings(file, JSON.parse);
  const project = await locateProject(cwd);
  const deny = denialsOf(user, { ...project, base: home });
  for (const { folder, base } of project.sources) {
    for (const name of PROJECT_FILES) {
      const settings = await readSettings(join(folder, name), JSON.parse);
      deny.push(...denialsOf(settings, { ...project, base, starts: [base] }));
    }
  }
  return { ...routeOf(user, file), permissions: { deny: [...new Set(deny)] } };
}
