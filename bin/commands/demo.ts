import { onWarning } from '../../base/warnings.ts';
import { runDemo } from '../../workflows/demo/demo.ts';
import type { Scene } from '../../workflows/demo/stage.ts';
import { defineCommand } from '../cli/command.ts';
import { fields, log, paint, paragraph, print } from '../cli/output.ts';
import { interruptible } from '../cli/signals.ts';

export const command = defineCommand({
  summary: 'See it work, with no agy and no account',
  example: 'demo',
  json: false,
  async run() {
    await print(
      paragraph(
        'A scripted stand-in plays agy here, so no model is called. Everything else is the real program, and it works in a scratch folder that is removed afterwards.',
      ),
    );
    // The demo's only command is its own, so its lack of a sandbox is no news to the user.
    onWarning(({ code, message }) => code !== 'unconfined' && log(`warning: ${message}`));
    let number = 0;
    const show = ({ title, facts }: Scene) =>
      print(['', paint('bold', paragraph(title, `${++number}. `)), ...fields(facts, '   ')].join('\n'));
    const { exit_code } = await interruptible(async (signal) => {
      await runDemo(show, signal);
      return { exit_code: 0 };
    });
    return exit_code;
  },
});
