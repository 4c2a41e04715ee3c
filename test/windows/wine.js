// Fills the cache that the tests in test/windows/ run from, and skips what is there already. WINE_CACHE may name the
// folder. On Debian it needs micromamba and the packages in TOOLS, and on Windows it only fetches Claude Code.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { CACHE, inDebian, UNDER_WINE } from './support/machine.js';

/** Debian 12's Wine has no `taskkill /T`, and cannot load Claude Code. */
const SUITE = 'trixie';
const NODE = '20.20.0';
const TOOLS = 'bubblewrap mmdebstrap make xz-utils gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev'.split(' ');
const hosts = JSON.parse(readFileSync(new URL('../hosts/package.json', import.meta.url), 'utf8'));
const CLAUDE = hosts.dependencies['@anthropic-ai/claude-code'];

/** @type {(cwd: string, program: string, ...args: string[]) => void} */
const run = (cwd, program, ...args) => void execFileSync(program, args, { cwd, stdio: 'inherit' });

if (UNDER_WINE) {
  requireTools();
  step('debian', SUITE, unpackWine);
  step('home', SUITE, bootWine);
  step('node', NODE, fetchNode);
  step('git', SUITE, buildGit);
}
step('claude', CLAUDE, fetchClaude);

/**
 * Makes one folder of the cache afresh, unless this version of it was finished.
 * @param {string} name
 * @param {string} version
 * @param {(folder: string) => void} fill
 */
function step(name, version, fill) {
  const [folder, done] = [join(CACHE, name), join(CACHE, `${name}.done`)];
  if (existsSync(done) && readFileSync(done, 'utf8') === version) return;
  console.log(`Making ${folder}`);
  for (const old of [done, folder]) rmSync(old, { recursive: true, force: true });
  mkdirSync(folder);
  fill(folder);
  writeFileSync(done, version);
}

function requireTools() {
  const missing = TOOLS.filter((name) => spawnSync('dpkg', ['--status', name]).status !== 0);
  const advice = [
    missing.length > 0 && `On Debian, run: apt-get install ${missing.join(' ')}`,
    spawnSync('micromamba', ['--version']).error && "Put micromamba on PATH. It fetches Windows's Node.",
  ].filter(Boolean);
  if (advice.length === 0) return;
  console.error(['The tests under Wine need more programs.', ...advice].join('\n'));
  process.exit(1);
}

/** The mirror that this machine's apt gets Debian from. */
function mirror() {
  const query = ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian'];
  const [first] = execFileSync('apt-get', query, { encoding: 'utf8' }).split('\n');
  if (!first) throw new Error('apt knows no mirror of Debian. Run `apt-get update` on a Debian machine.');
  return first;
}

/** @param {string} folder */
function unpackWine(folder) {
  const packages = '--include=wine,wine64,dash,coreutils,libc-bin,base-files';
  run(CACHE, 'mmdebstrap', '--mode=chrootless', '--variant=extract', packages, SUITE, folder, mirror());
  // Unpacking runs no package's script, and Wine's would install zlib with this mark.
  const zlib = readFileSync(join(folder, 'usr/x86_64-w64-mingw32/lib/zlib1.dll'));
  zlib.write('Wine builtin DLL'.padEnd(32, '\0'), 64);
  writeFileSync(join(folder, 'usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll'), zlib);
}

function bootWine() {
  run(CACHE, 'bwrap', ...inDebian('wine64', ['wineboot', '--init']));
  run(CACHE, 'bwrap', ...inDebian('wineserver64', ['--wait']));
}

/** @param {string} folder */
function fetchNode(folder) {
  // micromamba wants to make the folder itself.
  rmSync(folder, { recursive: true });
  const from = ['--platform', 'win-64', '--override-channels', '--channel', 'conda-forge'];
  run(CACHE, 'micromamba', 'create', '--yes', '--prefix', folder, ...from, `nodejs=${NODE}`);
}

/**
 * Git's own MinGW port, which has no shell.
 * @param {string} folder
 */
function buildGit(folder) {
  const source = join(folder, 'source');
  mkdirSync(join(source, 'lists/partial'), { recursive: true });
  const keys = '/usr/share/keyrings/debian-archive-keyring.gpg';
  writeFileSync(join(source, 'sources.list'), `deb-src [signed-by=${keys}] ${mirror()} ${SUITE} main\n`);
  const apt = [
    `Dir::Etc::SourceList=${source}/sources.list`,
    'Dir::Etc::SourceParts=-',
    `Dir::State::Lists=${source}/lists`,
    `Dir::Cache=${source}`,
  ].flatMap((setting) => ['-o', setting]);
  run(source, 'apt-get', ...apt, 'update');
  run(source, 'apt-get', ...apt, 'source', '--download-only', 'git');
  run(source, 'sh', '-c', 'tar --extract --strip-components=1 --file git_*.orig.tar.xz');

  const target = 'x86_64-w64-mingw32';
  const settings = [
    ...['uname_S=MINGW', 'uname_R=3.0', 'MSYSTEM=MINGW64', 'CFLAGS=-O0', 'LDFLAGS=-static'],
    ...[`CC=${target}-gcc`, `AR=${target}-ar`, `RC=${target}-windres -O coff`],
    ...'OPENSSL CURL EXPAT GETTEXT ICONV PERL PYTHON TCLTK'.split(' ').map((part) => `NO_${part}=1`),
    ...['USE_LIBPCRE=', 'HAVE_LIBCHARSET_H=', 'NEEDS_LIBICONV='],
  ];
  run(source, 'make', '--silent', `--jobs=${availableParallelism()}`, ...settings, 'git.exe');
  cpSync(join(source, 'git.exe'), join(folder, 'mingw64/bin/git.exe'));
  mkdirSync(join(folder, 'mingw64/libexec/git-core'), { recursive: true });
  rmSync(source, { recursive: true });
}

/** @param {string} folder */
function fetchClaude(folder) {
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('Run this through `npm run test:windows`.');
  // npm installs a package for another system only by force.
  const flags = ['--force', '--ignore-scripts', '--no-audit', '--prefix', folder];
  run(folder, process.execPath, npm, 'install', ...flags, `@anthropic-ai/claude-code-win32-x64@${CLAUDE}`);
}
