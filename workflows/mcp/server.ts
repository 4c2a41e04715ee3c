import { errorReport } from '../../wrapper/call/make-report.ts';
import { explain, UsageError } from '../../wrapper/errors.ts';
import { VERSION } from '../../wrapper/installation.ts';
import type { Fact } from '../../wrapper/stream/facts.ts';
import { delegateTool } from './delegate-tool.ts';
import '../../wrapper/schema/english.ts';
import { callTools } from './call-tools.ts';
import { jobTools } from './job-tools.ts';
import { CallToolRequestSchema, ListToolsRequestSchema, Server, StdioServerTransport } from './sdk.lazy.ts';
import type { Reply } from './tool.ts';

const HEARTBEAT_MS = 5000;

/** Serves on stdio. Nothing else holds the process open, so it ends once stdin has closed and every request is answered. */
export async function serve({ allowWrites }: { allowWrites: boolean }): Promise<void> {
  const tools = [...callTools(allowWrites), ...jobTools(allowWrites), delegateTool(allowWrites)];
  const server = new Server({ name: 'agy-dispatch', version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(({ listing }) => listing) }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let [progress, steps] = [0, 0];
    // Counts only: a leader may read these, and a step's words are the vendor's.
    function onProgress(message = `working: ${steps} tool steps so far`): void {
      if (progressToken === undefined) return;
      sendNotification({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message },
      }).catch(() => {});
    }
    function onFact(fact: Fact): void {
      if (fact.type === 'step' && fact.step.state !== 'active') steps++;
    }
    const heartbeat = setInterval(onProgress, HEARTBEAT_MS);
    try {
      const tool = tools.find(({ listing }) => listing.name === params.name);
      if (!tool) throw new UsageError(`there is no tool "${params.name}"`, 'List the tools again.');
      onProgress('started');
      return toResult(await tool.call(params.arguments, { signal, onProgress, onFact }));
    } catch (error) {
      // A client checks structured content against the tool's output schema, which this does not fit.
      return {
        ...toResult({ value: errorReport(explain(error)), failed: true }),
        structuredContent: undefined,
      };
    } finally {
      clearInterval(heartbeat);
    }
  });
  await server.connect(new StdioServerTransport());
}

function toResult({ value, failed = false }: Reply) {
  const content = [{ type: 'text' as const, text: JSON.stringify(value) }];
  return {
    content,
    isError: failed,
    structuredContent: value,
  };
}
