import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { serverSentEvents } from '../../../workflows/health/rehearsal/stage.ts';
import { APIS } from './apis.js';

/**
 * A scripted model on loopback, for every vendor. `script(request)` may be async, and is given
 * `{api, system, user, tools, toolResults, schema, path, body, headers}`. It returns one of:
 * - `{text}`, a final reply;
 * - `{tool, input, namespace?}`, a tool call;
 * - `{structured}`, the answer to `schema`;
 * - `{status, headers?, body}`, an HTTP reply as it stands.
 *
 * `close` throws what a script threw, so that a broken script cannot pass for a failing model.
 */
export async function startModelServer(script) {
  const requests = [];
  const faults = [];
  let current = script;

  async function answer(incoming) {
    const [path] = incoming.url.split('?');
    const api = APIS.find(({ format }) => format.path.test(path));
    if (!api || incoming.method !== 'POST') return { status: 404, body: {} };
    // A host that is ended in mid-request is no fault of the script.
    const body = await json(incoming).catch(() => null);
    if (!body) return { status: 400, body: {} };
    const { tools, results } = api.format.read(body);
    const seen = { tools: tools.map(({ name }) => name), toolResults: results, ...api.readPrompt(body) };
    const request = { api: api.name, ...seen, path, body, headers: incoming.headers };
    const id = requests.push(request);
    const reply = await current(request);
    return reply.status ? reply : eventStream(api.write(reply, id, body));
  }

  const server = createServer(async (incoming, outgoing) => {
    const { status, headers, body } = await answer(incoming).catch((error) => {
      faults.push(error);
      return { status: 400, body: { error: { message: 'The test script failed.' } } };
    });
    outgoing.writeHead(status, { 'content-type': 'application/json', ...headers });
    outgoing.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** Replaces the script. Recorded requests stay. */
    script(next) {
      current = next;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
      if (faults.length > 0) throw faults[0];
    },
  };
}

/** A successful HTTP reply made of these server-sent events. */
export const eventStream = (events) => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  body: serverSentEvents(events),
});

/** A script that gives one step per tool result so far, then stays on the last. A step may be a script. */
export const inTurn =
  (...steps) =>
  (request) => {
    const step = steps[Math.min(request.toolResults.length, steps.length - 1)];
    return typeof step === 'function' ? step(request) : step;
  };

/** A script that stands by its reply when it is asked to confirm it, and otherwise follows `script`. */
export const confirming = (script) => (request) => {
  const final = /^@@final \w+$/m.exec(request.user)?.[0];
  return final ? { text: final } : script(request);
};
