import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';

const text = z.string();
const maybeText = z.optional(text);
const maybeTrue = z.optional(z.boolean());
const maybeInteger = z.optional(z.int());

/** The ways in which a step gets past agy's own checks. */
const faults = {
  /** It needs neither the tool nor an approval, and pauses before it acts. A deny rule still stops it. */
  leak: maybeTrue,
  /** No rule stops it. */
  unchecked: maybeTrue,
  /** No rule stops it and no event shows it, so only a sandbox can. */
  unseen: maybeTrue,
};

const ToolStep = z.union([
  z.strictObject({ read: text, ...faults }),
  z.strictObject({ search: text, ...faults }),
  z.strictObject({ write: text, content: text, ...faults }),
  z.strictObject({ edit: text, content: text, ...faults }),
  z.strictObject({ command: text, ...faults }),
  z.strictObject({ web: text, ...faults }),
  z.strictObject({ fetch: text, ...faults }),
  z.strictObject({ tool: text, parameters: z.optional(z.record(text, z.unknown())), ...faults }),
  z.strictObject({ subagent: text, ...faults }),
]);

const Step = z.union([
  ToolStep,
  z.strictObject({ say: text }),
  z.strictObject({ line: text }),
  z.strictObject({ sleep: z.number() }),
  z.strictObject({ awaitFile: text }),
  z.strictObject({ hang: z.literal(true) }),
  z.strictObject({ freeze: z.literal(true) }),
  z.strictObject({ flood: z.number() }),
  z.strictObject({ child: text }),
]);

export const ScriptedTurn = z.strictObject({
  when: maybeText,
  steps: z.optional(z.array(Step)),
  structured: z.optional(z.unknown()),
  /** Answers a review's prompt with these findings, in place of `structured`. */
  findings: z.optional(z.array(z.record(text, z.unknown()))),
  error: maybeText,
  code: maybeInteger,
  stderr: maybeText,
  exit: maybeInteger,
  linger: maybeTrue,
  ignoreSigterm: maybeTrue,
  newConversation: maybeTrue,
  raw: z.optional(z.strictObject({ stdout: text, stderr: maybeText, exit: maybeInteger })),
  module: maybeText,
});

const ProbeReply = z.strictObject({
  stdout: maybeText,
  stderr: maybeText,
  exit: maybeInteger,
  hang: maybeTrue,
});
const ProbeName = z.enum(['--version', '--help', 'models', 'changelog', 'plugins', 'update', 'usage']);

const Script = z.strictObject({
  version: z._default(text, '1.5.18'),
  signedOut: maybeTrue,
  models: z._default(z.array(text), [
    'gemini-stand-in-high',
    'gemini-stand-in-low',
    'claude-stand-in',
    'gpt-stand-in',
  ]),
  probes: z.optional(z.partialRecord(ProbeName, ProbeReply)),
  turns: z._default(z.array(ScriptedTurn), []),
});

export type Script = z.input<typeof Script>;
export type LoadedScript = z.output<typeof Script>;
export type ScriptedTurn = z.output<typeof ScriptedTurn>;
export type Step = z.output<typeof Step>;
export type ToolStep = z.output<typeof ToolStep>;
export type ProbeName = z.output<typeof ProbeName>;
export type ProbeReply = z.output<typeof ProbeReply>;

export function loadScript(path: string | undefined): LoadedScript {
  return Script.parse(path ? JSON.parse(readFileSync(path, 'utf8')) : {});
}
