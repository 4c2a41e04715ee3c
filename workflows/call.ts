import type { Observer } from '../wrapper/call/attempt.ts';
import type { CallRequest } from '../wrapper/call/request.ts';
import { dispatch, type Outcome } from '../wrapper/dispatch.ts';
import { checkOutput, writeOutput } from '../wrapper/output-file.ts';
import { compileSchema } from '../wrapper/schema/load.ts';
import type { CallTask } from './call-task.ts';

/** A call as callers make it: one dispatch, on request the repair of a new failure, and the output file. */
export async function makeCall(task: CallTask, observer: Observer = {}): Promise<Outcome> {
  const { request, output } = await loadTask(task);
  let outcome = await dispatch(request, observer);
  if (task.autoRepair && outcome.verdict.nextAction === 'repair') {
    outcome = await (await import('./repair/auto-repair.ts')).autoRepair(outcome, request, observer);
  }
  return { ...outcome, report: await writeOutput(output, outcome.report, outcome.answer) };
}

export async function loadTask({
  schema,
  output,
  ...rest
}: CallTask): Promise<{ request: CallRequest; output?: string }> {
  return {
    output: output === undefined ? undefined : checkOutput(output),
    request: { ...rest, schema: schema && (await compileSchema(schema)) },
  };
}
