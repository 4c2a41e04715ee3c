import { dirname } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { launcherPath } from '../../workflows/setup/launcher.ts';
import { type Change, planSetup, planUndo } from '../../workflows/setup/plan.ts';
import { stateHome } from '../../wrapper/environment.ts';
import { defineCommand, json } from '../cli/command.ts';
import { paragraph, print, printResult } from '../cli/output.ts';

export const command = defineCommand({
  summary: "Install agy's agents, a launcher and Codex's rule",
  example: 'setup --dry-run',
  options: {
    undo: { type: 'boolean', describe: 'Remove them, and the daily drift check' },
    'dry-run': { type: 'boolean', describe: 'Only say what would change' },
    yes: { type: 'boolean', describe: 'Do not ask first (it asks only on a terminal)' },
    json,
  },
  async run({ undo = false, 'dry-run': dryRun = false, yes, json }) {
    const changes = undo ? await planUndo() : planSetup();
    const pending = changes.filter(({ perform }) => perform);
    if (!json && changes.length > 0) await print(changes.map(describe).join('\n'));

    const applied = !dryRun && (pending.length === 0 || yes || json || (await confirm()));
    if (applied) for (const change of pending) await change.perform?.();
    await printResult({ exit_code: 0, applied, changes }, json, () => {
      if (!applied) return ['Nothing was changed.'];
      return [pending.length === 0 ? 'There was nothing to change.' : 'Done.', ...nextSteps(undo)].map(
        (line) => paragraph(line),
      );
    });
    return 0;
  },
});

function describe({ action, what, path, why }: Change): string {
  return paragraph([what, path, why && `(${why})`].filter(Boolean).join(' '), action.padEnd(8));
}

async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('no')));
  const answer = await Promise.race([terminal.question('Go ahead? [Y/n] ').catch(() => 'no'), closed]);
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}

function nextSteps(undo: boolean): string[] {
  if (undo) return [`Learned rules and logs are kept in ${stateHome()}.`];
  const folder = dirname(launcherPath());
  const onPath = process.env.PATH?.split(':').includes(folder);
  return [
    ...(onPath ? [] : [`Add ${folder} to your PATH.`]),
    'Next: `agy-dispatch doctor` checks that calls can work.',
  ];
}
