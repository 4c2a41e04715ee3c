import type { Wired } from '../../base/options.ts';
import { withScratch } from '../../base/os/folders.ts';
import { rememberWorkspaceSecrets } from '../../base/secrets/workspace.ts';
import type { CallRequest } from '../../wrapper/call/request.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { compileSchema } from '../../wrapper/schema/load.ts';
import type { Context } from '../context.ts';
import { noteQuestion } from '../conversation/question.ts';
import type { CallTask } from './options.ts';
import { checkOutput, writeOutput } from './output-file.ts';
import { maskRequest } from '../../wrapper/call/resolve.ts';

/**
 * Replaces `--role` and `--continue` with what they mean now, so that a queued job is not affected by later changes.
 * It also masks the texts, so that no job stores a secret.
 */
export async function settleTask(
  given: CallTask,
  context: Context,
): Promise<Omit<CallTask, 'continue' | 'role'>> {
  const { continue: continues, role, ...task } = given;
  let settled = task;
  if (role !== undefined) {
    const { withRole } = await import('./roles.ts');
    settled = await withRole(settled, role, context.config);
  }
  if (continues) {
    const { continueLast } = await import('../conversation/follow-up.ts');
    settled = continueLast(settled, context.mayWrite);
  }
  rememberWorkspaceSecrets(settled.cwd);
  const { prompt, brief } = settled;
  return { ...settled, prompt: maskRequest(prompt), ...(brief && { brief: maskRequest(brief) }) };
}

/** Dispatches one call, falls back or repairs a new failure if asked to, and writes the output file. */
export async function makeCall(given: CallTask, context: Context): Promise<Outcome> {
  const task = await settleTask(given, context);
  const { request, output } = await loadTask(task);
  const outcome = await withScratch(async (scratch) => {
    const attached =
      task.file || task.copies || task.addDir
        ? await (await import('./attachments.ts')).attach(task, context.config, scratch)
        : {};
    const whole = { ...request, ...attached };
    // A spare vendor or a retry starts from the request again, so the request must hold what was said since.
    const onSteered = (text: string) => {
      whole.prompt += `\n\n## Added later\n${text}`;
    };
    const first = (task.fallback ?? context.config.fallback)?.length
      ? await (await import('./fallback.ts')).callInTurn(whole, task.fallback, { ...context, onSteered })
      : await context.call(whole, { ...context, onSteered });
    if (!task.autoRepair || first.verdict.nextAction !== 'repair') return first;
    const { autoRepair } = await import('../repair/repair.ts');
    return autoRepair(first, whole, { ...context, inbox: undefined });
  });
  await noteQuestion(task, outcome, context.config);
  return { ...outcome, report: await writeOutput(output, outcome.report, outcome.answer) };
}

export async function loadTask(task: Omit<CallTask, 'continue' | 'role'>) {
  const { prompt, brief, schema, output, file, copies, addDir, fallback, autoRepair, ...rest } = task;
  rest satisfies Wired<typeof rest, CallRequest>;
  // An empty prompt stays empty, so that it is refused.
  const whole = brief && prompt.trim() ? `${brief}\n\n${prompt}` : prompt;
  return {
    output: output === undefined ? undefined : checkOutput(output),
    request: { ...rest, prompt: whole, resumable: true, schema: schema && (await compileSchema(schema)) },
  };
}
