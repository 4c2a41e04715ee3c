// What a terminal sends while a person types to a job.
import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openPrompt } from '../../bin/live/prompt.ts';
import { fuzz, OPTIONS } from './fuzz.js';
import { mutatedBytes, spliced } from './mutate.js';

const CONTROLS = [...'\x01\x05\x0b\x15\x17\x19\x1a\x1f\x7f\t\r'];
const ESCAPES = ['[A', '[B', '[C', '[D', '[3~', '[200~', '[201~', 'b', 'd', 'y'].map((rest) => `\x1b${rest}`);

test('the prompt takes any keys, and echoes none that could command the terminal', OPTIONS, () => {
  const keys = mutatedBytes(
    spliced(['word', '漢字', '👩‍👩‍👧', 'e\u0301', '\u202e', ...CONTROLS, ...ESCAPES], ['', ' ']),
  );

  return fuzz('editor', [keys, fc.integer({ min: 10, max: 120 })], async (bytes, columns) => {
    const messages = [];
    const keyboard = Object.assign(new PassThrough(), { setRawMode: () => keyboard });
    let shown = '';
    const screen = Object.assign(new PassThrough(), { columns }).on('data', (chunk) => {
      shown += chunk;
    });
    const prompt = openPrompt({ onLeave() {}, onMessage: (text) => messages.push(text) }, keyboard, screen);
    // Readline goes over its whole line at each key, so thousands of keys would take seconds.
    keyboard.write(bytes.subarray(0, 300));
    await turn();
    prompt.show(['A step'], ['The state']);
    prompt.close();
    await turn();

    expect(stripVTControlCharacters(shown)).not.toMatch(/(?![\t\n])[\p{Cc}\u202e]/u);
    for (const message of messages) expect(message).toMatch(/\S/);
    return messages.length > 0;
  });
});
