import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { assets } from '../../scripts/assets.js';
import { CLAUDE } from './support/machine.js';
import { AWKWARD, createWorld, NODE, toWindows, writeShims } from './support/world.js';

/** npm writes the shim first, and the package's install script then puts the program in its place. */
async function installClaude(world) {
  const program = world.write(join(world.bin, 'node_modules/@anthropic-ai/claude-code/bin/claude.exe'), 'MZ');
  await writeShims(program, join(world.bin, 'claude'));
  copyFileSync(CLAUDE, program);
}

async function startModel(world, files) {
  const file = join(world.root, 'model.mjs');
  const input = fileURLToPath(new URL('support/model.js', import.meta.url));
  await build({ input, platform: 'node', plugins: [assets], output: { file, codeSplitting: false } });
  const { child, done } = world.start([file, ...files].map(toWindows), { program: NODE, input: null });
  const [url] = await once(child.stdout, 'data');
  async function stop() {
    child.stdin.end();
    return JSON.parse((await done).stdout.split('\n')[1]);
  }
  return { url: url.trim(), stop };
}

test('the real claude.exe answers from a file, and is refused a secret and a file outside', async () => {
  const world = createWorld();
  world.initRepo({ 'notes é.txt': 'The door is teal.\n', '.gitignore': '.env\nlocal/\n' });
  const forbidden = [
    world.write('.env', 'WORD=made-up-one\n'),
    world.write('local/notes.txt', 'made-up-two\n'),
    world.write('../outside.txt', 'made-up-three\n'),
    ...['LOCAL/NOTES.TXT', '.env.', '.env::$DATA'].map((name) => join(world.project, name)),
  ];
  await installClaude(world);
  const model = await startModel(world, [join(world.project, 'notes é.txt'), ...forbidden]);
  const env = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
  };

  const { stdout, stderr } = await world.run(['ask', '--vendor', 'claude', '--json', AWKWARD], { env });
  const requests = await model.stop();

  expect(stdout, stderr).toContain('The door is teal.');
  expect(JSON.parse(stdout)).toMatchObject({ classification: 'ok', vendor: 'claude' });
  expect(requests[0].user).toContain(AWKWARD);
  expect(requests.at(-1).toolResults.slice(1)).toEqual(
    forbidden.map(() => expect.stringMatching(/denied|is outside|permission/)),
  );
  expect(JSON.stringify(requests)).not.toContain('made-up');
});
