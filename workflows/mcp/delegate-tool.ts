import * as z from 'zod/mini';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';
import { delegate } from '../delegate/delegate.ts';
import { delegationSchema } from '../delegate/formats.ts';
import { startJob } from '../jobs/start.ts';
import { background, cwd, effort, model, requireReadOnly, startedSchema, timeout } from './call-tools.ts';
import { defineTool, described, optional, type Tool } from './tool.ts';

const texts = z.array(z.string());

export const delegateTool = (allowWrites: boolean): Tool =>
  defineTool({
    name: 'delegate',
    description:
      'Have a worker make a change in its own worktree. What Git and your verifiers bear out lands on a new branch. Needs a server started with --allow-writes.',
    input: z.strictObject({
      prompt: described(z.string(), 'The brief. The worker sees nothing of this conversation.'),
      cwd,
      base: optional(z.string(), 'The commit to start from. Default: HEAD.'),
      branch: optional(z.string(), "The new branch's name."),
      only: optional(texts, 'Git globs; no other path may change.'),
      allow: optional(texts, 'Git globs of changes that need no report.'),
      setup: optional(z.string(), 'A command that prepares the worktree.'),
      verify: optional(texts, 'Commands that must pass. They are not sandboxed.'),
      rounds: optional(z.int(), "The worker's turns, at most. Default: 2."),
      vendor: optional(z.enum(VENDOR_NAMES), 'Default: agy.'),
      fallback: optional(z.enum(VENDOR_NAMES), 'Who works if that vendor is unavailable.'),
      max_tool_calls: optional(z.int(), 'End the worker after this many.'),
      model,
      effort,
      timeout,
      background,
    }),
    output: z.union([delegationSchema, startedSchema]),
    effect: 'writes',
    async run({ timeout, max_tool_calls, background, ...rest }, observer) {
      requireReadOnly({ prompt: rest.prompt, sandbox: 'workspace-write' }, allowWrites);
      const request = { ...rest, timeoutSeconds: timeout, maxToolCalls: max_tool_calls };
      if (background) return { value: { ...(await startJob({ kind: 'delegate', request })) } };
      const value = await delegate(request, observer);
      return { value, failed: value.commit === null };
    },
  });
