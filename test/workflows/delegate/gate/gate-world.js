import { gate } from '../../../../workflows/delegate/gate/gate.ts';
import { gateOptions } from '../../../../workflows/delegate/options.ts';
import { perform, requestOf } from '../delegate-world.js';

/** Runs the gate in this process, with no sandbox, and gives what `--json` would print. */
export function gateIn(world, ...words) {
  const request = { ...requestOf(gateOptions, words), confine: false, quiet: true };
  return perform(world, (context) => gate(request, context), 64);
}
