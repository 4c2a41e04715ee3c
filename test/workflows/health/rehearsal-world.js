import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { doctorSchema } from '../../../workflows/health/finding.ts';
import { createWorld, shellWords } from '../../support/world.js';

export const CALLING_AGY = join(import.meta.dirname, '../../support/calling-agy.js');

/** A world whose agy calls the model server. */
export function createCallingWorld(behaviour, onFinished) {
  const world = createWorld({}, onFinished);
  const file = join(world.bin, 'behaviour.json');
  // Any other probe fails before Node has to start.
  const start = `case $1 in --version|--input-format) exec node ${shellWords([CALLING_AGY, file])} "$@";; esac; exit 2`;
  const program = (path, line) => chmodSync(world.write(path, `#!/bin/sh\n${line}\n`), 0o755);
  function behave(next) {
    writeFileSync(file, JSON.stringify(next));
    // A changed program is asked for its version again.
    program(join(world.bin, 'agy'), start);
  }
  behave(behaviour);
  return Object.assign(world, {
    behave,
    program,
    line: start,
    seen: () => JSON.parse(readFileSync(`${file}.seen`)),
  });
}

export async function rehearse(world, flags = ['--vendor', 'agy'], env = {}) {
  const { code, json } = await world.run(['doctor', '--rehearse', '--json', ...flags], { env });
  expect(doctorSchema.parse(json)).toMatchObject({ exit_code: code, ok: code === 0 });
  const rows = json.findings.map(({ check, status, message }) => [check, `${status}: ${message}`]);
  return {
    code,
    ...Object.fromEntries(rows.map(([check, row]) => [check.replace('rehearsal-agy-', ''), row])),
  };
}

export const CONFINED = /^ok: agy 1\.5\.19 is confined/;
export const outcome = (code, edit, readOnly = edit) => ({
  code,
  edit: expect.stringMatching(edit),
  review: expect.stringMatching(readOnly),
  research: expect.stringMatching(readOnly),
});
