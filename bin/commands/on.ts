import { switchOn } from '../../wrapper/state/switch.ts';
import { defineCommand, json } from '../cli/command.ts';
import { printResult } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'Allow calls again',
  example: 'on',
  options: { json },
  async run({ json }) {
    switchOn();
    await printResult({ on: true }, json, () => ['Calls are allowed.']);
    return 0;
  },
});
