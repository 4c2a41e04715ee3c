import type { Wired } from '../../base/options.ts';
import { withScratch } from '../../base/os/folders.ts';
import { rememberWorkspaceSecrets } from '../../base/secrets/workspace.ts';
import type { CallRequest } from '../../wrapper/call/request.ts';
import { maskRequest, pathFrom } from '../../wrapper/call/resolve.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { compileSchema } from '../../wrapper/schema/load.ts';
import type { Context } from '../context.ts';
import { questionOf } from '../conversation/question.ts';
import type { CallInput } from './options.ts';
import { checkOutput, writeOutput } from './output-file.ts';
import { widerWorkspace } from './workspace.ts';

type Settled = Omit<CallInput, 'continue' | 'role'>;

/** Makes one call for a user, and writes its answer to the output file if there is one. */
export async function makeCall(given: CallInput, context: Context): Promise<Outcome> {
  const input = await settleInput(given, context);
  const { request, output } = await loadTask(input, context.cwd);
  const question = questionOf(input, context.config, context.cwd);
  const run = () =>
    withScratch(async (scratch) => {
      const attached =
        input.file || input.copies || input.addDir
          ? await (await import('./attachments.ts')).attach(input, context, scratch)
          : {};
      return callOrRecover({ ...request, ...attached, question }, input, context);
    });
  const outcome = input.conversation
    ? await (await import('../conversation/hold.ts')).withConversation(input.conversation, run)
    : await run();
  return { ...outcome, report: await writeOutput(output, outcome.report, outcome.answer) };
}

/** Falls back to other vendors, and repairs a new failure, if the user asked for that. */
async function callOrRecover(request: CallRequest, input: Settled, context: Context): Promise<Outcome> {
  // A spare vendor or a retry starts from the request again, so the request must hold what was said since.
  const onSteered = (text: string) => {
    request.prompt += `\n\n## Added later\n${text}`;
  };
  const outcome = (input.fallback ?? context.config.fallback)?.length
    ? await (await import('./fallback.ts')).callInTurn(request, input.fallback, { ...context, onSteered })
    : await context.call(request, { ...context, onSteered });
  if (!input.autoRepair || outcome.verdict.nextAction !== 'repair') return outcome;
  const { autoRepair } = await import('../repair/repair.ts');
  return autoRepair(outcome, request, { ...context, inbox: undefined });
}

/**
 * Replaces `--role`, `--continue` and a missing `--cwd` with what they mean now, so that a queued job is not affected
 * by later changes. It also masks the texts, so that no job stores a secret.
 */
export async function settleInput(given: CallInput, context: Context): Promise<Settled> {
  const { continue: continues, role, ...rest } = given;
  const workspaceOf = ({ cwd = '.' }: Settled) => pathFrom(context.cwd, cwd);
  let input = rest;
  if (role !== undefined) {
    const { applyRole, readRoles, roleNamed } = await import('./roles.ts');
    input = applyRole(input, roleNamed(role, await readRoles(workspaceOf(input), context.config)));
  }
  if (continues) {
    const { continueLast } = await import('../conversation/follow-up.ts');
    input = continueLast(input, context.mayWrite, context.cwd);
  }
  if (input.cwd === undefined && !input.web && (input.sandbox ?? 'read-only') === 'read-only')
    input = { ...input, cwd: await widerWorkspace(context.cwd, context.config, input) };
  rememberWorkspaceSecrets(workspaceOf(input));
  const { prompt, brief } = input;
  return { ...input, prompt: maskRequest(prompt), ...(brief && { brief: maskRequest(brief) }) };
}

/** Turns the options into the wrapper's request, and checks the schema and the output file before anything is spent. */
export async function loadTask(input: Settled, here?: string) {
  const { prompt, brief, schema, output, file, copies, addDir, fallback, autoRepair, ...rest } = input;
  rest satisfies Wired<typeof rest, CallRequest>;
  // An empty prompt stays empty, so that it is refused.
  const whole = brief && prompt.trim() ? `${brief}\n\n${prompt}` : prompt;
  return {
    output: output === undefined ? undefined : checkOutput(pathFrom(here, output)),
    request: { ...rest, prompt: whole, resumable: true, schema: schema && (await compileSchema(schema)) },
  };
}
