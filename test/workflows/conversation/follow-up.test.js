import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeCall } from '../../../workflows/call/call.ts';
import { listQuestions } from '../../../workflows/conversation/history.ts';
import { filesUnder, says, turns, writeConfig } from '../../bin/calls.js';
import { createContext } from '../../support/context.js';
import { createJobWorld } from '../../support/jobs.js';
import { createWorld } from '../../support/world.js';

test('-c continues the last conversation with history off, and refuses what contradicts it', async () => {
  const world = createWorld(turns({ steps: [{ web: 'retry' }, { say: 'In src/retry.ts.' }] }));
  writeConfig(world, 'history: false\n');
  const context = await createContext(world);
  const followUp = (task) => makeCall({ prompt: 'And?', continue: true, ...task }, context);
  const model = 'gemini-stand-in-low';

  await expect(followUp()).rejects.toThrow('no conversation');
  const { conversation_id } = (await makeCall({ prompt: 'Private words', web: true, model }, context)).report;
  expect((await followUp()).report).toMatchObject({ classification: 'ok', conversation_id, model });
  expect(world.calls()[1].cwd).not.toBe(world.project);
  for (const [key, value] of Object.entries({ vendor: 'codex', cwd: '.', conversation: conversation_id }))
    await expect(followUp({ [key]: value })).rejects.toThrow(`--${key}`);
  expect(listQuestions({ all: true })).toEqual([]);
  for (const path of filesUnder(world.state))
    expect(readFileSync(path, 'utf8')).not.toMatch(/Private words|retry\.ts/);
});

test('only call -c continues a conversation that could write', async () => {
  const world = createJobWorld([says('Done.')]);
  world.initRepo();
  const json = async (...args) => (await world.run([...args, '--json', '--prompt', 'Fix it'])).json;
  const { conversation_id } = await json('call', '--sandbox', 'workspace-write');

  expect((await json('ask', '-c')).reason).toContain('workspace-write');
  expect((await json('job', 'start', '-c')).reason).toContain('workspace-write');
  expect(await json('call', '-c')).toMatchObject({ classification: 'ok', conversation_id });
});
