import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { openPrompt } from '../../bin/live/prompt.ts';
import { createJobWorld } from '../support/jobs.js';
import { openTerminal, terminalTest } from '../support/terminal.js';

terminalTest('a typed message reaches the running turn', async () => {
  const world = createJobWorld();
  const read = (...names) => names.map((name) => ({ read: world.write(name, '') }));
  const hold = { awaitFile: `${world.root}/gate` };
  world.script({
    turns: [
      { when: 'only the queue', steps: [...read('src/queue.ts', 'src/lock.ts'), hold, { say: 'None.' }] },
      { steps: [...read('README.md', 'src/main.ts', 'src/store.ts'), hold] },
    ],
  });
  const id = await world.startJob('Audit src/ for races');
  const terminal = openTerminal(world);
  terminal.run(`job attach ${id}`);
  await terminal.shows(/3 steps/);
  terminal.type('Check only the queue');
  terminal.press('Enter');
  await terminal.shows(/Delivered: Check only the queue[\s\S]*5 steps/);
  terminal.press('C-d');
  await terminal.shows(/the job goes on/);
  world.release();
  expect((await world.finish(id)).stdout).toBe('None.\n');
});

function openFakePrompt() {
  const keyboard = Object.assign(new PassThrough(), { setRawMode: () => keyboard });
  const screen = new PassThrough().setEncoding('utf8');
  const messages = [];
  const prompt = openPrompt({ onMessage: (text) => messages.push(text), onLeave() {} }, keyboard, screen);
  onTestFinished(prompt.close);
  return { keyboard, screen, messages, prompt };
}

test('a paste is one message, and its escape codes never reach the terminal', async () => {
  const { keyboard, screen, messages, prompt } = openFakePrompt();
  keyboard.write('\x1b[200~one\r\ntwo\x07\x9b\x1b[201~!\r \rkept');

  await expect.poll(prompt.text).toBe('kept');
  expect(messages).toEqual(['one\ntwo!']);
  expect(screen.read()).toContain('one↵two!');
});
