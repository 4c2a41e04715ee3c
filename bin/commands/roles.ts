import { clip, printable } from '../../base/text.ts';
import { listRoles } from '../../workflows/call/roles.ts';
import { withConfig } from '../../workflows/context.ts';
import { defineCommand } from '../cli/command.ts';
import { clipToTerminal, table } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'List the roles (saved instructions) that --role takes',
  example: 'roles',
  options: { cwd: { type: 'path', value: 'DIR', describe: 'The repository (default: the current folder)' } },
  run: async ({ cwd }, caller) => listRoles(cwd, (await withConfig(caller)).config),
  render: (roles) =>
    clipToTerminal(
      table(
        roles.map(({ name, source, vendor, model, effort, brief }) =>
          [name, source, [vendor, model, effort].filter(Boolean).join(' ') || '-', clip(brief ?? '', 60)].map(
            printable,
          ),
        ),
      ),
    ),
});
