import { describe, expect, test } from 'vitest';
import { decodeLeniently, decodeText, readJson, readText, toUtf8 } from '../../base/input.ts';
import { createWorld } from '../support/world.js';

const TEXT = 'é 😀\r\nend';
const LATIN_1 = Buffer.from('café\r\n', 'latin1');

describe.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a BOM', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16 LE with a BOM', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16 BE with a BOM', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('%s', (_, encode) => {
  test('is read as the same text', () => {
    expect([decodeText(encode(TEXT), 'it'), decodeLeniently(encode(TEXT))]).toEqual([
      'é 😀\nend',
      'é 😀\nend',
    ]);
    expect(toUtf8(encode(TEXT))).toEqual(Buffer.from(TEXT));
    expect(decodeText(encode(''), 'it')).toBe('');
  });

  test('has the same limit', async () => {
    const world = createWorld();
    const read = (text) => readText({ path: world.write('a', encode(text)), label: '--facts', maxBytes: 4 });
    expect(await read('abcd')).toBe('abcd');
    await expect(read('abcde')).rejects.toThrow('is over the limit of 4 bytes');
  });

  test('is read as the same JSON', async () => {
    const path = createWorld().write('schema.json', encode('{\r\n"title": "é"}'));
    expect(await readJson({ path, label: '--schema', maxBytes: 100 })).toEqual({ title: 'é' });
  });
});

test.each([
  ['Latin-1', LATIN_1],
  ['UTF-16 that is cut short', Buffer.from('\ufeffab', 'utf16le').subarray(0, -1)],
  ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0])],
])('%s is refused, and not guessed at', (_, bytes) => {
  expect(() => decodeText(bytes, 'the prompt')).toThrow('the prompt is not UTF-8 text');
});

test('a log loses only its stray bytes, and a diff keeps them', () => {
  expect([decodeLeniently(LATIN_1), toUtf8(LATIN_1)]).toEqual(['caf\ufffd\n', LATIN_1]);
});
