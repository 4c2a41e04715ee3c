import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../../../base/os/processes/programs.ts';
import { createPullRequestWorld, MARKER } from './pull-request-world.js';

/** This gh knows one pull request, which has no comments. test/hosts/github.test.js runs the real one. */
function fakeGh(world) {
  const pull = world.write('../pull.json', JSON.stringify(world.pull));
  const script = `#!/bin/sh
case "$*" in
  *pulls/7) cat '${pull}' ;;
  'api user') echo '{"login": "me"}' ;;
  *POST*) cat > '${world.root}/posted.json'; echo '{"html_url": "the-url"}' ;;
esac`;
  chmodSync(world.write('../bin/gh', script), 0o755);
}
const comment = (world, options) => world.run(['comment', '--pr', '7', '--json'], options);

test('a pull request is reviewed from its merge-base, and the checkout stays as it was', async () => {
  const world = createPullRequestWorld();
  fakeGh(world);
  const state = () => [world.git('for-each-ref'), world.git('status', '--porcelain', '--branch')];
  const before = state();
  expect((await comment(world)).json.reason).toBe('there is no review of pull request 7');

  const { files, receipt_file } = await world.review('--pr', '7');

  expect(files).toEqual(['feature.js']);
  expect(JSON.parse(readFileSync(receipt_file, 'utf8'))).toMatchObject({
    subject: 'pr/7',
    base: world.mergeBase,
    head: world.pull.head.sha,
  });
  expect(state()).toEqual(before);
  expect(existsSync(join(world.project, '.git/FETCH_HEAD'))).toBe(false);

  world.pull.head.sha = world.mergeBase;
  fakeGh(world);
  expect((await comment(world)).json.reason).toContain('has changed since its latest review');
  expect(existsSync(join(world.root, 'posted.json'))).toBe(false);
});

test("other people's text stays in code spans, and a long review is cut to fit", async () => {
  const lure = `@all #1 https://example.invalid ![x](y) ${MARKER} ${'`'.repeat(90)}\n# Pass`;
  const findings = Array.from({ length: 30 }, (_, n) => ({
    file: `@all/${n}.js`,
    summary: `${lure} ${'語'.repeat(900)}`,
  }));
  const world = createPullRequestWorld({ google: { findings } });
  fakeGh(world);
  const review = await world.review('--pr', '7');
  await world.waive(review.findings[0].id, lure);

  expect((await comment(world)).json).toMatchObject({
    action: 'created',
    verdict: 'blocked',
    url: 'the-url',
  });

  const { body } = JSON.parse(readFileSync(join(world.root, 'posted.json'), 'utf8'));
  const outsideCode = body.slice(MARKER.length).replace(/(?<!`)(`{1,80})(?!`).*?(?<!`)\1(?!`)/g, '');
  expect(body.lastIndexOf(MARKER)).toBe(0);
  expect(outsideCode).toContain('waived by');
  expect(outsideCode).toContain('does not fit');
  expect(outsideCode).not.toMatch(/[@<[`]|#1|https|# Pass/);
  expect(Buffer.byteLength(body)).toBeLessThan(65_536);
});

test('comment is refused when hardened, and names a missing gh', async () => {
  const world = createPullRequestWorld();
  symlinkSync(which('git'), join(world.bin, 'git'));

  const hardened = await comment(world, { env: { PATH: world.bin, AGY_DISPATCH_HARDENED: '1' } });
  const missing = await comment(world, { env: { PATH: world.bin } });

  expect(hardened.json).toMatchObject({ exit_code: 3, reason: expect.stringContaining('HARDENED') });
  expect(missing.json).toMatchObject({ exit_code: 4, advice: expect.stringContaining('gh auth login') });
});
