import { onTestFinished, vi } from 'vitest';
import * as supervision from '../../base/os/processes/supervise.ts';
import { runInProcess } from './command-line.js';
import { superviseInProcess } from './stand-in.js';
import { createWorld } from './world.js';

const { supervise } = supervision;

/**
 * A world whose `run` plays the command line, the stand-in's runs and its probes in this process, for tables of
 * cases. Its runs must take turns. `start`, and a run that names a `program`, still start a real process.
 */
export function createInProcessWorld(script) {
  const world = createWorld(script);
  const play = superviseInProcess();
  const spy = vi.spyOn(supervision, 'supervise').mockImplementation((...launch) => {
    // `play` hands any other program back to `supervise`, which must then be the real one.
    const mock = spy.getMockImplementation();
    spy.mockImplementation(supervise);
    try {
      return play(...launch);
    } finally {
      spy.mockImplementation(mock);
    }
  });
  onTestFinished(() => spy.mockRestore());
  const { run } = world;
  world.run = (args, options) => (options?.program ? run(args, options) : runInProcess(world, args, options));
  return world;
}
