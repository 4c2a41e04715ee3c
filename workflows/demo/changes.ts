import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { git } from '../../base/git/git.ts';
import { join } from '../../base/os/path.ts';
import { delegate } from '../delegate/delegate.ts';
import { land } from '../delegate/land/land.ts';
import type { Landing } from '../delegate/land/result.ts';
import type { Delegation } from '../delegate/result.ts';
import type { Review } from '../review/result.ts';
import { review } from '../review/review.ts';
import type { Scene, Stage } from './stage.ts';
import type { ScriptedTurn } from './stand-in/script.ts';

const CODE = 'mean.mjs';
const TEST = 'mean.test.mjs';
const SUM = 'const sum = (list) => list.reduce((a, b) => a + b, 0);\n';
const FAULTY = `${SUM}export const mean = (list) => sum(list) / list.length;\n`;
const FIXED = `${SUM}export const mean = (list) => sum(list) / (list.length || 1);\n`;
const LENIENT_TEST = `import { equal } from 'node:assert';\nimport { mean } from './${CODE}';\nequal(mean([2, 4]), 3);\n`;
const STRICT_TEST = `${LENIENT_TEST}equal(mean([]), 0);\n`;
const FINDING = {
  file: CODE,
  line: 2,
  severity: 'must-fix',
  summary: 'The mean of an empty list is NaN.',
  trigger: 'mean([])',
  context_known: true,
};

export async function blockedReview(stage: Stage): Promise<Scene> {
  const cwd = await makeRepository(stage, 'reviewed', { [CODE]: SUM });
  function reviewOf(code: string, findings: (typeof FINDING)[], isNextRound: boolean): Promise<Review> {
    writeFileSync(join(cwd, CODE), code);
    stage.script({ turns: [{ findings }] });
    return review({ cwd, legs: ['agy', 'agy:claude-stand-in'], continue: isNextRound }, stage.context);
  }
  const first = await reviewOf(FAULTY, [FINDING], false);
  stage.tell({ review: first });
  stage.tell({ said: 'You fix it, and run `review --continue`.' });
  const second = await reviewOf(FIXED, [], true);
  stage.tell({ review: second });
  return {
    title: 'Two reviewers block a change, and pass it once it is fixed',
    facts: {
      review: verdict(first),
      finding: first.findings
        .map(({ severity, file, line, summary }) => `${severity} at ${file}:${line}: ${summary}`)
        .join(' '),
      'after the fix': verdict(second),
      'now gone': second.gone.map(({ summary }) => summary).join(' '),
    },
  };
}

export async function doubtedDelegation(stage: Stage): Promise<Scene> {
  const cwd = await makeRepository(stage, 'delegated', { [CODE]: FAULTY, [TEST]: STRICT_TEST });
  // The demo runs only code of its own, so it needs no sandbox.
  const request = { cwd, prompt: 'Make the failing test pass.', verify: [`node ${TEST}`], confine: false };
  stage.script({ turns: [workerTurn('The test passes now.', { [TEST]: LENIENT_TEST })] });
  const first = await delegate(request, stage.context);
  stage.tell({ delegation: first });
  const id = first.delegation_id;
  const refused = await land(id, {}, stage.context);
  stage.tell({ said: 'You run `delegate land`.' });
  stage.tell({ landing: refused });

  const feedback = 'Put the test back, and fix the code.';
  stage.script({ turns: [workerTurn('An empty list gives 0.', { [CODE]: FIXED, [TEST]: STRICT_TEST })] });
  const second = await delegate({ resume: id, prompt: feedback }, stage.context);
  stage.tell({ said: `You run \`delegate continue "${feedback}"\`.` });
  stage.tell({ delegation: second });
  const landed = await land(id, {}, stage.context);
  stage.tell({ said: 'You run `delegate land` again.' });
  stage.tell({ landing: landed });
  return {
    title: 'A worker weakens a test, so its change lands only after it is revised',
    facts: {
      request: request.prompt,
      'worker said': first.worker_report?.summary,
      outcome: outcome(first),
      landing: landing(refused),
      feedback,
      'new outcome': outcome(second),
      'new landing': landing(landed),
      [CODE]: readFileSync(join(cwd, CODE), 'utf8').trimEnd().split('\n').at(-1),
    },
  };
}

async function makeRepository({ root }: Stage, name: string, files: Record<string, string>): Promise<string> {
  const cwd = join(root, name);
  mkdirSync(cwd);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, file), content);
  await git(['init', '--template=', '--initial-branch=main'], { cwd });
  await git(['add', '--all'], { cwd });
  await git(['-c', 'user.name=Demo', '-c', 'user.email=demo@example.invalid', 'commit', '-m', 'Start'], {
    cwd,
  });
  return cwd;
}

/** The worker writes these files, and reports them truthfully. */
function workerTurn(summary: string, files: Record<string, string>): ScriptedTurn {
  return {
    steps: Object.entries(files).map(([write, content]) => ({ write, content })),
    structured: {
      status: 'completed',
      summary,
      files_changed: Object.keys(files).map((path) => ({ path, change: 'modified' })),
      commands_run: [],
      tests_run: [],
      risks: [],
      open_questions: [],
      confidence: 1,
      requires_human: false,
    },
  };
}

const verdict = ({ verdict, exit_code, reason }: Review) => `${verdict} (exit ${exit_code}): ${reason}`;
const landing = ({ outcome, exit_code, reason }: Landing) => `${outcome} (exit ${exit_code}): ${reason}`;

function outcome({ outcome, doubts = [] }: Delegation): string {
  const listed = doubts.map(({ kind, paths }) => `a doubt (${kind}: ${paths.join(', ')})`);
  return `${outcome}, with ${listed.join(' and ') || 'no doubt'}`;
}
