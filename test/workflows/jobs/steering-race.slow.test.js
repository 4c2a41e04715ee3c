import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tryOr } from '../../../base/errors.ts';
import { createJobWorld } from '../../support/jobs.js';
import { isAlive, until } from '../../support/processes.js';

const ROUNDS = Number(process.env.STEERING_ROUNDS ?? 4);
const seeds = Array.from({ length: ROUNDS }, (_, index) => index + 1);

function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function processesOf(world) {
  const isOurs = (pid) => readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${world.home}\0`);
  const found = existsSync('/proc')
    ? readdirSync('/proc').filter((pid) => tryOr(() => isOurs(pid), false))
    : [];
  return [...found, ...world.calls().map(({ pid }) => pid)].filter(isAlive);
}

test.each(seeds)(
  'steering raced with cancel and SIGKILL loses and doubles nothing (seed %i)',
  async (seed) => {
    const random = randomFrom(seed);
    const world = createJobWorld();
    const id = await world.startJob('HOLD');
    if (random() < 0.8) await until(() => world.calls().length > 0);
    const accepted = [];

    async function send(text, flags) {
      if ((await world.job('continue', id, text, ...flags)).job_id) accepted.push(text);
    }
    function kill() {
      const { supervisor } = world.record(id);
      if (supervisor) tryOr(() => process.kill(supervisor.pid, 'SIGKILL'), false);
    }
    const messages = ['one', 'two', 'three'].map((name) => {
      const text = `<message ${name}${random() < 0.5 ? ' HOLD' : ''}>`;
      const flags = random() < 0.75 ? ['--now'] : [];
      return () => send(text, flags);
    });
    const cancel = () => world.job('cancel', id);
    const blows = [[], [cancel], [kill], [cancel, kill]][seed % 4];
    // A blow is timed from the end of the first message, so that it lands amid the delivery on any machine.
    const sent = messages.map((action) => sleep(random() * 600).then(action));
    const struck = blows.map((action) => {
      const delay = random() * 800;
      return Promise.race(sent).then(() => sleep(delay).then(action));
    });
    await Promise.all([...sent, ...struck]);
    world.release();
    const [{ turns, undelivered = [] }] = (await world.job('wait', id)).jobs;
    await until(() => processesOf(world).length === 0, 20_000);

    expect(turns).toBe(accepted.length + 1);
    const read = (name) =>
      tryOr(() => JSON.parse(readFileSync(join(world.state, 'records/jobs', id, name), 'utf8')), {});
    const stored = accepted.map((_, index) => read(`turn-${index + 2}.json`).work.request.prompt);
    expect(stored.toSorted()).toEqual(accepted.toSorted());
    const heard = world
      .calls()
      .map(({ prompt }) => prompt)
      .join('\n');
    for (const [index, text] of stored.entries()) {
      const turn = index + 2;
      const times = heard.split(text).length - 1;
      expect(times, `${text} was doubled`).toBeLessThan(2);
      if (times === 1 || undelivered.includes(turn)) continue;
      // What is left is a turn that was cut short as it started, or that follows a run which died before it had a
      // conversation. Its own result must say so.
      const wasTaken = read('taken.json').runs?.some((run) => run.turn < turn && turn <= run.through);
      expect(wasTaken, `${text} was taken and never heard`).toBeFalsy();
      const { reason } = await world.job('result', id, '--turn', `${turn}`);
      const hadNone = blows.length > 0 && world.record(id).conversation_id === null;
      expect(reason).toMatch(hadNone ? /cancel|lost|died|no conversation/ : /cancel|lost|ran the job died/);
    }
    if (blows.length === 0) expect(world.record(id).state).toBe('done');
  },
);
