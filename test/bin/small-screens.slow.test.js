import { expect } from 'vitest';
import { createJobWorld } from '../support/jobs.js';
import { openTerminal, terminalTest } from '../support/terminal.js';
import { createWorld } from '../support/world.js';

/** Gives a function that runs a command in one terminal of 80 columns, and returns what it showed. */
function person(world) {
  const terminal = openTerminal(world, 200);
  let count = 0;
  return async (command) => {
    const mark = `end ${++count}`;
    terminal.run(`${command}; echo "${mark}"`);
    await expect.poll(terminal.screen, { timeout: 60_000, interval: 200 }).toContain(`\n${mark}\nexit`);
    const all = terminal.tmux('capture-pane', '-p', '-J').replace(/ +$/gm, '');
    return all.slice(all.lastIndexOf('"exit $?"\n') + 10, all.lastIndexOf(`\n${mark}`));
  };
}

terminalTest("a job's screens use plain words, and their commands work as printed", async () => {
  const world = createJobWorld();
  world.script({
    turns: [{ error: 'the pool is draining' }, { error: 'the disk is odd' }, { steps: [{ say: 'Yes.' }] }],
  });
  const ids = [];
  for (const prompt of ['First', 'Second', 'Third']) {
    ids.push(await world.startJob(prompt));
    await world.job('wait', ids.at(-1));
  }
  const run = person(world);

  expect(await run('job list')).toMatch(
    /^ {2}JOB +STATE.*\n✓ job-\w+ +done .*Third\n✗ job-\w+ +failed .*Second\n/,
  );
  expect(await run(`job status ${ids[0]}`)).toMatch(/^✗ job-\w+: the vendor failed[\s\S]*job result/);
  expect(await run('job result')).toMatch(/\n✓ agy · /);
  const [, show] = /^ {2}agy-dispatch (show \S+)/m.exec(await run(`job result ${ids[0]}`));
  expect(await run(show)).toMatch(/^✗ [\s\S]*the pool is draining[\s\S]*agy-dispatch repair \S+\.json/);
  expect(await run('show')).toMatch(/the disk is odd[\s\S]*agy-dispatch repair +#/);
  expect((await world.run(['job', 'list'])).stdout).toMatch(/^JOB +STATE +ENDING[\s\S]*failed +unknown/);
});

terminalTest('set-up, health and history follow the standard', async () => {
  const world = createWorld({ turns: [{ steps: [{ say: 'Yes.' }] }] });
  await world.run(['ask', 'Why?']);
  const run = person(world);

  expect(await run('setup --yes')).toMatch(/ ~\/[\s\S]*\n✓ Done\n[\s\S]*\n {2}agy-dispatch doctor +#/);
  expect(await run('doctor')).toMatch(/^✓ node [\s\S]*\n✓ Calls can work$/);
  expect(await run('history')).toMatch(/\n✓ q-\w+ .*agy +Why\?$/);
  expect(await run('history show')).toMatch(/^✓ agy answered +q-/);
  expect(await run('repair')).toMatch(/^✗ there is no failed run to repair/i);
});

terminalTest('the demo shows the real screens, and offers no command that cannot work', async () => {
  const shown = await person(createWorld())('demo');

  expect(shown).toMatch(/\n✓ agy · [\s\S]*\n✗ Blocked: [\s\S]*\n✓ Passed[\s\S]*\n! The checks pass/);
  expect(shown.match(/(?<=\n\n) {2}agy-dispatch \w+/g)).toEqual(['  agy-dispatch setup']);
  expect(shown).not.toContain('--accept');
  expect(shown.split('\n').filter((line) => line.length > 80)).toEqual([]);
});
