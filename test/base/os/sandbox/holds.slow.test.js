import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { capture } from '../../../../base/os/processes/capture.ts';
import { which } from '../../../../base/os/processes/programs.ts';
import { supervise } from '../../../../base/os/processes/supervise.ts';
import { bubblewrap } from '../../../../base/os/sandbox/bubblewrap.ts';
import { ASK_VERSION, landlock } from '../../../../base/os/sandbox/landlock.ts';
import { probe } from '../../../../base/os/sandbox/sandbox.ts';
import { perlAt } from '../../../../base/os/sandbox/system-calls.ts';
import { testsBubblewrap, testsLandlock } from '../../../support/optional-programs.js';
import { until } from '../../../support/processes.js';
import { createScratch } from './scratch.js';

const perl = perlAt(which('perl'));
const askVersion = () =>
  capture({ file: perl.file, args: ASK_VERSION, cwd: '/', env: {}, timeoutMs: 60_000 });
const version = testsLandlock() ? Number((await askVersion()).stdout) : 0;
const helped = bubblewrap(which('bwrap'), perl);
const isHelped = testsBubblewrap() && !(await probe(helped));

/** A kernel also obeys the rules of each earlier version of Landlock. Ubuntu 24.04 has 4, and 22.04 has 1. */
const SANDBOXES = [
  { title: 'bubblewrap', sandbox: bubblewrap(which('bwrap')), runs: testsBubblewrap() },
  { title: 'bubblewrap with Perl', sandbox: helped, runs: isHelped },
  { title: 'Landlock', sandbox: landlock(perl, version), runs: version > 4, abi: version },
  { title: 'Landlock 4', sandbox: landlock(perl, 4), runs: version >= 4, abi: 4 },
  { title: 'Landlock 1', sandbox: landlock(perl, 1), runs: version >= 1, abi: 1 },
];

async function listening(server, ...address) {
  onTestFinished(() => server.close());
  await once(server.listen(...address), 'listening');
  return server.address().port;
}

