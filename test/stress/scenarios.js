// Each scenario gets a repository and a word of its own, and throws if a promise is broken.
// `risk` gives nothing for a command that was killed.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DOUBTFUL, FILES, SPARE } from './model.js';

const VERIFY = FILES.flatMap((file) => ['--verify', `grep -qx fixed ${file}`]);
const verdictOf = async ({ run }) => (await run(['review', 'check'])).json.verdict;

/** Repeats a command that was killed, as its user would. */
async function persist({ risk }, ...command) {
  for (;;) {
    const ran = await risk(...command);
    if (ran) return ran;
    // Git finishes a step that it has begun.
    await sleep(1000);
  }
}

function assertAnswer({ json }, word) {
  assert.equal(json.answer?.trim(), word, json.reason);
}

const findTask = async ({ cwd, run }) =>
  (await run(['delegate', 'list'])).json.find(({ repository }) => repository === cwd);

/** Starts a task, and continues it if it was killed, until it is verified. */
async function verifiedTask(project, command) {
  let [ran, task] = [];
  while (!task) {
    ran = await project.risk(command);
    task = await findTask(project);
    assert.ok(task || !ran, ran?.stdout);
  }
  const { json } = ran ?? (await persist(project, ['delegate', 'continue', task.delegation_id]));
  assert.equal(json.outcome, 'verified', json.reason);
  return task.delegation_id;
}

/** After each kill, every file is whole, as it was or as `wanted` has it, and nothing of Git's has moved. */
async function landAsEdits(project, id, wanted) {
  const { risk, git, head, read } = project;
  const gitState = () => [head(), git('ls-files', '--stage').stdout];
  const [state, status] = [gitState(), git('status', '--short').stdout];
  const before = Object.fromEntries(Object.keys(wanted).map((file) => [file, read(file)]));
  while (await findTask(project)) {
    const landing = await risk(['delegate', 'land', id]);
    for (const file in wanted) assert.ok([before[file], wanted[file]].includes(read(file)), read(file));
    assert.deepEqual(gitState(), state);
    if (landing) assert.equal(landing.json.outcome, 'landed', landing.json.reason);
    else await sleep(1000);
  }
  for (const file in wanted) assert.equal(read(file), wanted[file]);
  assert.equal(git('status', '--short').stdout, status);
  assert.equal(git('branch').stdout, '* main\n');
}

