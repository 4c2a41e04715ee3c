import * as z from 'zod/mini';
import { SANDBOXES } from '../wrapper/call/request.ts';

const [text, flag] = [z.optional(z.string()), z.optional(z.boolean())];

/** A call's flags as plain data, so that the command line, a stored job and an MCP tool all make the same call. */
export const callTaskSchema = z.object({
  prompt: z.string(),
  vendor: text,
  cwd: text,
  sandbox: z.optional(z.enum(SANDBOXES)),
  web: flag,
  model: text,
  effort: text,
  timeoutSeconds: z.optional(z.number()),
  schema: z.optional(
    z.union([
      z.object({ json: z.record(z.string(), z.unknown()) }),
      z.object({ module: z.string(), export: z.string() }),
    ]),
  ),
  maxToolCalls: z.optional(z.number()),
  conversation: text,
  output: text,
  readAuditFile: text,
  repairMode: flag,
  autoRepair: flag,
  force: flag,
  trustWorkspace: flag,
});

export type CallTask = z.infer<typeof callTaskSchema>;
