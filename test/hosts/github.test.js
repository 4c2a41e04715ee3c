import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { which } from '../../base/os/processes/programs.ts';
import { createPullRequestWorld, MARKER } from '../workflows/review/github/pull-request-world.js';

const ISSUES = '/repos/acme/app/issues';

/** Points the real gh at a stand-in for GitHub on a socket in the world, and returns the pull request's comments. */
async function serveGitHub(world, login) {
  const comments = Array.from({ length: 120 }, (_, n) => ({
    id: n + 1,
    user: { login: 'other' },
    body: MARKER,
  }));
  comments.push({ id: 121, user: { login }, body: `> ${MARKER}` });
  const answer = async (request) => {
    const { pathname, searchParams } = new URL(request.url, 'http://api.github.localhost');
    const route = `${request.method} ${pathname}`;
    if (request.headers.authorization !== 'token dummy') return [401, { message: 'Bad credentials' }];
    if (route === 'GET /repos/acme/app/pulls/7') return [200, world.pull];
    if (route === 'GET /user')
      return login.endsWith('[bot]')
        ? [403, { message: 'Resource not accessible by integration' }]
        : [200, { login }];
    if (route === `GET ${ISSUES}/7/comments`)
      return searchParams.has('page')
        ? [200, comments.slice(100)]
        : [
            200,
            comments.slice(0, 100),
            { link: `<http://api.github.localhost${pathname}?page=2>; rel="next"` },
          ];
    if (route === `POST ${ISSUES}/7/comments`) {
      comments.push({
        id: 4_000_000_000 + comments.length,
        user: { login },
        html_url: 'the-url',
        ...JSON.parse(await text(request)),
      });
      return [201, comments.at(-1)];
    }
    const edited = comments.find(({ id }) => route === `PATCH ${ISSUES}/comments/${id}`);
    return edited
      ? [200, Object.assign(edited, JSON.parse(await text(request)))]
      : [404, { message: 'Not Found' }];
  };
  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  const socket = join(world.root, 's');
  await once(server.listen(socket), 'listening');
  onTestFinished(() => server.close());

  expect(which('gh'), 'these tests need gh on PATH').toBeDefined();
  symlinkSync(which('gh'), join(world.bin, 'gh'));
  world.write(join(world.home, '.config/gh/config.yml'), `version: "1"\nhttp_unix_socket: ${socket}\n`);
  // gh reads the remotes through Git, which shows `upstream` as the folder that stands in for it.
  world.git('remote', 'set-url', '--push', 'upstream', 'http://github.localhost/acme/app.git');
  Object.assign(world.env, {
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'dummy',
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
  });
  return comments;
}

test.each(['me', 'github-actions[bot]'])('%s keeps one comment, and edits no other', async (login) => {
  const world = createPullRequestWorld({ google: { findings: [{ file: 'feature.js' }] } });
  const comments = await serveGitHub(world, login);
  const others = structuredClone(comments);
  const comment = async (...args) => (await world.run(['comment', '--pr', '7', '--json', ...args])).json;

  const review = await world.review('--pr', '7');
  expect(review).toMatchObject({ verdict: 'blocked', files: ['feature.js'] });
  expect(await comment('--dry-run')).toMatchObject({ action: 'created', dry_run: true, url: null });
  expect(comments).toEqual(others);
  expect(await comment()).toMatchObject({ action: 'created', url: 'the-url' });
  await world.run(['waive', review.findings[0].id, '--reason', 'It cannot happen.']);
  expect(await comment()).toMatchObject({ action: 'updated', verdict: 'pass' });

  expect(comments).toMatchObject([...others, { body: expect.stringContaining('## Review: pass') }]);
});

test.each([
  ['no token', '7', undefined, 'not signed in'],
  ['a wrong token', '7', 'wrong', 'not signed in'],
  ['an unknown pull request', '8', 'dummy', 'Not Found'],
])('%s gets a clear error', async (_, number, GH_TOKEN, reason) => {
  const world = createPullRequestWorld();
  await serveGitHub(world, 'me');

  const { json } = await world.run(['review', '--pr', number, '--json'], { env: { GH_TOKEN } });

  expect(json).toMatchObject({ exit_code: 3, reason: expect.stringContaining(reason) });
});
