import { PassThrough } from 'node:stream';
import { ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { explain } from '../../base/errors.ts';
import { VERSION } from '../../base/installation.ts';
import { collectWarnings, withWarnings } from '../../base/warnings.ts';
import { errorReport } from '../../wrapper/call/report.ts';
import type { Fact } from '../../wrapper/stream/facts.ts';
import { jobTools } from './job-tools.ts';
import { lookupTools } from './lookup-tools.ts';
import { operationTools } from './operation-tools.ts';
import type { ToolCaller } from './tool.ts';

const TOOLS = [...operationTools, ...jobTools, ...lookupTools];
const HEARTBEAT_MS = 5000;

interface Settings extends Pick<ToolCaller, 'allowWrites' | 'strict' | 'cwd' | 'call'> {
  /** A server may live for days, so it repeats for each request what a command does as it starts. */
  beforeEach?(): Promise<void>;
}

/** Serves on stdio. Nothing else holds the process open, so it ends once stdin has closed and every request is answered. */
export function serve(settings: Settings): void {
  // The SDK drops the requests in flight when its input ends, so it is never shown the end.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  serveStdio(() => createServer(settings), { transport: new StdioServerTransport(input) });
}

/** The client's first message decides which version of the protocol this server speaks. */
export function createServer({ beforeEach, ...caller }: Settings): Server {
  const server = new Server({ name: 'agy-dispatch', version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: TOOLS.map((tool) => tool.listing(caller.allowWrites)),
  }));

  server.setRequestHandler('tools/call', ({ params }, { mcpReq: { signal, notify } }) => {
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${params.name}".`);
    const progressToken = params._meta?.progressToken;
    const { stop, ...listeners } = reportProgress((progress, message) => {
      if (progressToken === undefined) return;
      notify({ method: 'notifications/progress', params: { progressToken, progress, message } }).catch(
        () => {},
      );
    });
    return collectWarnings(async () => {
      try {
        await beforeEach?.();
        const { value, failed = false } = await tool.call(params.arguments, {
          ...caller,
          ...listeners,
          signal,
        });
        return { content: asContent(value), isError: failed, structuredContent: withWarnings(value) };
      } catch (error) {
        // A client checks structured content against the tool's output schema, which an error does not fit.
        return { content: asContent({ ...tool.errorKeys, ...errorReport(explain(error)) }), isError: true };
      } finally {
        stop();
      }
    });
  });
  return server;
}

/** Progress gives only counts and our own words, because a leader may read it and a step's text comes from the vendor. */
function reportProgress(send: (progress: number, message: string) => void) {
  let sent = 0;
  let steps = 0;
  const onProgress = (message = `working: ${steps} tool steps so far`) => send(++sent, message);
  const heartbeat = setInterval(onProgress, HEARTBEAT_MS);
  onProgress('started');
  return {
    onProgress,
    onFact(fact: Fact): void {
      if (fact.type === 'step' && fact.step.state !== 'active') steps++;
    },
    stop: () => clearInterval(heartbeat),
  };
}

const asContent = (value: object) => [{ type: 'text' as const, text: JSON.stringify(withWarnings(value)) }];
