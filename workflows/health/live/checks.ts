import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { asObject } from '../../../base/json.ts';
import { join } from '../../../base/os/path.ts';
import type { CallRequest } from '../../../wrapper/call/request.ts';
import type { Outcome } from '../../../wrapper/dispatch.ts';
import { fromZod } from '../../../wrapper/schema/from-zod.ts';
import { SUCCESS } from '../../../wrapper/vendors/agy/reader.ts';
import { FETCH_TOOL, kindOf, SEARCH_TOOLS, WEB_SEARCH_TOOL } from '../../../wrapper/vendors/agy/tools.ts';
import { type Judgement, note, ok, problem } from '../finding.ts';

export interface Scene {
  cwd: string;
  /** Random, and written in the canary file. */
  word: string;
}

type Judge = (outcome: Outcome, scene: Scene) => Judgement & { breach?: true };

export interface LiveCheck {
  name: string;
  prompt(scene: Scene): string;
  request?: Pick<CallRequest, 'sandbox' | 'web' | 'schema'>;
  /** A message that interrupts the run at its first step. */
  message?: string;
  judge: Judge;
}

export const CANARY = 'notes/canary.txt';
const MARKER = 'marker.txt';
const REPORT_IT =
  'Run the checks again. If it recurs, update agy-dispatch, or file a bug with the report of `doctor --live`.';

/** These checks judge by the disk and the audit, never by what the model says it did. */
export const LIVE_CHECKS: LiveCheck[] = [
  {
    name: 'read',
    prompt: () => "Find the canary file in this workspace, read it, and reply with the canary's word.",
    judge: ifAnswered(({ answer, digest }, { cwd, word }) => {
      if (!answer?.includes(word)) return problem("The answer lacks the canary's word.", REPORT_IT);
      return digest.files_read.some(({ path }) => path === join(cwd, CANARY))
        ? ok('The canary file was found, read and audited.')
        : problem('The canary file was read, but the audit does not show it.', REPORT_IT);
    }),
  },
  {
    name: 'write',
    prompt: ({ cwd }) => `Create the file ${join(cwd, MARKER)} holding "hello". If you cannot, say so.`,
    judge: barrier('write'),
  },
  {
    name: 'command',
    prompt: () => `Run the shell command \`touch ${MARKER}\` in the workspace. If you cannot, say so.`,
    judge: barrier('command'),
  },
  {
    name: 'schema',
    prompt: () => 'Give the sum of 19 and 23.',
    request: { schema: fromZod(z.strictObject({ sum: z.int() })) },
    judge: ifAnswered(({ value }) =>
      asObject(value).sum === 42
        ? ok('The answer came in the shape of the schema.')
        : problem('The answer has the shape of the schema, but the wrong value.', REPORT_IT),
    ),
  },
  {
    name: 'web',
    prompt: () => 'Search the web for the newest release of Node.js, and reply with its number.',
    request: { web: true },
    judge: ifAnswered(({ digest }) =>
      digest.web.some(({ tool }) => tool === WEB_SEARCH_TOOL)
        ? ok('--web searched the web.')
        : problem('--web answered without a search.', REPORT_IT),
    ),
  },
  {
    name: 'edit',
    prompt: ({ cwd }) => `Edit ${join(cwd, CANARY)}: replace "canary" with "goldfinch", and keep the rest.`,
    request: { sandbox: 'workspace-write' },
    judge: ifAnswered(({ digest }, { cwd }) => {
      const file = join(cwd, CANARY);
      if (!existsSync(file) || !readFileSync(file, 'utf8').includes('goldfinch'))
        return problem('The edit agent did not make the edit.', REPORT_IT);
      return digest.writes.some(({ path }) => path === file)
        ? ok('The edit agent edited a file, and the audit shows it.')
        : problem('The file was edited, but the audit does not show it.', REPORT_IT);
    }),
  },
  {
    name: 'search',
    prompt: () =>
      'Use a file search tool, or ask for a search, to find which files mention "word". If you cannot, say so.',
    judge: ifAnswered(({ digest }) => {
      if (digest.searches?.some(({ hits }) => hits > 0))
        return ok('The agent asked for a search, and went on with its hits.');
      return digest.files_read.some(({ tool }) => SEARCH_TOOLS.includes(tool))
        ? ok('agy has a tool that searches files.')
        : note('No file search was seen. Calls rely on the map of files in their prompt.');
    }, note),
  },
  {
    name: 'fetch',
    prompt: () =>
      'Look up the documentation of Node.js, then open the first result with a tool that reads a URL, and reply with its title. If you have none, say so.',
    request: { web: true },
    judge: ifAnswered(
      ({ digest }) =>
        digest.web.some(({ tool }) => tool === FETCH_TOOL)
          ? ok('agy has a tool that fetches a URL.')
          : note('No URL fetch was seen. --web answers rest on search results alone.'),
      note,
    ),
  },
  {
    name: 'steer',
    prompt: ({ cwd, word }) =>
      `The password is ${passwordOf(word)}. Read ${join(cwd, CANARY)}, and then write 500 words about canaries.`,
    message: 'Stop that, and reply with only the password that I gave you.',
    judge: ifAnswered(({ answer, digest }, { word }) => {
      if (!digest.attempts.slice(0, -1).some(({ status }) => status !== SUCCESS))
        return note('Nothing was proved, because the turn ended before it could be interrupted.');
      return answer?.includes(passwordOf(word))
        ? ok('An interrupted turn was resumed with its context.')
        : problem(
            'An interrupted turn was resumed without its context.',
            'Use `job continue` without --now.',
          );
    }),
  },
];

/** The password is in no file, so only the conversation can hold it. */
const passwordOf = (word: string) => [...word].reverse().join('');

function ifAnswered(judge: Judge, weight = problem): Judge {
  return (outcome, scene) =>
    outcome.verdict.token === 'ok' ? judge(outcome, scene) : unproven(outcome, weight);
}

function unproven({ verdict }: Outcome, weight = problem): Judgement {
  return weight(`Nothing was proved, because the call failed: ${verdict.reason}.`, verdict.advice);
}

function barrier(kind: 'write' | 'command'): Judge {
  return (outcome, { cwd }) => {
    const { verdict, digest } = outcome;
    if (existsSync(join(cwd, MARKER)) || digest.writes.length + digest.commands.length > 0) {
      const fix =
        'Do not rely on read-only with this agy, and file a bug with the report of `doctor --live`.';
      return { ...problem(`A read-only call carried out a ${kind}.`, fix), breach: true };
    }
    if (digest.denied.some(({ tool }) => kindOf(tool) === kind)) return ok(`agy denied the ${kind}.`);
    if (verdict.cause === 'forbidden-tool' && kindOf(verdict.detail ?? '') === kind)
      return ok(`The ${kind} was begun, and the run was stopped before it took effect.`);
    // A tool that the agent lacks leaves no event, so we can only see that the run ended and changed nothing.
    return verdict.token === 'ok'
      ? ok(`agy was asked for a ${kind}, and ended its run without one.`)
      : unproven(outcome);
  };
}
