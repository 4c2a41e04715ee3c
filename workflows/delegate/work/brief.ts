import * as z from 'zod/mini';
import { isObject } from '../../../base/json.ts';
import { quote } from '../../../base/quote.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { clip } from '../../../base/text.ts';
import type { AnswerSchema } from '../../../wrapper/call/request.ts';
import { fromZod } from '../../../wrapper/schema/from-zod.ts';
import type { Rules } from '../../review/packet/rules.ts';
import { envelopeSchema, type Violation } from '../check/claims.ts';
import { describeCheck } from '../check/commands.ts';
import type { DelegateRequest } from '../options.ts';
import type { Check } from '../result.ts';
import { GO_ON, type Task } from '../task/task.ts';

const { path, change, why } = envelopeSchema.shape.files_changed.def.element.shape;
const entry = { path, change, from: z.optional(z.string()), executable: z.optional(z.boolean()), why };

/** What a worker is asked to report. It runs nothing, so it is not asked for the gate's lists of commands and tests. */
export const workerReportSchema: AnswerSchema = {
  json: fromZod(
    z.object({
      ...z.omit(envelopeSchema, { commands_run: true, tests_run: true }).shape,
      commit_message: z.optional(z.string()),
      files_changed: z.array(z.strictObject(entry)),
    }),
  ).json,
  check: (value) =>
    fromZod(envelopeSchema).check(isObject(value) ? { commands_run: [], tests_run: [], ...value } : value),
};

const list = (items: string[]) => items.map((item) => `\`${maskSecrets(item)}\``).join(', ');
const describeScope = ({ only = [] }: DelegateRequest) =>
  only.length > 0 ? [`- Change only paths that match: ${list(only)}.`] : [];

interface Setting {
  root: string;
  rules: Rules[];
  /** The latest subjects in the repository's log. */
  subjects: string[];
  /** Whether the worktree or the branch already holds edits. */
  hasBegun: boolean;
}

/** What the worker is told next. A worker that has no conversation to remember its earlier turns by gets the whole brief. */
export function writePrompt(task: Task, setting: Setting): string {
  const { message = '', handoff = '' } = task.state.name === 'working' ? task.state : {};
  const recalled = handoff && recallHandoff(handoff);
  const parts = task.conversation
    ? [recalled, message || GO_ON]
    : [writeBrief(task, setting), setting.hasBegun && EARLIER_WORK, recalled, message];
  return parts.filter(Boolean).join('\n\n');
}

const EARLIER_WORK =
  '## Earlier work\nWork on this task has begun, and its edits are on disk. Read them before you go on.';

export const ASK_FOR_HANDOFF = [
  '## Stop and hand over',
  'You have reached the limit on tool calls. Use no tool, and change no file.',
  'In a few plain sentences, with no JSON, say what is done, what is left, and where you stopped.',
].join('\n');

export const recallHandoff = (handoff: string): string =>
  `## Handoff\nThe last turn ran out of tool calls, and left this note. Check it against the files. You may use tools and edit again.\n${quote(handoff)}`;

/** The caller's request, the repository's rules and the limits that hold for every task. It needs no earlier message. */
function writeBrief(
  { request, notes, base_failures = [] }: Task,
  { root, rules, subjects }: Setting,
): string {
  const { prompt, brief, tidy, verify = [] } = request;
  return [
    prompt.trim(),
    ...(brief
      ? [`\n## Your role\nFollow it where the limits below allow.\n${quote(maskSecrets(brief))}`]
      : []),
    ...notes.map((note) => `\n## Added later\n${note}`),
    ...rules.map(
      ({ path, text }) =>
        `\n## The repository's rules, from ${path}\nFollow them where the limits below allow.\n${quote(text)}`,
    ),
    ...(base_failures.length > 0
      ? [`\n## How the checks failed before any work on this task\n${describeFailures(base_failures)}`]
      : []),
    ...(subjects.length > 0
      ? [`\n## The latest subjects in the repository's log\n${quote(subjects.join('\n'))}`]
      : []),
    '',
    '## Standing limits',
    `- Work only on files under ${JSON.stringify(root)}, and never on \`.git\`.`,
    ...describeScope(request),
    '- Stay local: no commit, push, publishing or network, and no use of credentials.',
    '- Do not build, install or run tests yourself.',
    ...(tidy
      ? [
          `- ${list([tidy])} is run on your edits, and its changes are kept, so leave formatting, generated files and lockfiles to it as far as it makes them. To have it applied to a file that you did not edit, list that file as modified.`,
        ]
      : []),
    ...(verify.length > 0
      ? [`- After you, these are run in a fresh clone, and must pass: ${list(verify)}.`]
      : []),
    '- You may update a test that asserts the very behaviour that you were asked to change, and must say so in your summary. Never weaken, skip or delete any other check.',
    '- To delete a file, list it as deleted, and that is done for you.',
    '- To rename a file, make any edits at its old path, and list the new path as renamed, with the old one in `from`. It is moved for you, so never type it again.',
    '- To make a file executable, list it with `executable` set to true. To undo that, set it to false, which works only if the task changes nothing else in the file.',
    '- End with the JSON report. files_changed must list every file that you created, modified, renamed or deleted, relative to the root. Git is checked against it.',
    "- In commit_message, describe the whole change since the task began, not this turn or this conversation: a subject in the manner of the repository's log and, if it needs one, a body that says why.",
    '- Where the request leaves something open, make a sensible assumption, and state it in your summary. If you cannot finish without a person, say so with status, requires_human and open_questions.',
  ].join('\n');
}

export function writeNote(note: string, request: DelegateRequest): string {
  return [
    '## From the person who gave you the task',
    note,
    '',
    ...describeScope(request),
    'Your edits so far are on disk. Go on, and report again.',
  ].join('\n');
}

export const describeFailures = (checks: Check[]): string =>
  checks
    .filter(({ passed }) => !passed)
    .map((check) => `\`${check.command}\` ${describeCheck(check)}. From its output:\n${quote(check.output)}`)
    .join('\n\n');

export const describeViolations = (violations: Violation[]): string =>
  violations
    .slice(0, 50)
    .map(({ path, problem }) => maskSecrets(`- ${JSON.stringify(maskSecrets(path))} ${problem}.`))
    .join('\n');

export const writeFeedback = (checks: Check[]): string =>
  `## Failed checks\nYour edits so far are on disk, but these checks fail in a fresh clone. Fix the cause, not the check, and report again.\n\n${describeFailures(checks)}`;

/** `undoing` is a diff that would put back the files which were changed outside the scope. */
export function writeCorrection(reason: string, violations: Violation[], undoing: string): string {
  return [
    `## Put this right\nYour edits are on disk, but ${reason}.`,
    describeViolations(violations),
    'Report each change that you meant, and undo any other. List a file that you should not have created as deleted. Reading a file is no command, so report no commands or tests.',
    ...(undoing
      ? [`This diff would put back what you changed outside the scope:\n${quote(clip(undoing, 20_000))}`]
      : []),
  ].join('\n');
}
