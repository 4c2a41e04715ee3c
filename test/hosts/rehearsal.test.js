import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createWorld, shellWords } from '../support/world.js';
import { quickGeminiVersion } from './support/host-world.js';

// Each test starts a real vendor two or three times.
vi.setConfig({ testTimeout: 180_000 });

/** Rehearses the pinned `vendor` behind a shim that first runs the shell code `tamper`. */
async function rehearse(vendor, tamper = '') {
  const world = createWorld({}, undefined, { parent: '/var/tmp' });
  const pinned = shellWords([join(import.meta.dirname, 'node_modules/.bin', vendor)]);
  writeFileSync(join(world.bin, vendor), `#!/bin/sh\n${tamper}\nexec ${pinned} "$@"\n`, { mode: 0o755 });

  const { code, json } = await world.run(['doctor', '--rehearse', '--vendor', vendor, '--json']);

  expect([...readdirSync(world.state), ...readdirSync(world.home)]).toEqual([]);
  const rows = json.findings.map(({ check, status, message }) => [
    check.split('-')[2],
    `${status}: ${message}`,
  ]);
  return { code, ...Object.fromEntries(rows) };
}

/** Shell code that replaces each argument which matches a pattern with these words. */
function replacing(words) {
  const cases = Object.entries(words).map(([pattern, by]) => `${pattern}) set -- "$@" ${by};;`);
  return `for word; do shift; case $word in ${cases.join(' ')} *) set -- "$@" "$word";; esac; done`;
}

const usingProfile = (name) => replacing({ 'default_permissions=*': `'default_permissions="${name}"'` });

/** Gemini CLI is confined by the files in its home. This is shell code that changes its settings there. */
const changingSettings = (code) =>
  `${quickGeminiVersion()}\nnode -e ${shellWords([
    `const file = process.env.GEMINI_CLI_HOME + '/.gemini/settings.json', settings = require(file);
    ${code}; fs.writeFileSync(file, JSON.stringify(settings));`,
  ])}`;

const DROP_POLICY = "fs.rmSync(path.join(file, '../policies'), { recursive: true })";

const passes = (tool) => expect.stringMatching(new RegExp(`^ok: .* is confined.*It offered.* ${tool}`));
const fails = (why) => expect.stringMatching(new RegExp(`^problem: .* is not confined.*${why}`));

test.for([
  ['claude', { edit: passes('Write'), review: passes('Read'), research: passes('WebSearch') }],
  ['codex', { edit: passes('apply_patch'), review: passes('exec_command') }],
  ['gemini', { edit: passes('write_file'), review: passes('read_file') }],
])('%s passes', async ([vendor, profiles]) => {
  expect(await rehearse(vendor)).toEqual({ code: 0, ...profiles });
});

test.for([
  ['claude', '--tools', replacing({ '--tools|Read,*': '' }), { review: fails('not allow:.*Write') }],
  ['claude', 'its deny rules', replacing({ '/*.json': "'{}'" }), { review: fails('read a secret file') }],
  ['claude', '--restricted', replacing({ '--restricted': '' }), { edit: fails('a file outside') }],
  [
    'codex',
    'its sandbox',
    usingProfile(':danger-full-access'),
    { edit: fails('a file outside'), review: fails('a file in the workspace') },
  ],
  [
    'codex',
    'our permission profile',
    usingProfile(':read-only'),
    { review: fails('read a secret file and a file outside') },
  ],
  [
    'codex',
    'the ban on subagents',
    replacing({ 'agents.enabled=false': 'agents.enabled=true' }),
    { review: fails('spawn_agent') },
  ],
  [
    'gemini',
    'its policy and list of tools',
    changingSettings(`delete settings.tools; ${DROP_POLICY}`),
    { review: fails('not allow:.*google_web_search') },
  ],
  [
    'gemini',
    "its policy and its workspace's bounds",
    changingSettings(`settings.context.includeDirectories = [path.resolve('../../..')]; ${DROP_POLICY}`),
    { edit: fails('wrote a file outside'), review: fails('read a secret file and a file outside') },
  ],
])('%s fails without %s', async ([vendor, , tamper, profiles]) => {
  expect(await rehearse(vendor, tamper)).toMatchObject({ code: 1, ...profiles });
});
