import { expect, test } from 'vitest';
import { AWKWARD, CMD, createWorld, NODE, toWindows } from './support/world.js';

test('a program gets its arguments, folder, profile and input, and gives back its output and exit code', async () => {
  const world = createWorld();
  const code = `const input = fs.readFileSync(0, 'utf8');
    console.log(JSON.stringify([process.platform, process.argv[1], process.cwd(), os.homedir(), input]));
    process.exitCode = 7;`;
  const input = AWKWARD.repeat(10_000);

  const result = await world.run(['-e', code, AWKWARD], { program: NODE, input });

  expect(result).toMatchObject({ code: 7, stderr: '' });
  expect(result.json).toEqual(['win32', AWKWARD, toWindows(world.project), toWindows(world.home), input]);
});

test('a program whose stdin stays open can be seen and killed', async () => {
  const world = createWorld();
  const { pid, kill, done } = world.start(['-e', 'process.stdin.resume()'], { program: NODE, input: null });

  expect(await world.alive([await pid()])).toEqual([await pid()]);
  await kill();
  await done;
  expect(await world.alive([await pid()])).toEqual([]);
});

test("npm's shim starts the stand-in, and Git commits", async () => {
  const world = createWorld();
  world.initRepo({ 'é.txt': 'one\n' });

  expect(world.git('log', '--format=%s')).toBe('Start\n');
  expect((await world.run(['/c', 'agy', '--version'], { program: CMD })).stdout).toMatch(/^\d+\.\d+/);
});
