import { join } from 'node:path';
import { shellWords } from '../../support/world.js';

/** The usual stand-in calls no model server, so a script that does plays agy. */
export default function scene(world) {
  const program = join(import.meta.dirname, '../../support/calling-agy.js');
  const behaviour = world.write(join(world.bin, 'behaviour.json'), '{}');
  world.write(join(world.bin, 'agy'), `#!/bin/sh\nexec node ${shellWords([program, behaviour])} "$@"\n`);
}
