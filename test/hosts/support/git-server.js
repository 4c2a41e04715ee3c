import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { basename, dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';

/** Serves a repository on loopback. Both hosts refuse `file://`, and a shallow clone needs Git's smart protocol. */
export async function startGitServer(repository, env) {
  const server = createServer(async (incoming, outgoing) => {
    const { pathname, search } = new URL(incoming.url, 'http://127.0.0.1');
    const backend = spawn('git', ['http-backend'], {
      stdio: ['pipe', 'pipe', 'ignore'],
      env: {
        ...env,
        GIT_PROJECT_ROOT: dirname(repository),
        GIT_HTTP_EXPORT_ALL: '1',
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: incoming.method,
        CONTENT_TYPE: incoming.headers['content-type'],
        HTTP_CONTENT_ENCODING: incoming.headers['content-encoding'],
      },
    });
    // The backend reads no body for a GET, and may be gone before its stdin is closed.
    incoming.pipe(backend.stdin.on('error', () => {}));
    const reply = await buffer(backend.stdout);
    const end = reply.indexOf('\r\n\r\n');
    const lines = reply.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    outgoing.writeHead(Number.parseInt(Status, 10), headers).end(reply.subarray(end + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}/${basename(repository)}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
