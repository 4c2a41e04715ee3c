import { configFile, ownVariable } from '../../../base/config/environment.ts';
import type { Config } from '../../../base/config/schema.ts';
import { reportSandbox } from '../../setup/sandbox.ts';
import { type Judgement, note, ok, problem } from '../finding.ts';

/** A call works with no sandbox, so this check gives notes and never problems. */
export async function checkSandbox(): Promise<Judgement[]> {
  const { message, left_open, advice } = await reportSandbox();
  return [advice ? note(message, advice) : ok(message), ...left_open.map((sentence) => note(sentence))];
}

/** An opt-out is the user's right, and is a problem only where `strict` refuses it. */
export function checkOptOuts({ vendors, delegate, strict }: Config): Judgement[] {
  const variable = ownVariable('AGY_CONFINE');
  const optOuts = [
    variable
      ? /^(0|false|no|off)$/i.test(variable) &&
        'agy runs without a sandbox, because AGY_DISPATCH_AGY_CONFINE is off.'
      : vendors?.agy?.confine === false &&
        `agy runs without a sandbox, because of vendors.agy.confine in ${configFile()}.`,
    delegate?.confine === false &&
      `Commands run with your full rights, because of delegate.confine in ${configFile()}.`,
  ].filter((sentence) => typeof sentence === 'string');
  return optOuts.map((sentence) =>
    strict
      ? problem(`${sentence} --strict refuses that.`, 'Take that opt-out away, or drop --strict.')
      : note(sentence),
  );
}
