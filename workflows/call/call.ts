import type { Wired } from '../../base/options.ts';
import { withScratch } from '../../base/os/folders.ts';
import { rememberWorkspaceSecrets } from '../../base/secrets/workspace.ts';
import type { CallRequest } from '../../wrapper/call/request.ts';
import { maskRequest, pathFrom } from '../../wrapper/call/resolve.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { compileSchema } from '../../wrapper/schema/load.ts';
import type { Context } from '../context.ts';
import { questionOf } from '../conversation/question.ts';
import type { CallTask } from './options.ts';
import { checkOutput, writeOutput } from './output-file.ts';

type Settled = Omit<CallTask, 'continue' | 'role'>;

/** Makes one call for a user, and writes its answer to the output file if there is one. */
export async function makeCall(given: CallTask, context: Context): Promise<Outcome> {
  const task = await settleTask(given, context);
  const { request, output } = await loadTask(task, context.cwd);
  const question = questionOf(task, context.config, context.cwd);
  const run = () =>
    withScratch(async (scratch) => {
      const attached =
        task.file || task.copies || task.addDir
          ? await (await import('./attachments.ts')).attach(task, context, scratch)
          : {};
      return callOrRecover({ ...request, ...attached, question }, task, context);
    });
  const outcome = task.conversation
    ? await (await import('../conversation/hold.ts')).withConversation(task.conversation, run)
    : await run();
  return { ...outcome, report: await writeOutput(output, outcome.report, outcome.answer) };
}

/** Falls back to other vendors, and repairs a new failure, if the user asked for that. */
async function callOrRecover(request: CallRequest, task: Settled, context: Context): Promise<Outcome> {
  // A spare vendor or a retry starts from the request again, so the request must hold what was said since.
  const onSteered = (text: string) => {
    request.prompt += `\n\n## Added later\n${text}`;
  };
  const outcome = (task.fallback ?? context.config.fallback)?.length
    ? await (await import('./fallback.ts')).callInTurn(request, task.fallback, { ...context, onSteered })
    : await context.call(request, { ...context, onSteered });
  if (!task.autoRepair || outcome.verdict.nextAction !== 'repair') return outcome;
  const { autoRepair } = await import('../repair/repair.ts');
  return autoRepair(outcome, request, { ...context, inbox: undefined });
}

/**
 * Replaces `--role` and `--continue` with what they mean now, so that a queued job is not affected by later changes.
 * It also masks the texts, so that no job stores a secret.
 */
export async function settleTask(given: CallTask, context: Context): Promise<Settled> {
  const { continue: continues, role, ...rest } = given;
  const workspaceOf = ({ cwd = '.' }: Settled) => pathFrom(context.cwd, cwd);
  let task = rest;
  if (role !== undefined) {
    const { applyRole, readRoles, roleNamed } = await import('./roles.ts');
    task = applyRole(task, roleNamed(role, await readRoles(workspaceOf(task), context.config)));
  }
  if (continues) {
    const { continueLast } = await import('../conversation/follow-up.ts');
    task = continueLast(task, context.mayWrite, context.cwd);
  }
  rememberWorkspaceSecrets(workspaceOf(task));
  const { prompt, brief } = task;
  return { ...task, prompt: maskRequest(prompt), ...(brief && { brief: maskRequest(brief) }) };
}

/** Turns the options into the wrapper's request, and checks the schema and the output file before anything is spent. */
export async function loadTask(task: Settled, here?: string) {
  const { prompt, brief, schema, output, file, copies, addDir, fallback, autoRepair, ...rest } = task;
  rest satisfies Wired<typeof rest, CallRequest>;
  // An empty prompt stays empty, so that it is refused.
  const whole = brief && prompt.trim() ? `${brief}\n\n${prompt}` : prompt;
  return {
    output: output === undefined ? undefined : checkOutput(pathFrom(here, output)),
    request: { ...rest, prompt: whole, resumable: true, schema: schema && (await compileSchema(schema)) },
  };
}
