// `node test/bench/finding-code.js REPOSITORY [SKIP] [COUNT]` asks the subjects of bug-fix commits that changed one
// source file, newest first, on the checked-out tree. SKIP passes over the commits that the ranking was tuned on.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';

const FIX = /\b(?:fix(?:e[sd])?|bug)\b/i;
const CHORE = /\b(?:typos?|lint|docs?|tests?|ci)\b/i;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|rb|php|c|cc|cpp|cs)$/;
const TEST = /(?:^|\/)(?:tests?|__tests__|spec|fixtures|testdata)\/|[._](?:test|spec)\.\w+$/;

function questionsOf(cwd) {
  const args = ['log', '-4000', '--no-merges', '--no-renames', '--name-only', '--format=%x00%s'];
  const log = execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 1 << 28 });
  return log.split('\0').flatMap((commit) => {
    const [question, ...paths] = commit.split('\n');
    const [file, another] = paths.filter((path) => CODE.test(path) && !TEST.test(path));
    const isUsable = file && !another && FIX.test(question) && !CHORE.test(question);
    return isUsable && existsSync(join(cwd, file)) ? { question, file } : [];
  });
}

const [repository, skip = 0, count = 40] = process.argv.slice(2);
if (!repository) throw new Error('Give the path of a repository.');
const cwd = realpathSync(repository);
const root = mkdtempSync(join(tmpdir(), 'agy-dispatch-bench-'));
try {
  const input = fileURLToPath(new URL('../../wrapper/workspace/map.ts', import.meta.url));
  await build({
    input,
    platform: 'node',
    output: { dir: root, entryFileNames: 'map.mjs', chunkFileNames: '[name]-[hash].mjs' },
  });
  const { mapWorkspace } = await import(pathToFileURL(join(root, 'map.mjs')));
  const scratch = () => mkdtempSync(join(root, 'listing-'));
  const listed = execFileSync('git', ['ls-files', '-z'], { cwd, encoding: 'utf8', maxBuffer: 1 << 28 });
  const files = listed.split('\0').flatMap((path) => (path ? join(cwd, path) : []));
  const places = [];
  for (const { question, file } of questionsOf(cwd).slice(Number(skip)).slice(0, Number(count))) {
    const { text } = await mapWorkspace({ cwd, files, question, maxBytes: 23_800, scratch });
    // The heading is line 0, so a file's line is its place.
    places.push(text.split('\n').indexOf(file));
    console.log(`${places.at(-1)}\t${file}\t${question}`);
  }
  const within = (last) => places.filter((place) => place > 0 && place <= last).length;
  console.log(
    `Of ${places.length}: ${within(1)} first, ${within(5)} among the first five, ${within(Infinity)} named.`,
  );
} finally {
  rmSync(root, { recursive: true, force: true });
}
