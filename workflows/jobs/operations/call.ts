import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { UsageError } from '../../../base/errors.ts';
import { storedSchema } from '../../../base/option-schemas.ts';
import { resolve } from '../../../base/os/path.ts';
import { writePrivate } from '../../../base/store/files.ts';
import { bookkeep } from '../../../base/warnings.ts';
import { reportSchema } from '../../../wrapper/call/report-schema.ts';
import { resolveCall } from '../../../wrapper/call/resolve.ts';
import { requireTerms } from '../../../wrapper/sign-in.ts';
import { requireBinary } from '../../../wrapper/vendors/binary.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { copyFiles, sizeOf } from '../../call/attachments.ts';
import { loadTask, makeCall, settleInput } from '../../call/call.ts';
import { readSpares } from '../../call/fallback.ts';
import { callOptions } from '../../call/options.ts';
import { wentToOutput } from '../../call/output-file.ts';
import { addedFolders } from '../../call/sendable.ts';
import type { Context } from '../../context.ts';
import type { Admission, JobSoFar, Operation } from '../../operation.ts';

const workSchema = z.object({ kind: z.literal('call'), request: storedSchema(callOptions) });
const outputSchema = z.object({
  kind: z.literal('call'),
  report: reportSchema,
  answer: z.nullable(z.string()),
  /** Who holds the conversation, if a fallback could have moved the call. */
  answered_by: z.optional(
    z.object({ vendor: z.string(), model: z.optional(z.string()), effort: z.optional(z.string()) }),
  ),
});

type Work = z.infer<typeof workSchema>;
type Output = z.infer<typeof outputSchema>;

export const callOperation = {
  noun: 'a call',
  options: callOptions,
  workSchema,
  outputSchema,
  mayWrite: ({ request: { sandbox = 'read-only', trustWorkspace = false, schema } }) =>
    sandbox !== 'read-only' || trustWorkspace || (schema !== undefined && 'module' in schema),
  admit,
  async run({ kind, request }, context): Promise<Output> {
    const { report, answer, call } = await makeCall(request, context);
    const holder = { vendor: call.vendor.name, model: call.model, effort: call.effort };
    return { kind, report, answer, answered_by: (request.fallback ?? context.config.fallback) && holder };
  },
  endingOf: ({ report, answer }) => ({
    succeeded: report.classification === 'ok',
    word: report.classification,
    conversation: report.conversation_id,
    isPartial: Boolean(answer ?? report.partial_answer_file),
  }),

  async keep(output, { pathOf }) {
    const partial = output.report.partial_answer_file;
    if (!partial) return output;
    const copy = await bookkeep('keep the partial answer', () =>
      writePrivate(pathOf('partial'), readFileSync(partial, 'utf8')),
    );
    return { ...output, report: { ...output.report, partial_answer_file: copy ?? partial } };
  },
  async reopen(output, { work, cwd, pathOf }) {
    const { report, answer } = output;
    if (answer === null || report.answer !== null) return { output, answer: answer ?? undefined };
    if (wentToOutput(report, work.request.output, cwd)) return { output, answer, answerIn: 'output-file' };
    // The log folder is pruned much sooner than a job is, so the report names the job's own copy.
    const path = pathOf('answer');
    const answer_file = existsSync(path)
      ? path
      : await bookkeep('write the answer', () => writePrivate(path, answer));
    if (!answer_file) return { output: { ...output, report: { ...report, answer_file, answer } }, answer };
    return { output: { ...output, report: { ...report, answer_file } }, answer, answerIn: 'job' };
  },
  messages: {
    admit({ prompt }, job, context) {
      const request = { ...followedRequest(job), prompt, output: undefined, readAuditFile: undefined };
      if (!job.isActive && !job.conversation)
        throw new UsageError(`${job.id} ended before it had a conversation`, 'Start a new job.');
      return admit({ kind: 'call', request }, context);
    },
    aim({ kind, request }, job) {
      const { vendor, model, effort } = followedRequest(job);
      if (job.conversation)
        return { kind, request: { ...request, vendor, model, effort, conversation: job.conversation } };
      throw new UsageError(
        'the previous turn left no conversation to continue',
        'Start a new job, and restate the context.',
      );
    },
  },
  conversationOf(job) {
    const { vendor, cwd } = followedRequest(job);
    return { vendor, workspace: cwd, attachArgs: conversationsOf(vendor, job.id).attachArgs };
  },
} satisfies Operation<Work, Output>;

async function admit({ kind, request: given }: Work, context: Context): Promise<Admission<Work>> {
  const { config } = context;
  const settled = await settleInput(given, context);
  const { request, output } = await loadTask(settled, context.cwd);
  const { vendor, model, effort, cwd } = resolveCall(request, config, undefined, context.cwd);
  requireTerms(vendor, config);
  readSpares(settled.fallback, config, request);
  const addDir = settled.addDir && addedFolders(settled, config, context.cwd);
  const copies = settled.file ? await copyFiles(settled, config, context.cwd) : settled.copies;
  return {
    work: { kind, request: { ...settled, output, addDir, copies, file: undefined } },
    title: settled.prompt,
    folder: settled.cwd ?? context.cwd,
    vendors: settled.sandbox === 'permissive' ? [] : [vendor.name],
    identity: [requireBinary(vendor), model, effort, cwd],
    conversation: settled.conversation,
    attachedBytes: sizeOf(copies),
  };
}

/** Later turns keep the options of the first, and go to whoever answered it. The conversation has seen its files. */
function followedRequest({ id, first }: JobSoFar<Work, Output>): Work['request'] {
  const { fallback, copies, ...asked } = first.work.request;
  const holder = first.output?.answered_by;
  const request = holder ? { ...asked, model: undefined, effort: undefined, ...holder } : asked;
  conversationsOf(request.vendor, id);
  const hasNoWorkspace = request.web && request.cwd === undefined;
  return { ...request, cwd: hasNoWorkspace ? undefined : resolve(first.cwd, request.cwd ?? '.') };
}

function conversationsOf(vendor: string | undefined, id: string) {
  const { conversations } = vendorNamed(vendor);
  if (conversations) return conversations;
  throw new UsageError(
    `${id} has no conversation, because its vendor cannot resume one`,
    'Start a new job, and restate the context.',
  );
}
