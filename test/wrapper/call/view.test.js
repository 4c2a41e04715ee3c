import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

const call = async (world, ...args) => (await world.run(['--json', '--prompt', 'Go.', ...args])).json;
const says = (say) => ({ steps: [{ say }] });
/** agy ends its turn at a read that no rule covers. */
const SOFTLY_DENIED = { steps: [{ read: '/no-such-folder/notes.txt' }, { say: 'Never said.' }] };

function worldWithSecrets(script) {
  const world = createInProcessWorld(script);
  world.initRepo({ '.gitignore': '*.sql\n', 'a.txt': 'alpha', 'dump.sql': 'rows', 'secrets.yaml': 'key' });
  symlinkSync(world.write('../outside.txt', 'far'), join(world.project, 'link.txt'));
  return world;
}

test.each([
  [['--prompt', 'Go.']],
  [['--prompt', 'Go.', '--cwd', '..', '--sandbox', 'workspace-write']],
  [['review', '--legs', 'agy', '--cwd', '.']],
  [['delegate', '--prompt', 'Go.', '--verify', 'true', '--cwd', '.']],
])('%j is refused in a home folder that is a repository', async (args) => {
  const world = createWorld();
  world.git('init', world.home);

  const { code, json } = await world.run([...args, '--json'], { cwd: world.home });

  expect([code, json.reason]).toEqual([3, expect.stringContaining('your whole home folder')]);
  expect(world.calls()).toEqual([]);
});

test('a permissive call has no boundary, and gets no list of the home folder', async () => {
  const world = createInProcessWorld({ turns: [{ steps: [{ read: '.env' }, { say: 'Read.' }] }] });
  for (const name of ['.env', 'diary.txt']) world.write(join(world.home, name), 'text');

  expect((await call(world, '--sandbox', 'permissive', '--cwd', world.home)).classification).toBe('ok');
  expect(world.calls()[0].prompt).not.toContain('diary');
});

test.each(['dump.sql', 'secrets.yaml', '.git/config', 'link.txt'])(
  'a read of %s that succeeds ends the call, and nothing that the model said is kept',
  async (name) => {
    const world = worldWithSecrets();
    const read = { read: join(world.project, name), unchecked: true };
    world.script({ turns: [{ steps: [{ say: 'QUOTED' }, read, { say: 'QUOTED' }] }] });

    const report = await call(world);

    expect(report).toMatchObject({
      classification: 'vendor-error',
      reason: expect.stringContaining('hidden from it'),
      answer: null,
      partial_answer_file: null,
      conversation_id: null,
    });
    const stored = readdirSync(world.state, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    for (const entry of stored)
      expect(readFileSync(join(entry.parentPath, entry.name), 'utf8')).not.toContain('QUOTED');
  },
);

test('a conversation in which a hidden file was read cannot be resumed', async () => {
  const world = worldWithSecrets();
  const read = { read: join(world.project, 'dump.sql'), unchecked: true };
  world.script({ turns: [says('Hello.'), { steps: [read] }, says('QUOTED')] });
  const resume = ['--conversation', (await call(world)).conversation_id];

  expect((await call(world, ...resume)).reason).toContain('hidden from it');
  expect((await call(world, ...resume)).classification).toBe('config-conflict');
  expect(world.calls()).toHaveLength(2);
});

test('a turn that ends at a refused read is resumed, twice at most', async () => {
  const world = createInProcessWorld({ turns: [SOFTLY_DENIED, SOFTLY_DENIED, says('Done without it.')] });

  const report = await call(world);

  expect(report).toMatchObject({ classification: 'ok', answer: 'Done without it.\n', attempts: 3 });
  expect(world.calls()[1].argv).toContain(report.conversation_id);
  expect(world.calls()[1].prompt).toContain('Go on with the request without it');

  world.script({ turns: [SOFTLY_DENIED] });
  expect(await call(world)).toMatchObject({ classification: 'config-conflict', attempts: 3 });
});
