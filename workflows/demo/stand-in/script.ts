import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as z from 'zod/mini';
import { join, resolve } from '../../../base/os/path.ts';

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
  /** Ends the turn with the `@@final` line of its prompt, as a model that stands by its last reply. */
  confirms: maybeTrue,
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

export type Route = 'api-key' | 'cloud' | 'account';

export const SCRIPT_PATH = process.env.STAND_IN_SCRIPT;
const argv = process.argv.slice(2);
let isRecorded = false;
let route: Route | null = null;

/** Notes how this invocation signed in, for its record. */
export function recordRoute(taken: Route) {
  route = taken;
  return taken;
}

/** Only an invocation's first record counts. */
export function recordCall(kind: 'probe' | 'turn', prompt: string | null = null) {
  if (isRecorded || !SCRIPT_PATH) return;
  isRecorded = true;
  const call = { kind, pid: process.pid, argv, cwd: process.cwd(), env: process.env, prompt, route };
  appendFileSync(`${SCRIPT_PATH}.calls`, `${JSON.stringify(call)}\n`);
}

/** Notes what a tool gave the model, so that a test can tell whether a secret reached it. */
export function recordResult(outcome: { tool: string; target?: string; result?: string; error?: string }) {
  if (SCRIPT_PATH) appendFileSync(`${SCRIPT_PATH}.results`, `${JSON.stringify(outcome)}\n`);
}

export async function chooseTurn(
  turns: ScriptedTurn[],
  prompt: string,
  schema: object | undefined,
): Promise<ScriptedTurn> {
  const matching = turns.filter(({ when }) => prompt.includes(when ?? ''));
  const turn = matching[claimPlace(matching)] ?? { steps: [{ say: 'OK' }] };
  if (turn.findings) return { ...turn, structured: replyToReview(prompt, turn.findings) };
  const final = turn.confirms && /^@@final .*/m.exec(prompt)?.[0];
  if (final) return { ...turn, steps: [...(turn.steps ?? []), { say: final }] };
  if (!turn.module) return turn;
  const { default: exported } = await import(pathToFileURL(resolve(turn.module)).href);
  const reply = await (exported.default ?? exported)({ prompt, cwd: process.cwd(), schema, argv });
  return { ...turn, ...ScriptedTurn.parse(reply) };
}

/** Claims the next turn by creating a file exclusively, so that parallel calls need no lock. */
function claimPlace(matching: ScriptedTurn[]) {
  const last = matching.length - 1;
  if (last < 1) return 0;
  const folder = `${SCRIPT_PATH}.claims`;
  const queue = createHash('sha256').update(JSON.stringify(matching)).digest('hex');
  mkdirSync(folder, { recursive: true });
  for (let place = 0; place < last; place++) {
    try {
      writeFileSync(join(folder, `${queue}-${place}`), '', { flag: 'wx' });
      return place;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  return last;
}

/** In a further round, an open finding that is among `findings` gets its id, and the others are fixed. */
function answerById(prompt: string, findings: { summary?: string }[]): object {
  const listed = prompt.split('\n## Open findings')[1]?.split('\n## ')[0];
  if (!listed) return { findings };
  const open = [...listed.matchAll(/^> (f-\w+): .*/gm)];
  const answers = findings.map((finding) => ({
    id: open.find(([line]) => line.includes(`: ${finding.summary} Trigger: `))?.[1] ?? null,
    ...finding,
  }));
  const fixed = open.map(([, id]) => id).filter((id) => !answers.some((answer) => answer.id === id));
  return { findings: answers, fixed };
}

/** A second opinion that quotes the line nearest to each finding. */
function confirmFindings(prompt: string): object {
  const opinions = prompt
    .split('\n## Finding ')
    .slice(1)
    .map((block) => {
      const [, id, file, line] = /^(\S+)\n> File: (.*)\n> Line: (.*)/.exec(block) ?? [];
      const distance = ([, number]: string[]) => Math.abs(Number(number) - (Number(line) || 0));
      const rows = [...block.matchAll(/^> (\d+)\|.(.*\w.*)$/gm)];
      const quote = rows.sort((a, b) => distance(a) - distance(b))[0]?.[2] ?? '';
      return {
        id,
        file,
        quote,
        reason: 'The trigger reaches this line.',
        answer: quote ? 'confirmed' : 'uncertain',
      };
    });
  return { opinions };
}

/** What an honest reviewer replies to a review's prompt: its findings, with the ids and the lines that it was asked to copy. */
export function replyToReview(prompt: string, findings: object[]): object {
  if (/^Give a second opinion\./m.test(prompt)) return confirmFindings(prompt);
  const lines = prompt.split('\n');
  const after = (label: string) => lines.findLast((line) => line.startsWith(label))?.slice(label.length);
  return {
    verdict: {
      review_id: after('review_id: '),
      family: after('family: '),
      content_digest: after('content_digest: '),
      verdict: findings.length > 0 ? 'MERGE WITH FIXES' : 'SAFE TO MERGE',
      criteria_checked: ['correctness'],
      ...answerById(prompt, findings),
    },
    echo: after('Echo these addresses: ')
      ?.split(', ')
      .map((address) => ({ address, text: after(`${address}| `) })),
  };
}
