import { copyFileSync, existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { envelope } from '../support/envelope.js';
import { reviewerTurn } from '../support/reviewer.js';
import { createWorld } from '../support/world.js';
import { PAGES, read } from './pages.js';

const needsSandbox = (page) =>
  PAGES.includes(page) && /^(\$ )?agy-dispatch (delegate|gate|doctor|setup)\b/m.test(read(page));

/** The project that the manual's examples work on. Its `parseDate` accepts 30 February. */
export const FILES = {
  'package.json': '{ "type": "module", "scripts": { "test": "node test/date.test.js" } }\n',
  'src/retry.js': `const WAITS_IN_SECONDS = [15, 45];

export async function withRetry(request, sleep) {
  for (const wait of WAITS_IN_SECONDS) {
    const response = await request();
    if (response.status < 500) return response;
    await sleep(wait);
  }
  return request();
}
`,
  'src/date.js': `export function parseDate(text) {
  const date = new Date(text);
  return Number.isNaN(date.getTime()) ? null : date;
}
`,
  'test/date.test.js': `import assert from 'node:assert';
import { parseDate } from '../src/date.js';

assert.equal(parseDate('soon'), null);
`,
};

const FIXED_DATE = `export function parseDate(text) {
  const date = new Date(text);
  return date.toJSON()?.startsWith(text) ? date : null;
}
`;

/** A worker's turn that mends `parseDate`, and adds a test for it. */
export const FIX = {
  steps: [
    { read: 'src/date.js' },
    { write: 'src/date.js', content: FIXED_DATE },
    {
      write: 'test/date.test.js',
      content: `${FILES['test/date.test.js']}assert.equal(parseDate('2027-02-30'), null);\n`,
    },
  ],
  structured: envelope(
    { 'src/date.js': 'modified', 'test/date.test.js': 'modified' },
    { summary: 'parseDate now rejects a day that the month does not have.' },
  ),
};

export const ANSWER = {
  steps: [
    { read: 'src/retry.js' },
    { say: 'It is withRetry in src/retry.js. It waits 15 seconds, then 45, after a 5xx response.' },
  ],
};

/**
 * A world with that project in it, and one edit that is not committed. agy is set up for Google Cloud. It answers
 * with ANSWER, finds nothing in a review, and works as FIX does. `scenes/PAGE.js` may change any of that.
 */
export async function createProject(page, onFinished) {
  const world = createWorld({}, onFinished);
  Object.assign(world.env, {
    GIT_CONFIG_NOSYSTEM: '1',
    TZ: 'UTC',
  });
  world.initRepo(FILES);
  world.git('config', 'user.name', 'You');
  world.git('config', 'user.email', 'you@example.com');
  world.write('src/retry.js', FILES['src/retry.js'].replace('[15, 45]', '[15, 45, 90]'));
  if (needsSandbox(page)) world.useSandbox(process.platform === 'darwin' ? 'seatbelt' : 'bubblewrap');
  scriptAgy(world);
  installPrograms(world);
  const scene = join(import.meta.dirname, 'scenes', `${basename(page, '.md').toLowerCase()}.js`);
  if (existsSync(scene)) await (await import(scene)).default(world);
  return world;
}

/** Gives the stand-in its turns for questions, for reviews and for delegations. The last of each kind repeats. */
export function scriptAgy(world, { answers = [ANSWER], reviews = [{}], work = [FIX], ...rest } = {}) {
  const turns = {
    content_digest: reviews.map((review) => reviewerTurn(world, review)),
    opinions: [reviewerTurn(world)],
    files_changed: work,
  };
  const picker = mkdtempSync(join(dirname(world.env.STAND_IN_SCRIPT), 'turns-'));
  copyFileSync(new URL('pick-turn.js', import.meta.url), join(picker, 'pick-turn.mjs'));
  writeFileSync(
    join(picker, 'pick.mjs'),
    `import { pickTurn } from './pick-turn.mjs';
export default (call) => pickTurn(call, ${JSON.stringify({ ...turns, '': answers })}, ${JSON.stringify(picker)});\n`,
  );
  world.script({ ...rest, turns: [{ module: join(picker, 'pick.mjs') }] });
}

function installPrograms(world) {
  const programs = {
    'agy-dispatch': `exec '${world.cli}' "$@"`,
    npm: '[ "$1" != test ] || [ ! -f test/date.test.js ] || exec node test/date.test.js',
    // Never the machine's own schedulers.
    systemctl: 'exit 0',
    launchctl: 'exit 0',
    crontab: 'cat > /dev/null',
  };
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(world.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}
