import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runInProcess } from '../support/command-line.js';
import { ASK, createOperationWorld, DELEGATE, REVIEW } from '../support/operations.js';
import { createWorld } from '../support/world.js';

describe('a fault of the machine is for the user, and still exits 3', () => {
  const expectFault = ({ code, json }, reason) => {
    expect(json).toMatchObject({ next_action: 'ask-user', reason: expect.stringMatching(reason) });
    expect(code).toBe(3);
  };
  const submitWith = (world, preload) =>
    world.run(['-r', world.write('../preload.cjs', preload), world.cli, ...ASK, '--background', '--json'], {
      program: process.execPath,
    });

  test.each([
    ['ENOSPC', 'free space'],
    ['EROFS', 'escalated permissions'],
  ])('a disk that answers %s', async (code, advice) => {
    const preload = `require('fs').writeFileSync = () => {
      throw Object.assign(new Error('${code}: write'), { code: '${code}', syscall: 'write' });
    };`;
    const result = await submitWith(createWorld(), preload);

    expectFault(result, code);
    expect(result.json.advice).toContain(advice);
  });

  test('a lock that is never released', async () => {
    const world = createWorld();
    const lock = join(world.state, 'records/jobs/queue.lock');
    mkdirSync(lock, { recursive: true });
    // Each look at the clock finds it a second later, and the lock freshly renewed.
    const preload = `let seconds = 0;
      process.uptime = () => {
        require('fs').utimesSync(${JSON.stringify(lock)}, new Date(), new Date());
        return ++seconds;
      };`;
    expectFault(await submitWith(world, preload), /stayed locked/);
  });

  describe.each([REVIEW, DELEGATE])('in %s', (...args) => {
    const withGit = (script) => (world) =>
      writeFileSync(join(world.bin, 'git'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

    test.each([
      ['a Git that always fails', withGit('echo "fatal: broken" >&2; exit 128')],
      ['no Git', (world) => Object.assign(world.env, { PATH: world.bin })],
      ['a damaged Git config', (world) => world.write('.git/config', '[[[')],
      [
        'a damaged commit',
        (world) => {
          const hash = world.git('rev-parse', 'HEAD').trim();
          const object = `.git/objects/${hash.slice(0, 2)}/${hash.slice(2)}`;
          rmSync(join(world.project, object));
          world.write(object, 'damaged');
        },
      ],
      [
        'a Git that crashes while it looks up a commit',
        withGit('case "$*" in *--verify*) kill -KILL $$;; esac; PATH=/usr/bin:/bin exec git "$@"'),
      ],
    ])('%s', async (_, damage) => {
      const world = createOperationWorld();
      damage(world);
      expectFault(await runInProcess(world, [...args, '--json']), /git/i);
    });
  });

  test("but a caller's mistake is for the caller", async () => {
    const { code, json } = await runInProcess(createWorld(), [
      'ask',
      '--prompt-file',
      'absent.txt',
      '--json',
    ]);
    expect({ code, next: json.next_action }).toEqual({ code: 3, next: 'fix-call' });
  });
});
