import { stripVTControlCharacters } from 'node:util';
import { onWarning } from '../../base/warnings.ts';
import { runDemo } from '../../workflows/demo/demo.ts';
import type { Moment, Scene } from '../../workflows/demo/stage.ts';
import { callScreen } from '../cli/call-screen.ts';
import { defineCommand } from '../cli/command.ts';
import { fields, isPersonLooking, log, paint, paragraph, print, wrap } from '../cli/output.ts';
import { dim, nextSteps } from '../cli/screen.ts';
import { interruptible } from '../cli/signals.ts';
import { showDelegation, showLanding } from '../render/delegation-screen.ts';
import { showReview } from '../render/review-screen.ts';

const OPENING =
  'A scripted stand-in plays agy here, so no model is called. Everything else is the real program, and it works in a scratch folder that is removed afterwards.';

export const command = defineCommand({
  summary: 'See it work, with no agy and no account',
  example: 'demo',
  json: false,
  async run() {
    // The demo clears the variables that this depends on.
    const isPerson = isPersonLooking();
    await print(paragraph(OPENING));
    // The demo's only command is its own, so its lack of a sandbox is no news to the user.
    onWarning(({ code, message }) => code !== 'unconfined' && log(`warning: ${message}`));
    const screens: string[] = [];
    const tell = (moment: Moment) => isPerson && screens.push(withoutCommands(screenOf(moment)));
    let number = 0;
    function show({ title, facts }: Scene) {
      const body = screens.length > 0 ? ['', screens.splice(0).join('\n\n')] : fields(facts, '   ');
      return print(['', paint('bold', paragraph(title, `${++number}. `)), ...body].join('\n'));
    }
    const { exit_code } = await interruptible(async (signal) => {
      await runDemo(show, tell, signal);
      return { exit_code: 0 };
    });
    if (isPerson && exit_code === 0)
      await print(nextSteps([['setup', 'use it with the real agy']]).join('\n'));
    return exit_code;
  },
});

function screenOf(moment: Moment): string[] {
  if ('said' in moment) return wrap(moment.said, 0).map((line) => dim(line));
  if ('review' in moment) return showReview(moment.review, {});
  if ('delegation' in moment) return showDelegation(moment.delegation);
  // A landing's screen ends with the age of this process, which here is that of the whole demo.
  if ('landing' in moment) return showLanding(moment.landing).slice(0, -2);
  const { answer, report } = moment.call;
  return [...(answer === null ? [] : [answer.trim(), '']), ...callScreen(moment.call, report.advice)];
}

/** A screen's next commands would not work, because the scratch folder is gone by then. */
const withoutCommands = (lines: string[]): string =>
  lines
    .join('\n')
    .split('\n\n')
    .filter((block) => !/^ {2}(?:agy-dispatch|#) /.test(stripVTControlCharacters(block)))
    .join('\n\n');
