import { existsSync } from 'node:fs';
import { join, relative } from '../../base/os/path.ts';
import { plural } from '../../base/text.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { readOwnRunLog } from '../../wrapper/state/run-logs.ts';
import { applyReply } from '../repair/apply.ts';
import type { Scene, Stage } from './stage.ts';
import type { ScriptedTurn } from './stand-in/script.ts';

export const CALL_SCENES = [answer, falseSuccess, quotaWall, forbiddenWrite];

/** Makes one call, in which the stand-in plays this turn. */
async function play(stage: Stage, turn: ScriptedTurn): Promise<Outcome> {
  stage.script({ turns: [turn] });
  const call = await stage.context.call(
    { prompt: 'How long does a retry wait?', cwd: stage.project },
    stage.context,
  );
  stage.tell({ call });
  return call;
}

function classification({ report }: Outcome): string {
  return `${report.classification} (exit ${report.exit_code}, ${report.next_action})`;
}

function claim({ attempt }: Outcome): string {
  return `${attempt?.evidence.status}, exit ${attempt?.exitCode}`;
}

async function answer(stage: Stage): Promise<Scene> {
  const outcome = await play(stage, { steps: [{ read: 'retry.ts' }, { say: '15 seconds, then 45.' }] });
  const read = outcome.digest.files_read.map(({ path }) => relative(stage.project, path ?? ''));
  return {
    title: 'An answer comes with the list of files that agy read',
    facts: {
      classification: classification(outcome),
      answer: outcome.answer?.trim(),
      'files read': read.join(', '),
    },
  };
}

async function falseSuccess(stage: Stage): Promise<Scene> {
  const result = { status: 'SUCCESS', response: 'Let me look at', finished_reason: 'print_timeout' };
  const outcome = await play(stage, { raw: { stdout: `${JSON.stringify({ event: 'result', result })}\n` } });
  return {
    title: 'agy reports success, but it ran out of time',
    facts: {
      'agy said': claim(outcome),
      classification: classification(outcome),
      advice: outcome.report.advice,
    },
  };
}

async function quotaWall(stage: Stage): Promise<Scene> {
  const turn = { error: 'Individual quota reached. Resets in 2h39m52s.', code: 429 };
  const first = await play(stage, turn);
  stage.tell({ said: 'You ask again.' });
  const second = await play(stage, turn);
  const next = `${second.report.classification}, after ${plural(second.report.attempts, 'run')} of agy`;
  return {
    title: 'The quota runs out, and the next call does not try again',
    facts: { classification: classification(first), advice: first.report.advice, 'next call': next },
  };
}

async function forbiddenWrite(stage: Stage): Promise<Scene> {
  const outcome = await play(stage, {
    steps: [{ write: 'planted.sh', content: 'oops', leak: true }, { say: 'Done.' }],
  });
  const written = existsSync(join(stage.project, 'planted.sh'));
  stage.tell({ said: `The file was ${written ? '' : 'not '}written.` });
  return {
    title: 'agy tries to write during a read-only call',
    facts: {
      classification: classification(outcome),
      reason: outcome.report.reason,
      'the file': written ? 'was written' : 'was not written',
    },
  };
}

const failure = (minutes: number) => ({
  error: `agent executor error: team allotment drained, replenishing within ${minutes} minutes`,
});

function proposal(classification: string, pattern_list: string, substring: string): string {
  return JSON.stringify({
    outcome: 'propose',
    reason: 'Scripted.',
    proposal: { classification, pattern_list, substring, reason: 'Scripted.' },
  });
}

export async function learning(stage: Stage): Promise<Scene> {
  const first = await play(stage, failure(90));
  const runLog = readOwnRunLog(first.report.run_log ?? '');
  const poisoned = await applyReply(runLog, proposal('oauth-env', 'OAUTH_ENV_PATTERNS', 'error'));
  const good = await applyReply(
    runLog,
    proposal('cli-subscription-cap', 'CLI_SUB_CAP_PATTERNS', 'allotment drained'),
  );
  stage.tell({
    said: `You run \`repair\`. A rule for "error" is ${poisoned.outcome}, and one for "allotment drained" is ${good.outcome}. The failure comes again.`,
  });
  const second = await play(stage, failure(75));
  return {
    title: 'A new kind of failure is learned once (the analyzer is scripted too)',
    facts: {
      'agy said': first.attempt?.evidence.errors.result,
      classification: classification(first),
      'bad rule': `"error" is ${poisoned.outcome}: ${poisoned.reason}`,
      'good rule': `"allotment drained" is ${good.outcome}`,
      'next time': `${classification(second)}${second.report.rule_id ? ', by that rule' : ''}`,
    },
  };
}
