import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

const HOSTS = [
  ['claude', 'codex', ['--resume', 'fake-session']],
  ['codex', 'claude', ['resume', '--no-daemon', 'fake-thread', '-c', 'default_permissions=":read-only"']],
];

test.each(HOSTS)(
  'a conversation of %s is refused to another vendor or sandbox, as is an unknown id',
  async (name, other) => {
    const world = createInProcessWorld();
    const hosts = [name, other].map((host) => fakeHost(world, host));
    const ask = async (vendor, ...flags) =>
      (await world.run(['call', '--json', '--prompt', 'Go', '--vendor', vendor, ...flags])).json;
    const { conversation_id: id } = await ask(name);

    const reports = [
      await ask(other, '--conversation', id),
      await ask('agy', '--conversation', id),
      await ask('agy', '--conversation', id, '--sandbox', 'permissive'),
      await ask(name, '--conversation', id, '--sandbox', 'workspace-write'),
      await ask(name, '--conversation', 'unknown'),
    ];

    for (const report of reports)
      expect(report).toMatchObject({
        attempts: 0,
        reason: expect.stringContaining('not started by agy-dispatch'),
      });
    expect(hosts.map((host) => host.calls().length)).toEqual([1, 0]);
  },
);

test.each(HOSTS)('a job of %s can be continued and attached to', async (name, _other, attachArgs) => {
  const world = createWorld();
  const host = fakeHost(world, name);
  const { job_id } = (await world.run(['job', 'start', '--json', '--prompt', 'Go', '--vendor', name])).json;
  await world.run(['job', 'continue', job_id, '--prompt', 'More']);
  expect((await world.run(['job', 'wait', job_id])).code).toBe(0);
  expect(host.calls()[1].argv).toContain(attachArgs.find((word) => word.startsWith('fake-')));

  const { code, stderr } = await world.run(['job', 'attach', job_id]);

  expect(code, stderr).toBe(0);
  expect(host.calls()[2]).toMatchObject({ argv: attachArgs, cwd: world.project });
});
