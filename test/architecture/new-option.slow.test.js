import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/compile.js';
import { createJobWorld } from '../support/jobs.js';
import { connectMcp } from '../support/mcp.js';

const SOURCE = [
  'agents',
  'base',
  'bin',
  'classifier',
  'hooks',
  'references',
  'scripts',
  'skills',
  'workflows',
  'wrapper',
];
const OPTION = "toneOfVoice: { type: 'string', describe: 'How the answer sounds' },";

/** For each operation, the file that must use a new option, and an edit there that does. */
const USES = {
  call: [
    'workflows/call/call.ts',
    /(function loadTask\(.*\n +)const \{(.*\n)/,
    "$1let { toneOfVoice,$2if (toneOfVoice) prompt += ' Sound ' + toneOfVoice;\n",
  ],
  review: ['workflows/review/prepare.ts', /type OwnOptions = /, "$&Pick<ReviewRequest, 'toneOfVoice'> & "],
  delegate: [
    'workflows/delegate/plan/plan.ts',
    /type OwnOptions = /,
    "$&Pick<DelegateRequest, 'toneOfVoice'> & ",
  ],
};

function copySource(world) {
  const cwd = join(world.root, 'source');
  for (const name of [...SOURCE, 'LICENSE', 'package.json', 'tsconfig.json'])
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  function edit(name, pattern, replacement) {
    const text = readFileSync(join(cwd, name), 'utf8');
    expect(text).toMatch(pattern);
    writeFileSync(join(cwd, name), text.replace(pattern, replacement));
  }
  return {
    declare: (name) => edit(`workflows/${name}/options.ts`, /export const \w+Options = \{/, `$&\n${OPTION}`),
    use: (name) => edit(...USES[name]),
    typecheck: () => world.run([], { cwd, program: join(ROOT, 'node_modules/.bin/tsc') }),
    async build() {
      const script = "import { writePlugin } from './scripts/plugin.js'; await writePlugin('plugin')";
      const { code, stderr } = await world.run(['--input-type=module', '-e', script], {
        cwd,
        program: process.execPath,
      });
      expect(code, stderr).toBe(0);
      return join(cwd, 'plugin/bin/agy-dispatch');
    },
  };
}

test('a new option of a call, a review or a delegation is a type error until it is wired through', async () => {
  const source = copySource(createJobWorld());
  Object.keys(USES).forEach(source.declare);
  const { stdout } = await source.typecheck();

  expect(new Set(stdout.match(/^[\w/.-]+(?=\(\d+,\d+\): error)/gm))).toEqual(
    new Set(Object.values(USES).map(([path]) => path)),
  );
  expect(stdout).toContain('toneOfVoice');

  Object.keys(USES).forEach(source.use);
  expect(await source.typecheck()).toMatchObject({ code: 0, stdout: '' });
});

test("one declaration takes a call's option to the help, a job, a batch target and MCP", async () => {
  const world = createJobWorld();
  const source = copySource(world);
  source.declare('call');
  source.use('call');
  world.cli = await source.build();
  const lastPrompt = () => world.calls().at(-1).prompt;

  expect((await world.run(['ask', '--help'])).stdout).toMatch(/--tone-of-voice \S+\s+How the answer sounds/);

  const id = await world.startJob('Hello', '--tone-of-voice', 'calm');
  await world.finish(id);
  const { work } = JSON.parse(readFileSync(join(world.state, 'records/jobs', id, 'turn-1.json'), 'utf8'));
  expect(work.request.toneOfVoice).toBe('calm');
  expect(lastPrompt()).toContain('Sound calm');

  const batch = world.write('batch.yaml', 'objective: Hello\ntargets: [{name: one, tone_of_voice: brisk}]\n');
  await world.finish((await world.job('start', '--batch', batch)).group_id);
  expect(lastPrompt()).toContain('Sound brisk');

  const { tools, call } = await connectMcp(world);
  expect(tools.find(({ name }) => name === 'ask').inputSchema.properties).toHaveProperty('tone_of_voice');
  await call('ask', { prompt: 'Hello', tone_of_voice: 'warm' });
  expect(lastPrompt()).toContain('Sound warm');
});
