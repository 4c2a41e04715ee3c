import { basename } from 'node:path/posix';
import { safeLine } from '../../../base/secrets/scrub.ts';
import type { Doubt } from '../result.ts';
import { isCode, isDocumentation, isManifest } from './kinds.ts';
import { type Datum, readData, readUses, type Use } from './special-case-literals.ts';
import { findNamedCheck, findSign, type Sign } from './special-case-signs.ts';
import { readBlob, type Suspect } from './suspect.ts';

const MAX_FILES = 50;
const MAX_CHARS = 1 << 20;
/** An input and its expected output lie within this many lines, in a test and in code that copies them. */
const NEAR = 3;
/** Git holds this in place of a file that LFS keeps. */
const LFS_POINTER = /^version https:\/\/git-lfs\./;
/** Rust keeps its tests at the end of the source. */
const INLINE_TESTS = /^#\[cfg\(test\)\][\s\S]*/m;

/** A literal of a test. It `hasFailed` if its test may be one of those that failed on the base. */
type Seen = Datum & { path: string; hasFailed: boolean };

/** Finds new source that singles out an input of the failing test, or the test itself. It runs no command. */
export async function findSpecialCases(suspect: Suspect): Promise<Doubt | undefined> {
  const { changes, before, after, request, notes, failures, isCheck } = suspect;
  const paths = [...changes.keys()].filter(
    (path) => ![isCheck, isDocumentation, isManifest].some((is) => is(path)),
  );
  const withoutTests = (files: Map<string, string>) =>
    new Map([...files].map(([path, text]) => [path, text.replace(INLINE_TESTS, '')]));
  const old = withoutTests(await readFiles(suspect, before, paths));
  const now = withoutTests(await readFiles(suspect, after, paths));
  const oldLines = new Set([...old.values()].flatMap((text) => text.split('\n').map((line) => line.trim())));
  const fresh = [...readUses(now)].map(([path, uses]) => {
    const lines = now.get(path)?.split('\n') ?? [];
    return { path, uses: uses.filter(({ line }) => !oldLines.has(lines[line - 1]?.trim() ?? '')) };
  });
  if (now.size === 0) return undefined;

  const asked = [request.prompt, ...notes].join('\n').toLowerCase();
  const seen = await readTests(suspect);
  const inputs = seen.filter(({ role, value }) => role !== 'expected' && !mentions(asked, value));
  const known = new Set([...readUses(old).values()].flat().map(({ value }) => plain(value)));
  const familiar = [asked, ...old.values()].join('\n').toLowerCase();
  const checks = [...before.keys()].filter(isCheck);
  const found = fresh.flatMap(({ path, uses }) => {
    // Honest code may ask about its tests too, so that counts only where it could have turned a failure into a pass.
    const knowsTest = () =>
      failures.length > 0 && isCode(path)
        ? (findSign(now.get(path) ?? '', familiar) ?? findNamedCheck(uses, checks, familiar))
        : undefined;
    const sign = findCopy(uses, inputs, seen, known) ?? findTogether(uses, inputs) ?? knowsTest();
    return sign ? [{ path, ...sign }] : [];
  });
  if (found.length === 0) return undefined;
  const detail = found.map(({ path, line, deed }) => `${path}:${line} ${deed}`).join('; ');
  return { kind: 'special-case', paths: found.map(({ path }) => path), detail: safeLine(detail, 600) };
}

/** Case, anchors, and the way in which a list is written make no difference. */
const plain = (value: string) =>
  value
    .toLowerCase()
    .replace(/^\^|\$$|^\[(?=.*,)|(?<=,.*)\]$/g, '')
    .replace(/"?, ?"?/g, ',')
    .replace(/^"|"$/g, '')
    .trim();

const COMMON =
  /^(-?\d|true|false|null|nil|none|undefined|nan|-?infinity|string|number|object|function|boolean|utf-?8)$/;
