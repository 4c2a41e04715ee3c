import { expect, test } from 'vitest';
import { parseValues, tokenize } from '../../bin/cli/parse.ts';
import { COMMANDS } from '../../bin/commands/index.ts';
import released from '../samples/release-1.6/interface.json';
import { connectMcp } from '../support/mcp.js';
import { createWorld } from '../support/world.js';

// The sample lists what 1.6.2 took. `!` marks what was required, `[...]` an optional positional, a final `...` what
// may be repeated, and `=` a value: any text (X), a number (N) or one of some choices.

/** Every way to give one argument of the sample. */
function formsOf(argument) {
  const [, name, value, repeats] = /^[![]?([\w-]+)(?:=([^.]+))?(\.{3})?/.exec(argument);
  if (!name.startsWith('-')) return [Array(repeats ? 2 : 1).fill(name === 'HOOK' ? 'pre-push' : 'x')];
  if (!value) return [[name]];
  const values = { X: [name === '--vendor' ? 'agy' : 'x'], N: ['1'] }[value] ?? value.split('|');
  return values.flatMap((each) => [[name, each], Array(repeats ? 2 : 1).fill(`${name}=${each}`)]);
}

test.each(Object.entries(released.commands))(
  '%s takes all that it took, and requires no more',
  async (name, usage) => {
    const command = await COMMANDS[name]();
    const parse = (args) => () => parseValues(tokenize(args, command), command, name, []);
    const isRequired = (argument) => /^[!A-Z]/.test(argument);
    const all = usage.split(' ');
    const required = all.filter(isRequired).flatMap((argument) => formsOf(argument)[0]);

    expect(parse(required)).not.toThrow();
    for (const form of all.filter((argument) => !isRequired(argument)).flatMap(formsOf))
      expect(parse([...required, ...form]), form.join(' ')).not.toThrow();
  },
);

test('every MCP tool takes all that it took, and requires no more', async () => {
  const { tools } = await connectMcp(createWorld());
  for (const [name, usage] of Object.entries(released.tools)) {
    const { properties = {}, required = [] } = tools.find((tool) => tool.name === name)?.inputSchema ?? {};
    const inputs = usage.split(' ');

    expect(Object.keys(properties), name).toEqual(
      expect.arrayContaining(inputs.map((key) => key.replace('!', ''))),
    );
    expect(inputs, name).toEqual(expect.arrayContaining(required.map((key) => `!${key}`)));
  }
});