for (const { title, sandbox, runs, abi = Infinity } of SANDBOXES)
  describe.runIf(runs)(title, () => {
    function setUp(files = []) {
      const scratch = createScratch(['work/file', ...files]);
      const { at } = scratch;
      const launch = (
        file,
        args,
        { read = [], write = ['work'], hide = [], cwd = 'work', env, ...rest } = {},
      ) =>
        sandbox.wrap(
          { file, args, cwd: at(cwd), env: { PATH: '/usr/bin:/bin', ...env }, timeoutMs: 60_000 },
          {
            read: [process.execPath, ...read.map(at)],
            write: write.map(at),
            hide: hide.map(at),
            network: true,
            ...rest,
          },
        );
      /** Runs each command by itself, and gives those that worked. */
      async function working(commands, options) {
        const script = 'for line; do (eval "$line") >/dev/null 2>&1 && printf "%s\\0" "$line"; done; :';
        const { stdout, stderr, exitCode } = await capture(
          launch('sh', ['-c', script, 'sh', ...commands], options),
        );
        expect([exitCode, stderr]).toEqual([0, '']);
        return stdout.split('\0').slice(0, -1);
      }
      return { ...scratch, launch, working };
    }

    test('only what is named can be read or written', async () => {
      const { at, link, working } = setUp(['home/.ssh/key', 'home/.tool/bin/x', 'other/file', 'docs/file']);
      link('work/out', at('home/.ssh/key'));
      const allowed = [
        'cat file',
        'echo >new',
        'mkdir -p a/b',
        'rm file',
        'cat ../docs/file',
        'cat ../home/.tool/bin/x',
      ];
      const denied = [
        ...[
          'cat ../home/.ssh/key',
          'cat out',
          'cat ../other/file',
          'ls ../other',
          'ln ../home/.ssh/key hard',
        ],
        ...[
          'echo >../home/.profile',
          'echo >../beside',
          'echo >../docs/file',
          'rm ../docs/file',
          'rm ../other/file',
        ],
        `perl -e 'truncate("../docs/file", 0) or die'`,
      ];
      expect(await working([...allowed, ...denied], { read: ['docs', 'home/.tool', 'missing'] })).toEqual(
        allowed,
      );
      expect(existsSync(at('work/new'))).toBe(true);
    });

    test('the inner of two paths decides, whatever their names', async () => {
      const odd = `work/--bind "it's"\n$x é`;
      const { at, working } = setUp([
        'work/.env',
        'work/.git/config',
        'work/src/a',
        'work/keys/a',
        'work/keys/open',
        odd,
      ]);
      const allowed = ['cat .git/config', 'echo >file', 'echo >src/new', 'cat keys/open', 'ls'];
      const denied = [
        ...['cat .env', 'echo >.env', 'rm .env', 'mv .env src/env', 'cat /proc/1/cwd/.env', 'cat ./--bind*'],
        ...[
          'cat keys/a',
          'echo >keys/new',
          'echo >.git/config',
          'echo >.git/new',
          'mv .git src/git',
          'umount .env',
        ],
      ];
      const hide = ['work/.env', 'work/keys', odd, 'work/missing'];
      expect(await working([...allowed, ...denied], { read: ['work/.git', 'work/keys/open'], hide })).toEqual(
        allowed,
      );
      expect(readFileSync(at('work/.env'), 'utf8')).toBe('work/.env\n');
      expect(existsSync(at('work/missing'))).toBe(false);
    });

    test('a file can be made beside a hidden one, or the sandbox says that it cannot', async () => {
      const { at, working } = setUp(['work/.env']);
      const [made] = await working(['echo >new'], { hide: ['work/.env'] });
      const said = sandbox.leftOpen({
        read: [],
        write: [at('work')],
        hide: [at('work/.env')],
        network: true,
      });
      expect(said.some((sentence) => sentence.includes(`${at('work')}, nothing can be created`))).toBe(!made);
      expect(await working(['echo >made'], { hide: ['work/.env'], services: true })).toEqual(['echo >made']);
    });

    test('a working folder that is hidden shows nothing', async () => {
      const { working } = setUp(['work/keys/a']);
      expect(await working(['cat a'], { hide: ['work/keys'], cwd: 'work/keys' })).toEqual([]);
    });

    test('many hidden files do not overflow anything', async () => {
      const count = title === 'bubblewrap' ? 200 : 3500;
      const hide = Array.from(
        { length: count },
        (_, index) => `work/${index % 50}/${'x'.repeat(200)}${index}`,
      );
      const { working } = setUp(hide);
      expect(
        await working(['cat file', 'grep -r xxx .  | grep -q .'], { read: ['work'], write: [], hide }),
      ).toEqual(['cat file']);
    });

    test('a path may go through links, and the home stays hidden inside a folder that is shown', async () => {
      const { at, link, working } = setUp(['disk/you/.ssh/key', 'disk/you/versions/1/tool', 'disk/shared']);
      link('linked', 'disk/you');
      link('disk/you/current', 'versions/1');
      vi.stubEnv('HOME', at('linked'));
      const commands = ['cat ../linked/current/tool', 'cat ../disk/shared', 'cat ../linked/.ssh/key'];
      expect(await working(commands, { read: ['linked/current', 'disk'] })).toEqual(commands.slice(0, 2));
    });

    test("the program gets its own variables and input, and not another process's", async () => {
      const { launch, write } = setUp();
      const other = spawn('sleep', ['60'], { env: { PATH: process.env.PATH, MADE_UP: 'plum-ostrich' } });
      onTestFinished(() => other.kill());
      write('work/Early.pm', 'print "ran too early"; 1');
      const env = { PERL5OPT: '-I. -MEarly', LC_ALL: 'xx_XX', EMPTY: '', TEXT: 'a\nb=é' };
      const script = `cat /proc/${other.pid}/environ 2>/dev/null; cat; printf '%s|' "$TEXT" "\${EMPTY-unset}" "$PERL5OPT"; exit 7`;
      expect(await capture({ ...launch('sh', ['-c', script], { env }), stdin: 'input|' })).toEqual({
        exitCode: 7,
        endedBy: null,
        gone: true,
        stdout: 'input|a\nb=é||-I. -MEarly|',
        stderr: '',
      });
    });

    test("with no network, a test's own servers work and the machine's do not", async () => {
      const { at, launch } = setUp();
      const port = await listening(createServer(), 0, '127.0.0.1');
      await listening(createServer(), at('work/service.sock'));
      const abstract = `\0agy-dispatch-test-${process.pid}-${abi}`;
      await listening(createServer(), abstract);
      const udp = createSocket('udp4').on('message', (_, from) => udp.send('hello', from.port, from.address));
      onTestFinished(() => udp.close());
      await once(udp.bind(0, '127.0.0.1'), 'listening');
      const script = `
        const net = require('net'), { once } = require('events');
        const reaches = (...to) => once(net.connect(...to), 'connect').then(() => true, () => false);
        const own = async (port) => {
          const server = net.createServer().listen(port, '127.0.0.1');
          await once(server, 'listening');
          return reaches(server.address().port, '127.0.0.1');
        };
        const udp = require('dgram').createSocket('udp4');
        const echoes = () => new Promise((say) => {
          udp.on('message', () => say(true)).on('error', () => say(false));
          udp.connect(${udp.address().port}, '127.0.0.1', (error) => (error ? say(false) : udp.send('hi')));
        });
        (async () => {
          console.log(JSON.stringify({
            ephemeral: await own(0), fixed: await own(${20000 + (process.pid % 9000)}), tcp: await reaches(${port}, '127.0.0.1'),
            unix: await reaches('service.sock'), abstract: await reaches(${JSON.stringify(abstract)}), udp: await echoes(),
          }));
          process.exit();
        })();`;
      const run = async (options) =>
        JSON.parse((await capture(launch(process.execPath, ['-e', script], options))).stdout);
      const own = { ephemeral: true, fixed: true };
      expect(await run({ network: false })).toEqual({
        ...own,
        tcp: abi < 4,
        udp: abi < 10,
        unix: false,
        abstract: false,
      });
      expect(await run({ services: true })).toEqual({
        ...own,
        tcp: true,
        udp: true,
        unix: true,
        abstract: true,
      });
    });

    test('a vendor reaches the bus that its variables name', async () => {
      const { at, launch } = setUp(['run/other']);
      await listening(createServer(), at('run/the bus'));
      const env = {
        DBUS_SESSION_BUS_ADDRESS: `unix:path=${at('run/the%20bus')},guid=1`,
        XDG_RUNTIME_DIR: at('run'),
      };
      const script = `require('net').connect(${JSON.stringify(at('run/the bus'))}, () => process.exit())`;
      const exit = async (options) =>
        (await capture(launch(process.execPath, ['-e', script], { env, ...options }))).exitCode;
      expect([await exit({ services: true }), await exit({ network: true })]).toEqual([0, 1]);
    });

    test('the program hears SIGTERM and has its last word, and nothing that it started is left', async () => {
      const { launch } = setUp();
      const script = `trap 'sleep 0.1; echo last; exit 3' TERM; setsid sleep 60 & echo ready; wait`;
      let output = '';
      const running = supervise(
        launch('sh', ['-c', script]),
        (chunk) => {
          output += chunk;
        },
        () => {},
      );
      await until(() => output);
      running.stop('SIGTERM');
      expect(await running.ended).toEqual({ exitCode: 3, endedBy: 'caller', gone: true });
      expect(output).toBe('ready\nlast\n');
    });

    test("a missing program and a deadly signal are the program's own failures", async () => {
      const { launch } = setUp();
      const endings = [
        await capture(launch('no-such-program', [])),
        await capture(launch('sh', ['-c', 'kill -9 $$'])),
      ];
      expect(endings.map(({ exitCode, sandboxFailed }) => [exitCode, sandboxFailed])).toEqual([
        [127, undefined],
        [137, undefined],
      ]);
    });
  });