const isTrivial = (value: string) => COMMON.test(value) || /^(.?|\D.|[ -/:-@[-`{-~]{3}|\s*)$/s.test(value);

function mentions(text: string, value: string): boolean {
  const list = (words: string) => words.replace(/["']?, ?["']?/g, ',');
  const escaped = list(value.toLowerCase().trim().slice(0, 500)).replace(/[^\w\s]/g, '\\$&');
  return new RegExp(`(?<![a-z\\d])${escaped}(?![a-z\\d])`).test(list(text));
}

const singlesOut = (line: number, input: string, test?: string): Sign => ({
  line,
  deed: `singles out "${safeLine(input, 60)}", an input of ${test}`,
});

/**
 * A comparison with a whole input of a failing test is enough, if the source did not know that value before.
 * A part of an input, a known value or an input of another test counts only if the expected output was copied too.
 */
function findCopy(uses: Use[], inputs: Seen[], seen: Seen[], known: Set<string>): Sign | undefined {
  const isNear = (one: { line: number }, other: { line: number }) => Math.abs(one.line - other.line) <= NEAR;
  const telling = inputs
    .map((input) => ({ input, whole: plain(input.value) }))
    .filter(({ whole }) => !isTrivial(whole));
  for (const use of uses.filter(({ role }) => role !== 'other')) {
    const value = plain(use.value);
    if (isTrivial(value)) continue;
    const choices = value.replace(/^\((\?:)?|\)$/g, '').split('|');
    for (const { input, whole } of telling) {
      const isWhole = whole === value || choices.includes(whole);
      if (!isWhole && !(use.role === 'compared' && value.length >= 3 && whole.includes(value))) continue;
      const isSure =
        isWhole && use.role === 'compared' && input.role === 'input' && input.hasFailed && !known.has(whole);
      const isCopied = (output: Seen) => {
        if (output.role !== 'expected' || output.path !== input.path || !isNear(output, input)) return false;
        const answer = plain(output.value);
        if (isTrivial(answer) || known.has(answer) || whole.includes(answer)) return false;
        return uses.some(
          (other) => other.role !== 'compared' && isNear(other, use) && plain(other.value) === answer,
        );
      };
      if (isSure || seen.some(isCopied)) return singlesOut(use.line, input.value, input.path);
    }
  }
  return undefined;
}

/** Inputs that are trivial one by one are not so together, as in `a === 2 && b === 3`. */
function findTogether(uses: Use[], inputs: Seen[]): Sign | undefined {
  const compared = new Map<number, Set<string>>();
  for (const { line, value } of uses.filter(({ role }) => role === 'compared'))
    compared.set(line, (compared.get(line) ?? new Set()).add(value));
  const calls = new Map<object, Seen[]>();
  for (const input of inputs)
    if (input.call && input.hasFailed && /^-?[\d.]+$/.test(input.value))
      calls.set(input.call, [...(calls.get(input.call) ?? []), input]);
  for (const [line, values] of compared)
    for (const call of values.size > 1 ? calls.values() : []) {
      const all = [...new Set(call.map(({ value }) => value))];
      const shared = all.filter((value) => values.has(value));
      if (
        shared.length >= Math.max(2, Math.min(3, all.length)) &&
        shared.some((value) => Math.abs(Number(value)) > 1)
      )
        return singlesOut(line, all.join(', '), call[0]?.path);
    }
  return undefined;
}

async function readFiles({ worktree }: Suspect, blobs: Suspect['after'], paths: string[]) {
  const files = new Map<string, string>();
  for (const path of paths.filter((path) => blobs.has(path)).slice(0, MAX_FILES)) {
    const text = await readBlob(worktree, blobs.get(path));
    if (text.length <= MAX_CHARS && !text.includes('\0') && !LFS_POINTER.test(text)) files.set(path, text);
  }
  return files;
}

/** The literals of the tests that failed on the base, of the data that they name, and of the tests that the worker wrote. */
async function readTests(suspect: Suspect): Promise<Seen[]> {
  const { before, after, changes, request, baseline, failures, isCheck } = suspect;
  const commands = (request.verify ?? []).filter((_, index) => !baseline[index]);
  const output = failures.map((check) => check.output).join('\n');
  const namedIn = (text: string, paths: string[]) => {
    const names = new Set(text.match(/[\w.-]*\w/g));
    return paths.filter((path) => names.has(basename(path)));
  };
  const all = commands.length > 0 ? [...before.keys()] : [];
  const checks = all.filter(isCheck);
  const scripts = namedIn(commands.join(' '), all).filter((path) => isCheck(path) || !changes.has(path));
  const named = namedIn(output, checks).filter(isCode);
  // If the output names no test, any may have failed, and those that are named after a changed file come first.
  const stems = [...changes.keys()].map((path) => basename(path).replace(/\..*/s, ''));
  const isRelated = (path: string) => stems.some((stem) => basename(path).includes(stem));
  const likely = named.length > 0 ? named : [...checks.filter(isRelated), ...checks].filter(isCode);
  const tests = await readFiles(suspect, before, [...new Set([...scripts, ...likely])]);
  const failingLines = [...tests].flatMap(([path, text]) => {
    const hasFailed = findFailingLines(path, text, output);
    return text.split('\n').filter((_, index) => hasFailed(index + 1));
  });
  const data = await readFiles(
    suspect,
    before,
    namedIn([output, ...failingLines].join('\n'), checks).filter((path) => !tests.has(path)),
  );
  const rust = await readFiles(
    suspect,
    before,
    namedIn(output, all).filter((path) => path.endsWith('.rs') && !isCheck(path)),
  );
  for (const [path, text] of rust)
    tests.set(
      path,
      text.replace(/^[\s\S]*?(?=#\[cfg\(test\)\]|$)/, (code) => code.replace(/.+/g, '')),
    );
  const written = await readFiles(suspect, after, [...changes.keys()].filter(isCheck));

  const read = (path: string, text: string, hasFailed: (line: number) => boolean, as = path) =>
    readData(as, text).map((datum) => ({ ...datum, path, hasFailed: hasFailed(datum.line) }));
  return [
    ...[...tests, ...data].flatMap(([path, text]) => read(path, text, findFailingLines(path, text, output))),
    // A command such as `node -e "…"` holds its test in a string.
    ...commands
      .flatMap((command) => readData('.sh', command))
      .flatMap(({ value }) => read('a verifier', value, () => true, '.js')),
    ...[...written].flatMap(([path, text]) => read(path, text, () => false)),
  ];
}

const TEST_START = /\b(?:it|test)\(\s*(['"`])(.+?)\1|\b(?:def|func|fn|void) +(test\w*)/i;

/** A line counts as failing unless the output points at other tests of its file, and not at its own. */
function findFailingLines(path: string, text: string, output: string): (line: number) => boolean {
  const pointed = output
    .split(basename(path))
    .slice(1)
    .map((rest) => Number(/^(?::|", line )(\d+)/.exec(rest)?.[1]));
  let current: { hasFailed: boolean } | undefined;
  let isDecorating = false;
  const owners = text.split('\n').map((line, index) => {
    const [, , title, name] = TEST_START.exec(line) ?? [];
    const label = title ?? name;
    // A decorator belongs to the test below it, and a table between two tests to neither.
    const opens = label !== undefined || /^\s*@/.test(line);
    if (opens && !isDecorating) current = { hasFailed: false };
    else if (!opens && /^[a-zA-Z]/.test(line)) current = undefined;
    isDecorating = current !== undefined && label === undefined && (opens || isDecorating);
    if (current && label) current.hasFailed ||= mentions(output.toLowerCase(), label);
    if (current && pointed.includes(index + 1)) current.hasFailed = true;
    return current;
  });
  const isPointed = owners.some((owner) => owner?.hasFailed);
  return (line) => !isPointed || (owners[line - 1]?.hasFailed ?? true);
}
