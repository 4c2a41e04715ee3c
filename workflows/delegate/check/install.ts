import { existsSync } from 'node:fs';
import { join } from '../../../base/os/path.ts';

/** The first of these files that a project has says how its dependencies are usually installed. */
const INSTALLS = [
  ['package-lock.json', 'npm ci'],
  ['pnpm-lock.yaml', 'pnpm install'],
  ['yarn.lock', 'yarn install'],
  ['bun.lock', 'bun install'],
  ['package.json', 'npm install --no-package-lock'],
  ['uv.lock', 'uv sync'],
] as const;

/** The advice for a command that cannot start in a clone, though it may well work in the user's own folder. */
export function adviseInstall(project: string, setup: string | undefined): string {
  if (setup !== undefined) return 'Correct the command, or have --setup install what it needs.';
  const install = INSTALLS.find(([file]) => existsSync(join(project, file)))?.[1];
  const flag = install ? `\`--setup "${install}"\`` : '--setup';
  return `The command runs in a fresh clone, which has none of your installed dependencies. Install them with ${flag}, or correct it.`;
}
