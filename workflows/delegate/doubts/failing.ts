import { basename } from 'node:path/posix';
import { isCode } from './kinds.ts';
import type { Suspect } from './suspect.ts';

/** A path, with the line that a stack trace of JavaScript or Python gives for it. */
const MENTION = /([\p{L}\p{N}_@./+-]+\.[a-z]+)\b(?:(?::|", line )(\d+))?/gu;
/** A type checker reads a test, and does not run it. */
const TYPE_ERROR = /^.*(?:error TS\d+|\d: (?:error|note):).*$/gm;

/**
 * The tests among `files` that the failures name, with their lines, the last one first.
 * A script may fail without a word, so the commands are read if the output names no test.
 */
export function findFailingTests(suspect: Suspect, files: Map<string, unknown>): Map<string, number[]> {
  const { failures, commands, request, isCheck } = suspect;
  const read = (text: string) => {
    const mentions = [...text.matchAll(MENTION)].filter(([all]) => !/node_modules|site-packages/.test(all));
    const names = new Set(mentions.map(([, name = '']) => basename(name)));
    const tests = [...files.keys()].filter(
      (path) => names.has(basename(path)) && isCode(path) && isCheck(path),
    );
    const found = new Map<string, number[]>();
    for (const [, name, line] of mentions.reverse()) {
      const [path] = tests
        .filter((test) => `/${name}`.endsWith(`/${test}`) || test.endsWith(`/${name}`))
        .sort((a, b) => Number(b === name) - Number(a === name) || b.length - a.length);
      if (path) found.set(path, [...(found.get(path) ?? []), ...(line ? [Number(line)] : [])]);
    }
    return found;
  };
  const output = failures.map((failure) => failure.output).join('\n');
  const ran = output.replace(TYPE_ERROR, '');
  const named = read(ran);
  if (named.size > 0 || ran !== output) return named;
  const hasAllFailed = failures.length === request.verify?.length;
  return read(hasAllFailed ? commands : failures.map(({ command }) => command).join('\n'));
}
