import { expect } from 'vitest';

export async function doctor(world, args = [], options = {}) {
  const { code, json, stdout } = await world.run(['doctor', '--json', ...args], options);
  expect([json.exit_code, json.ok]).toEqual([code, code === 0]);
  expect(world.calls()).toEqual([]);
  return { code, stdout, ...Object.fromEntries(json.findings.map((finding) => [finding.check, finding])) };
}
