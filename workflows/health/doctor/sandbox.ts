import { configFile } from '../../../base/config/environment.ts';
import type { Config } from '../../../base/config/schema.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { findOptOut } from '../../../wrapper/vendors/outer-sandbox.ts';
import { reportSandbox } from '../../setup/sandbox.ts';
import { type Judgement, note, ok, problem } from '../finding.ts';

/** A call works with no sandbox, so this check gives notes and never problems. */
export async function checkSandbox(): Promise<Judgement[]> {
  const { message, left_open, advice } = await reportSandbox();
  return [advice ? note(message, advice) : ok(message), ...left_open.map((sentence) => note(sentence))];
}

/** An opt-out is the user's right, and is a problem only where `strict` refuses it. */
export function checkOptOuts(config: Config): Judgement[] {
  const forAgy = findOptOut({ vendor: agy, config });
  const optOuts = [
    forAgy && `agy runs without a sandbox, because ${forAgy}.`,
    config.delegate?.confine === false &&
      `Commands run with your full rights, because delegate.confine is false in ${configFile()}.`,
  ].filter((sentence) => typeof sentence === 'string');
  return optOuts.map((sentence) =>
    config.strict
      ? problem(`${sentence} --strict refuses that.`, 'Take that opt-out away, or drop --strict.')
      : note(sentence),
  );
}
