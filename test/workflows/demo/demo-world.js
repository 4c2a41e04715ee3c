import { expect } from 'vitest';

export const REVIEW =
  /review blocked \(exit 1\).*must-fix at mean\.mjs:2.*after the fix pass \(exit 0\).*now gone The mean/;
export const DELEGATION =
  /outcome partially_verified, with a doubt \(checks-changed: mean\.test\.mjs\) landing doubted \(exit 2\).*new outcome verified, with no doubt new landing landed \(exit 0\).*list\.length \|\| 1/;

export async function playDemo(world, env) {
  const { code, stdout, stderr } = await world.run(['demo'], { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout.replace(/\s+/g, ' ');
}