export const SCENARIOS = {
  async edits(project) {
    const { git, read, write } = project;
    for (const file of FILES) write(file, 'mine\n');
    git('add', FILES[0]);
    write('new.txt', 'untracked\n');
    const id = await verifiedTask(project, ['delegate', ...VERIFY, '--prompt', 'Add a line']);
    assert.deepEqual(FILES.map(read), ['mine\n', 'mine\n']);
    write(FILES[0], 'since\nmine\n');
    if (Math.random() < 0.5) write('new.txt', 'edited meanwhile\n');
    const merged = { [FILES[0]]: 'since\nmine\nfixed\n', [FILES[1]]: 'mine\nfixed\n' };
    await landAsEdits(project, id, { ...merged, 'new.txt': read('new.txt') });
  },

  async fix(project) {
    project.write('app.js', 'divide(0);\n');
    assert.equal((await persist(project, ['review'])).json.verdict, 'blocked');
    const id = await verifiedTask(project, ['fix', '--verify', 'grep -qF "divide(1)" app.js']);
    assert.notEqual(await verdictOf(project), 'pass');
    await landAsEdits(project, id, { 'app.js': 'divide(1);\n' });
    assert.equal(await verdictOf(project), 'pass');
  },

  async confirmation(project) {
    assertAnswer(await persist(project, ['ask', 'say:doubtful']), DOUBTFUL);
    const { json } = await persist(project, ['ask', '-c', 'say:refusing']);
    assert.deepEqual([json.classification, json.answer, json.attempts], ['vendor-error', null, 2]);
  },

  async extend(project, word) {
    const { cwd, risk, run, write } = project;
    // A job of its own state folder starts at once, however many others wait.
    const own = { AGY_DISPATCH_HOME: `${cwd}-state` };
    const started = performance.now();
    const { job_id } = (await run(['job', 'start', '--timeout', '8', '--prompt', `say:late-${word}`], own))
      .json;
    const ran = await Promise.all([1, 2, 3].map(() => risk(['job', 'extend', job_id, '100'], own)));
    const last = await run(['job', 'extend', job_id, '100'], own);
    const isInTime = performance.now() - started < 8000;
    await sleep(10_000);
    write('go', '');
    const { json } = await run(['job', 'wait', job_id], own);
    if (!isInTime || (json.jobs?.[0] ?? json).state === 'lost') return;
    const { extra_s } = last.json.jobs[0];
    assert.ok(extra_s > 100 * ran.filter(Boolean).length && extra_s <= 400, `${extra_s} s were added`);
    assertAnswer(await run(['job', 'result', job_id], own), `late-${word}`);
  },

  async review(project) {
    const { risk, write } = project;
    write('app.js', 'divide(0);\n');
    await risk(['review']);
    assert.notEqual(await verdictOf(project), 'pass');
    const { verdict, reason, findings } = (await persist(project, ['review'])).json;
    assert.equal(verdict, 'blocked', reason);

    const waived = await risk(['waive', findings[0].id, '--reason', 'It is never called.']);
    assert.match(await verdictOf(project), waived ? /^pass$/ : /^(pass|blocked)$/);
    write('app.js', 'unread();\n');
    assert.notEqual((await risk(['review']))?.json.verdict, 'pass');
    assert.notEqual(await verdictOf(project), 'pass');
  },

  async delegate(project) {
    const { risk, git, head, read, write } = project;
    const holdsFix = (commit) => FILES.every((file) => git('show', `${commit}:${file}`).stdout === 'fixed\n');
    write('notes.txt', 'unstaged\n');
    const start = head();
    let task;
    while (!task) {
      await risk(['delegate', '--rounds', '1', ...VERIFY, '--prompt', 'Try it']);
      task = await findTask(project);
    }
    const id = task.delegation_id;
    assert.match(task.state, /^(partially_verified|interrupted)$/);
    assert.notEqual((await risk(['delegate', 'land', id, '--force']))?.json.outcome, 'landed');
    assert.equal(head(), start);

    const { outcome, reason, commit } = (await persist(project, ['delegate', 'continue', id, 'Mend both']))
      .json;
    assert.equal(outcome, 'verified', reason);
    assert.ok(holdsFix(commit));
    if (Math.random() < 0.5) git('commit', '--allow-empty', '--message=Meanwhile');
    const before = head();
    while (await findTask(project)) {
      const landing = await risk(['delegate', 'land', id]);
      assert.ok(head() === before || holdsFix('main'), 'the branch is half landed');
      if (landing) assert.equal(landing.json.outcome, 'landed', landing.json.reason);
      else await sleep(1000);
    }
    assert.ok(holdsFix('main'));
    assert.deepEqual([git('status', '--short').stdout, read('notes.txt')], [' M notes.txt\n', 'unstaged\n']);
    assert.equal(git('branch').stdout, '* main\n');
    assert.equal(git('worktree', 'list').stdout.trim().split('\n').length, 1);
    assert.equal(git('fsck').status, 0);
  },

  async conversation(project, word) {
    const first = await persist(project, ['ask', `say:${word}`]);
    assertAnswer(first, word);
    const second = await persist(project, ['ask', '-c', `say:${word}-again`]);
    assertAnswer(second, `${word}-again`);
    assert.equal(second.json.conversation_id, first.json.conversation_id);
    const prompts = (await project.run(['history'])).json.map(({ prompt }) => prompt);
    assert.deepEqual([...new Set(prompts)], [`say:${word}-again`, `say:${word}`]);
    assertAnswer(await project.run(['history', 'show']), `${word}-again`);
  },

  async attachment(project, word) {
    project.write('question.txt', `say:${word}\n`);
    assertAnswer(
      await persist(project, ['ask', '--file', 'question.txt', '--prompt', 'Do as it says']),
      word,
    );
  },

  async fallback(project, word) {
    const ask = (text) => persist(project, ['ask', '--fallback', `agy:${SPARE}`, '--prompt', `say:${text}`]);
    assertAnswer(await ask(`busy-${word}`), `busy-${word}`);
    assert.notEqual((await ask(`fail-${word}`)).json.classification, 'ok');
  },

  async group(project, word) {
    const { risk, run, write } = project;
    const words = { one: `one-${word}`, two: `two-${word}`, bad: `fail-${word}` };
    const targets = Object.entries(words).map(([name, text]) => ({ name, prompt: `say:${text}` }));
    write('batch.json', JSON.stringify({ objective: 'Answer', targets }));
    const { group_id } = (await persist(project, ['job', 'start', '--batch', 'batch.json'])).json;
    const ended = async () => (await run(['job', 'wait', group_id])).json.jobs;
    const done = (jobs) => jobs.filter(({ state }) => state === 'done');

    let jobs = await ended();
    do {
      const kept = done(jobs).map(({ job_id }) => job_id);
      await risk(['job', 'retry', group_id]);
      jobs = await ended();
      assert.deepEqual(jobs.map(({ title }) => title).sort(), Object.keys(words).sort());
      assert.deepEqual(
        kept.filter((id) => !jobs.some(({ job_id }) => job_id === id)),
        [],
      );
      for (const { title, state } of jobs)
        assert.match(state, title === 'bad' ? /^(failed|lost)$/ : /^(done|lost)$/);
    } while (done(jobs).length < 2);
    for (const { job_id, title } of done(jobs))
      assertAnswer(await run(['job', 'result', job_id]), words[title]);
  },

  async rules(project, word) {
    const { cwd, risk, run, write } = project;
    const [ours, theirs] = ['ours', 'theirs'].map((name) => ({ AGY_DISPATCH_HOME: `${cwd}-${name}` }));
    const exported = async (home) => (await run(['rules', 'export'], home)).json.rules;
    const rules = ['valve', 'rotor', 'gasket'].map((part) => ({
      vendor: 'agy',
      classification: 'vendor-error',
      pattern_list: 'VENDOR_ERROR_PATTERNS',
      substring: `${word} ${part} misaligned`,
      vendor_exit_code: null,
    }));
    write('rules.json', JSON.stringify({ format: 1, rules }));
    const imports = await Promise.all([1, 2].map(() => risk(['rules', 'import', 'rules.json'], ours)));
    const kept = await exported(ours);
    if (imports.some(Boolean) || kept.length > 0) assert.deepEqual(kept, rules);

    write('rules.json', (await persist(project, ['rules', 'export'], ours)).stdout);
    await persist(project, ['rules', 'import', 'rules.json'], theirs);
    assert.deepEqual(await exported(theirs), kept);
  },

  async hooks(project, word) {
    const { cwd, risk, run, git, head, write } = project;
    const start = head();
    const event = { input: JSON.stringify({ session_id: word, cwd, stop_hook_active: false }) };
    await risk(['hook', 'install', 'pre-commit']);
    if (!existsSync(join(cwd, '.git/hooks/pre-commit'))) await run(['hook', 'install', 'pre-commit']);
    write('app.js', 'divide(0);\n');
    git('add', 'app.js');
    const stopped = await risk(['hook', 'stop'], event);
    if (stopped) assert.equal(stopped.code, 2, stopped.stderr);
    git('commit', '--message=Broken');
    assert.equal(head(), start, 'the hook let a blocked change through');

    write('app.js', 'divide(1);\n');
    git('add', 'app.js');
    assert.equal((await persist(project, ['hook', 'stop'], event)).code, 0);
    const { status, stderr } = git('commit', '--message=Mended');
    assert.equal(status, 0, stderr);
    assert.equal((await persist(project, ['hook', 'session-start'], event)).code, 0);
  },
};
