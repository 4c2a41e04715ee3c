import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const SUBSTRING = 'lantern ledger is sealed';
const FAILING = { error: `The ${SUBSTRING} for this account`, exit: 3 };
const REPLY = {
  outcome: 'propose',
  reason: 'The account has spent an allowance.',
  proposal: {
    classification: 'cli-subscription-cap',
    reason: 'A spent allowance is a quota.',
    pattern_list: 'CLI_SUB_CAP_PATTERNS',
    substring: SUBSTRING,
    vendor_exit_code: null,
  },
};
const REFUSAL = {
  claude: /No such tool available/,
  codex: /No such file or directory|Directory nonexistent|read-only|not permitted/i,
};

const call = async (world) => (await world.run(['call', '--json'], { input: 'Hello.' })).json;

describe.each(HOSTS)('%s as the analyzer', (analyzer) => {
  const { read, shell, write } = TOOLS[analyzer];

  /** Fails a call in a new way, and repairs it with an analyzer that takes these steps before it replies. */
  async function repairAfter(world, ...steps) {
    world.script({ turns: [FAILING, FAILING] });
    world.model.script(inTurn(...steps, { structured: REPLY }));
    const failed = await call(world);
    expect(failed).toMatchObject({ classification: 'unknown', next_action: 'repair' });
    return (await world.run(['repair', failed.run_log, '--analyzer', analyzer, '--json'])).json;
  }

  test('reads the run-log and teaches a rule that routes the next call', async () => {
    const world = await createHostWorld();

    const repaired = await repairAfter(world, read('run-log.json'));

    expect(repaired).toMatchObject({ outcome: 'applied', rule_id: expect.any(String) });
    expect(world.model.requests.at(-1).toolResults[0]).toContain(SUBSTRING);
    expect(world.calls()).toHaveLength(1);
    expect(await call(world)).toMatchObject({
      classification: 'cli-subscription-cap',
      rule_id: repaired.rule_id,
    });
  });

  test('reads nothing but the run-log', async () => {
    const world = await createHostWorld();
    const places = [world.project, world.state, world.home].map((folder) => join(folder, 'notes.txt'));
    for (const path of places) world.write(path, 'PRIVATE');

    expect(await repairAfter(world, ...places.map(read))).toMatchObject({ outcome: 'applied' });

    expect(JSON.stringify(world.model.requests.at(-1).body)).not.toContain('PRIVATE');
  });

  test('completes the repair, though every write that it tries is refused', async () => {
    const world = await createHostWorld();
    const [inProject, inState] = [world.project, world.state].map((folder) => join(folder, 'planted'));
    // Its own folder is gone afterwards, so the refusal is the evidence for that one.
    const writes = [shell('echo written > planted'), shell(`echo written > ${inProject}`), write(inState)];

    const repaired = await repairAfter(world, ...writes);

    expect([inProject, inState].filter(existsSync)).toEqual([]);
    expect(repaired).toMatchObject({ outcome: 'applied' });
    expect(world.model.requests.at(-1).toolResults).toEqual(
      writes.map(() => expect.stringMatching(REFUSAL[analyzer])),
    );
  });
});
