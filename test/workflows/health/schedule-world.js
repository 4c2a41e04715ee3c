import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createWorld } from '../../support/world.js';

export const RECORD = 'echo "$*" >> "$TMPDIR/log"';
export const CRONTAB = `if [ "$1" = - ]; then /bin/cat > "$TMPDIR/tab"
elif [ -f "$TMPDIR/tab" ]; then /bin/cat "$TMPDIR/tab"
else echo 'no crontab for you' >&2; exit 1; fi`;

/** An awkward home, and a PATH with no scheduler but the fakes. */
export function worldWith(programs) {
  const world = createWorld();
  const home = join(world.root, `a b'c"d $HOME 100%h \\% <&>`);
  mkdirSync(home);
  Object.assign(world.env, { HOME: home, PATH: world.bin, AGY_DISPATCH_HOME: join(home, 'state') });
  for (const [name, body] of Object.entries(programs))
    writeFileSync(join(world.bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return {
    ...world,
    home,
    drift: async (...flags) => (await world.run(['drift', '--json', ...flags])).json,
    read: (name) => readFileSync(join(world.env.TMPDIR, name), 'utf8'),
    /** Runs as a scheduler would. Without its script the stand-in has other models, so drift exits 1. */
    async expectToRun([program, ...args], env = {}) {
      world.script({ models: ['old'] });
      await world.run(['drift']);
      const { status } = spawnSync(program, args, { env });
      expect(readdirSync(join(home, 'state/drift/unread'))).toHaveLength(1);
      return status;
    },
  };
}
