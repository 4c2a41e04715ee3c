import { PassThrough } from 'node:stream';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { explain, UsageError } from '../../base/errors.ts';
import { VERSION } from '../../base/installation.ts';
import { collectWarnings, withWarnings } from '../../base/warnings.ts';
import { errorReport } from '../../wrapper/call/report.ts';
import type { Fact } from '../../wrapper/stream/facts.ts';
import { delegateTools } from './delegate-tools.ts';
import { groupTools } from './group-tools.ts';
import { jobTools } from './job-tools.ts';
import { lookupTools } from './lookup-tools.ts';
import { operationTools } from './operation-tools.ts';
import type { Tool } from './tool.ts';
import '../../base/zod-locale.ts';

const HEARTBEAT_MS = 5000;

/** Serves on stdio. Nothing else holds the process open, so it ends once stdin has closed and every request is answered. */
export function serve({ allowWrites, strict }: { allowWrites: boolean; strict?: boolean }): void {
  const tools = [
    ...operationTools(allowWrites),
    ...delegateTools(allowWrites),
    ...jobTools(allowWrites),
    ...groupTools(allowWrites),
    ...lookupTools,
  ];
  // The SDK drops the requests in flight when its input ends, so it is never shown the end.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  serveStdio(() => createServer(tools, strict), { transport: new StdioServerTransport(input) });
}

/** The client's first message decides which version of the protocol this server speaks. */
function createServer(tools: Tool[], strict?: boolean): Server {
  const server = new Server({ name: 'agy-dispatch', version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: tools.map(({ listing }) => listing) }));

  server.setRequestHandler('tools/call', async ({ params }, { mcpReq: { signal, notify } }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    let steps = 0;
    // Progress gives only counts, because a leader may read it and a step's text comes from the vendor.
    function onProgress(message = `working: ${steps} tool steps so far`): void {
      if (progressToken === undefined) return;
      notify({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message },
      }).catch(() => {});
    }
    function onFact(fact: Fact): void {
      if (fact.type === 'step' && fact.step.state !== 'active') steps++;
    }
    const heartbeat = setInterval(onProgress, HEARTBEAT_MS);
    const tool = tools.find(({ listing }) => listing.name === params.name);
    return collectWarnings(async () => {
      try {
        if (!tool) throw new UsageError(`there is no tool "${params.name}"`, 'List the tools again.');
        onProgress('started');
        const { value, failed = false } = await tool.call(params.arguments, {
          signal,
          onProgress,
          onFact,
          strict,
        });
        return { content: asContent(value), isError: failed, structuredContent: withWarnings(value) };
      } catch (error) {
        // A client checks structured content against the tool's output schema, which an error does not fit.
        return { content: asContent({ ...tool?.errorKeys, ...errorReport(explain(error)) }), isError: true };
      } finally {
        clearInterval(heartbeat);
      }
    });
  });
  return server;
}

const asContent = (value: object) => [{ type: 'text' as const, text: JSON.stringify(withWarnings(value)) }];
