import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { shellWords } from '../support/world.js';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;
const PREFIXED_ID = /\b[a-z]+-[0-9a-f]{8,}\b/;
const LOG_ID = /\b\d{8}T\d+Z?-\d+-[0-9a-f]{8}\b/;
const ID = new RegExp([LOG_ID, UUID, PREFIXED_ID].map(({ source }) => source).join('|'), 'g');

/** A stand-in answers at once, so a screen is shown with a likelier time of the same width. */
const FEW_SECONDS = /(?<=· | {2})\d s(?= ·|$)/gm;

const CUT = /^ *\.\.\.\n/m;

/** bash before 5.1, which macOS ships, leaves this out of its errors. */
const BASH_LINE = /(?<=bash:)\s+line\s+1:/g;

/** What differs from one run to the next: dates, times of day, durations, byte counts, hashes and versions. */
const CHANGING = [
  /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?Z?)?/g,
  /\b\d\d:\d\d(?::\d\d)?\b/g,
  /\b(?:[\d.]+ ?(?:ms|s|min|h)\b ?)+/g,
  /(?<=_(?:s|ms|seconds)": ?)[\d.]+/g,
  /\b[\d.,]+ (?:bytes|KB)\b/g,
  /\b[0-9a-f]{7,}\b/g,
  /(?<=agy-dispatch[ /]|Node is |Git is )v?\d+\.\d+\.\d+/g,
];

/** Splits a `console` block into its commands, each with the output that the page shows for it. */
export function parseTranscript(text) {
  return text.split(/^(?=\$ )/m).map((part) => {
    const [, command, shown] = /^\$ ((?:.*\\\n)*.*)\n([\s\S]*)$/.exec(part);
    return { command, shown };
  });
}

/** Whether `printed` is what the page shows. A line of `...` on the page stands for any lines. */
export function shows(shown, printed) {
  const steady = (text) =>
    CHANGING.reduce((rest, changing) => rest.replace(changing, ' # '), text.replace(BASH_LINE, ''))
      .split(/\s+/)
      .join(' ')
      .trim();
  const pieces = shown.split(CUT).map((piece) => steady(piece).replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${pieces.join('.*')}$`).test(steady(printed));
}

/** Cuts `printed` down as `shown` was cut: each run of lines between two `...` becomes the lines most like it. */
export function cutLike(shown, printed) {
  const lines = printed.replace(/\n$/, '').split('\n');
  const pieces = shown.split(CUT);
  if (pieces.length === 1) return printed && `${lines.join('\n')}\n`;
  let from = 0;
  const kept = pieces.map((piece, place) => {
    if (!piece.trim()) return '';
    let best = { likeness: -1, start: from, end: from };
    for (let start = from; start <= (place === 0 ? 0 : lines.length); start++) {
      for (let end = place === pieces.length - 1 ? lines.length : start; end <= lines.length; end++) {
        const likeness = likenessOf(piece, lines.slice(start, end).join('\n'));
        if (likeness > best.likeness) best = { likeness, start, end };
      }
    }
    from = best.end;
    return `${lines.slice(best.start, best.end).join('\n').replace(/^\n+/, '')}\n`;
  });
  return kept.join('...\n');
}

/** Folds each line of prose that is wider than a page. */
export const foldLongLines = (text) =>
  text.replace(/^.{121,}$/gm, (line) => line.replace(/(.{1,110}|\S+)(?: |$)/g, '$1\n    ').trimEnd());

/** The share of their words that two texts have in common. */
function likenessOf(one, other) {
  const [first, second] = [one, other].map((text) => text.match(/\w+/g) ?? []);
  const shared = [...new Set(first)].filter((word) => second.includes(word));
  return shared.length / (first.length + second.length || 1);
}

/**
 * A shell in the world. What it prints names the scratch folders as `/home/you`, and gives each random id a
 * fixed one, which later commands may use.
 */
export function openShell(world) {
  const realIds = new Map();
  const places = [
    [world.project, '/home/you/project'],
    [world.state, '/home/you/.local/state/agy-dispatch'],
    [world.home, '/home/you'],
    [world.bin, '/usr/local/bin'],
    [world.cli.replace(/\/bin\/agy-dispatch$/, ''), '/home/you/agy-dispatch/plugin'],
    [process.execPath, '/usr/local/bin/node'],
    [world.root, '/home/you'],
  ];
  const fixId = (id) => {
    const known = [...realIds].find(([, real]) => real === id);
    if (known) return known[0];
    let fixed;
    for (let count = 0; !fixed || realIds.has(fixed); count++) fixed = fixedId(id, count);
    realIds.set(fixed, id);
    return fixed;
  };
  let status = 0;

  return async (command) => {
    const typed = places
      .slice(0, 3)
      .reduce((text, [real, shown]) => text.replaceAll(shown, shellWords([real])), command)
      .replace(ID, (id) => realIds.get(id) ?? id);
    const { code, printed } = await runInTerminal(world, `(exit ${status}); ${typed}`);
    status = code;
    return places
      .reduce((text, [real, shown]) => text.replace(wrapped(real), shown), printed)
      .replace(ID, fixId)
      .replace(FEW_SECONDS, '8 s');
  };
}

/** Matches a path, even if a line was wrapped at a space in it. */
const wrapped = (path) => new RegExp(path.replace(/[^\w ]/g, '\\$&').replaceAll(' ', '\\s+'), 'g');

/** script(1) gives the command a terminal, so that it prints what a person would see. */
async function runInTerminal(world, command) {
  const line = `stty cols 80; ${command}`;
  const args =
    process.platform === 'darwin' ? ['-q', '/dev/null', 'bash', '-c', line] : ['-qec', line, '/dev/null'];
  const env = { SHELL: '/bin/bash', TERM: 'dumb', GIT_PAGER: 'cat' };
  const { code, stdout } = await world.run(args, { program: 'script', env, input: null });
  return { code, printed: stripVTControlCharacters(stdout).replace(/\r\n/g, '\n').replace(/.*\r/g, '') };
}

/** An id of the same form as `id`, which depends only on that form and on how many came before it. */
function fixedId(id, count) {
  const digits = (seed) => createHash('sha256').update(`${seed} ${count}`).digest('hex');
  if (LOG_ID.test(id))
    return `20270104T0930${String(count).padStart(2, '0')}Z-4821-${digits('log').slice(0, 8)}`;
  if (UUID.test(id)) return digits('uuid').replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
  const [prefix, hex] = id.split('-');
  return `${prefix}-${digits(prefix).slice(0, hex.length)}`;
}
