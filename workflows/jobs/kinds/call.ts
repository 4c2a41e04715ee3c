import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { storedSchema } from '../../../base/option-schemas.ts';
import { writePrivate } from '../../../base/store/files.ts';
import { bookkeep } from '../../../base/warnings.ts';
import { reportSchema } from '../../../wrapper/call/report-schema.ts';
import { resolveCall } from '../../../wrapper/call/resolve.ts';
import { requireTerms } from '../../../wrapper/sign-in.ts';
import { requireBinary } from '../../../wrapper/vendors/binary.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { copyFiles } from '../../call/attachments.ts';
import { loadTask, makeCall, settleTask } from '../../call/call.ts';
import { readSpares } from '../../call/fallback.ts';
import { callOptions } from '../../call/options.ts';
import { wentToOutput } from '../../call/output-file.ts';
import { addedFolders } from '../../call/sendable.ts';
import { refuseIfInUse } from '../in-use.ts';
import type { Kind } from './kind.ts';

export const callTaskSchema = z.object({ kind: z.literal('call'), request: storedSchema(callOptions) });
export const callOutputSchema = z.object({
  kind: z.literal('call'),
  report: reportSchema,
  answer: z.nullable(z.string()),
  /** Who holds the conversation, if a fallback could have moved the call. */
  answered_by: z.optional(
    z.object({ vendor: z.string(), model: z.optional(z.string()), effort: z.optional(z.string()) }),
  ),
});

/** The log folder is pruned much sooner than a job is, so a job keeps its own copy of each answer. */
export const callKind: Kind<z.infer<typeof callTaskSchema>, z.infer<typeof callOutputSchema>> = {
  options: callOptions,
  async submit(task, context) {
    const { config } = context;
    const settled = await settleTask(task.request, context);
    const { request, output } = await loadTask(settled);
    const { vendor, model, effort, cwd } = resolveCall(request, config);
    requireTerms(vendor, config);
    readSpares(settled.fallback, config, request);
    const addDir = settled.addDir && addedFolders(settled, config);
    const copies = settled.file ? await copyFiles(settled, config) : settled.copies;
    return {
      task: { ...task, request: { ...settled, output, addDir, copies, file: undefined } },
      title: settled.prompt,
      identity: [requireBinary(vendor), model, effort, cwd],
      vendors: settled.sandbox === 'permissive' ? [] : [vendor.name],
    };
  },
  async run({ request }, context, { pathOf }, conversation = request.conversation) {
    const { report, answer, call } = await makeCall({ ...request, conversation }, context);
    const answered_by = (request.fallback ?? context.config.fallback) && {
      vendor: call.vendor.name,
      model: call.model,
      effort: call.effort,
    };
    const partial = report.partial_answer_file;
    const copy =
      partial &&
      (await bookkeep('keep the partial answer', () =>
        writePrivate(pathOf('partial'), readFileSync(partial, 'utf8')),
      ));
    return { kind: 'call', report: { ...report, partial_answer_file: copy ?? partial }, answer, answered_by };
  },
  endingOf: ({ report }) => ({
    succeeded: report.classification === 'ok',
    ending: report.classification,
    conversationId: report.conversation_id,
  }),
  async reopen(output, { request }, { cwd, pathOf }) {
    const { report, answer } = output;
    if (answer === null || report.answer !== null) return { output, answer };
    if (wentToOutput(report, request.output, cwd)) return { output, answer, inFile: true };
    const path = pathOf('answer');
    const answer_file = existsSync(path)
      ? path
      : await bookkeep('write the answer', () => writePrivate(path, answer));
    return {
      output: { ...output, report: { ...report, answer_file, answer: answer_file ? null : answer } },
      answer,
    };
  },
  async again({ kind, request }, { conversation = request.conversation }) {
    if (conversation) refuseIfInUse(conversation);
    return { kind, request: { ...request, conversation } };
  },
  conversationOf({ request: { fallback, ...first } }, cwd, output) {
    const holder = output?.answered_by;
    const request = holder ? { ...first, model: undefined, effort: undefined, ...holder } : first;
    const workspace = request.web && request.cwd === undefined ? undefined : resolve(cwd, request.cwd ?? '.');
    const { conversations } = vendorNamed(request.vendor);
    // The conversation has seen the attached files already.
    return (
      conversations && {
        request: { ...request, cwd: workspace, copies: undefined },
        attachArgs: conversations.attachArgs,
      }
    );
  },
};
