import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { asObject, type JsonObject } from '../../../base/json.ts';
import type { ModelReply, ModelRequest, WireFormat } from '../../../wrapper/vendors/rehearsal.ts';

export const LOOPBACK = '127.0.0.1';

export type Model = (request: ModelRequest, body: JsonObject) => ModelReply;

/** Serves `model` on loopback for as long as `action` runs. It forwards nothing, so as a proxy it is a dead end. */
export async function withModelServer<T>(
  format: WireFormat,
  model: Model,
  action: (url: string) => Promise<T>,
): Promise<T> {
  let replies = 0;
  async function answer(incoming: IncomingMessage, outgoing: ServerResponse) {
    const [path = ''] = (incoming.url ?? '').split('?');
    if (!format.path.test(path)) return outgoing.writeHead(404).end();
    const body = asObject(await json(incoming));
    const events = format.write(model(format.read(body), body), ++replies, body);
    return format.unstreamedPath?.test(path)
      ? outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(events[0]))
      : outgoing.writeHead(200, { 'content-type': 'text/event-stream' }).end(serverSentEvents(events));
  }
  const server = createServer((incoming, outgoing) =>
    answer(incoming, outgoing).catch(() => outgoing.writeHead(400).end()),
  );
  await once(server.listen(0, LOOPBACK), 'listening');
  try {
    return await action(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

export const serverSentEvents = (events: JsonObject[]): string =>
  events
    .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    .join('');
