import { createRequire } from 'node:module';
import { NODE } from './machine.js';

/** Writes `name`, `name.cmd` and `name.ps1` for `target`, with the code of the npm that came with Windows's Node. */
export const writeShims = (target, name) =>
  createRequire(NODE)('./node_modules/npm/node_modules/cmd-shim')(target, name);
