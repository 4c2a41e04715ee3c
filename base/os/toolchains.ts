import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { xdgFolder } from '../config/environment.ts';
import { tryOr } from '../errors.ts';
import { entriesOf } from './folders.ts';
import { basename, dirname, homedir, isAbsolute, join, resolve, tmpdir } from './path.ts';
import { ancestors, homeFolders, isFolder, isInside, isSystemPath, linksOn, realPath } from './paths.ts';
import { pathFolders, which } from './processes/programs.ts';

const words = (text: string) => text.trim().split(/\s+/);

/** Each version manager's variable, its usual folder, and the parts of that which hold programs and no credential. */
const MANAGERS: [variable: string, folder: string, parts: string][] = [
  ['NVM_DIR', '.nvm', 'versions alias nvm.sh nvm-exec'],
  ['FNM_DIR', '.local/share/fnm', 'fnm node-versions aliases'],
  ['VOLTA_HOME', '.volta', '.'],
  ['NODENV_ROOT', '.nodenv', '.'],
  ['ASDF_DATA_DIR', '.asdf', '.'],
  ['MISE_DATA_DIR', '.local/share/mise', '.'],
  ['PYENV_ROOT', '.pyenv', '.'],
  ['UV_PYTHON_INSTALL_DIR', '.local/share/uv/python', '.'],
  ['RBENV_ROOT', '.rbenv', '.'],
  ['GOENV_ROOT', '.goenv', '.'],
  ['RUSTUP_HOME', '.rustup', 'toolchains settings.toml update-hashes downloads tmp'],
  ['SDKMAN_DIR', '.sdkman', 'candidates'],
];
/** These name an installation, which PATH need not lead to. */
const INSTALLATIONS = words(
  'JAVA_HOME GOROOT MAVEN_HOME M2_HOME GRADLE_HOME DOTNET_ROOT VIRTUAL_ENV CONDA_PREFIX',
);
const CHOSEN_VERSIONS = /^((PYENV|RBENV|NODENV|GOENV|(ASDF|MISE)_\w+)_VERSION|RUSTUP_TOOLCHAIN|ASDF_DIR)$/;

/** What is shown of the folder around a `bin`. The rest of it may be a project, or hold a token. */
const LIBRARIES = words('lib lib64 libexec');
const PARTS = [...LIBRARIES, ...words('include share node_modules package.json dist pyvenv.cfg')];
/** An installation that has the first of these entries also needs the others: Go, a JDK, Maven, conda, Homebrew, .NET. */
const KINDS = [
  'pkg/tool pkg src api misc go.env VERSION',
  'bin/java release conf jmods jre',
  'bin/mvn boot conf',
  'conda-meta ssl x86_64-conda-linux-gnu aarch64-conda-linux-gnu',
  'Cellar opt Homebrew etc/ca-certificates etc/openssl@3',
  'host/fxr dotnet sdk sdk-manifests shared packs',
].map(words);

const PROGRAM_FOLDER = /^(\.?bin|sbin|shims|lib|libexec|dist|condabin)$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|pl|php|sh|jar)$/;

/** What one program needs in order to start: its real place, its interpreter, what it starts, and its version manager. */
export function programFolders(program: string): string[] {
  const file = which(program);
  const files = file ? [...filesBehind(file)] : [];
  // A script may load its neighbours.
  const beside = files
    .map((path) => realPath(path))
    .filter((path) => SCRIPT.test(path))
    .map((path) => dirname(path));
  return tidy([...files.flatMap(needsOf), ...beside.filter((folder) => !isShared(folder))]);
}

/** The same for every program on PATH. */
export function toolchainFolders(): string[] {
  const folders = [...new Set(pathFolders())].filter(isFolder);
  const seen = new Set<string>();
  for (const program of [process.execPath, ...folders.flatMap(programsIn)]) filesBehind(program, seen);
  return tidy([
    ...folders
      .filter((folder) => !isShared(realPath(folder)))
      .flatMap((folder) => [folder, ...around(realPath(folder))]),
    ...[...seen].flatMap(needsOf),
    ...installations().flatMap(([, folder]) => [join(folder, 'bin'), ...partsOf(folder)]),
    ...partsOf(join(homedir(), '.local')),
  ]);
}

/** The variables with which toolchains find what they installed, although HOME is another folder. */
export function toolchainVariables(): Record<string, string> {
  const chosen = Object.entries(process.env).filter(([name]) => CHOSEN_VERSIONS.test(name));
  return Object.fromEntries([
    ['PYTHONUSERBASE', process.env.PYTHONUSERBASE ?? join(homedir(), '.local')],
    ...managers().map(({ variable, root }) => [variable, root]),
    ...installations(),
    ...chosen,
  ]);
}

/** The files, by their path in a private home, from which asdf and mise learn the user's default versions. */
export function toolchainHomeFiles(): Record<string, string> {
  const read = (path: string) => tryOr(() => readFileSync(path, 'utf8'), '');
  const mise = read(join(xdgFolder('CONFIG', '.config'), 'mise/config.toml'));
  const files = {
    '.tool-versions': read(join(homedir(), '.tool-versions')),
    // The other tables of that file may set secret variables.
    '.config/mise/config.toml': mise.split(/^(?=\[)/m).find((table) => table.startsWith('[tools]')) ?? '',
  };
  return Object.fromEntries(Object.entries(files).filter(([, text]) => text));
}

const managers = () =>
  MANAGERS.map(([variable, folder, parts]) => ({
    variable,
    root: process.env[variable] || join(homedir(), folder),
    parts,
  })).filter(({ root }) => isAbsolute(root) && existsSync(root));

const installations = () =>
  INSTALLATIONS.map((name) => [name, process.env[name] ?? ''] as const).filter(([, folder]) =>
    isAbsolute(folder),
  );

/** The programs of a folder that may lead somewhere else. A system's own files do not, and Windows' drives are slow. */
function programsIn(folder: string): string[] {
  if (/^\/mnt\/[a-z]\//.test(folder)) return [];
  const isPackaged = /^(\/usr)?\/s?bin$/.test(folder);
  return entriesOf(folder)
    .filter((entry) => entry.isSymbolicLink() || (entry.isFile() && !isPackaged))
    .map(({ name }) => join(folder, name))
    .filter((path) => !/^(\/usr)?\/(s?bin|lib|share)\//.test(realPath(path)) && which(path));
}

/** A program, and the interpreters and targets that it starts. */
function filesBehind(file: string, seen = new Set<string>()): Set<string> {
  if (seen.has(file)) return seen;
  seen.add(file);
  for (const next of startedBy(realPath(file))) filesBehind(next, seen);
  return seen;
}

function startedBy(script: string): string[] {
  const [first = '', ...lines] = tryOr(() => headOf(script), '')
    .replaceAll('\\\n', ' ')
    .split('\n');
  if (!first.startsWith('#!')) return [];
  const handovers = /sh\b/.test(first) ? handoversIn(lines, script) : [];
  return [first.slice(2), ...handovers].flatMap((command) => {
    const [program = '', ...rest] = shellWords(command).filter((word) => !/^-|^\w+=|(^|\/)env$/.test(word));
    const found = isAbsolute(program) || !program.includes('/') ? which(program) : undefined;
    const scripts = rest
      .slice(0, 1)
      .filter((path) => isAbsolute(path) && SCRIPT.test(path) && existsSync(path));
    return [...(found ? [found] : []), ...scripts.map((path) => resolve(path))];
  });
}

/** The commands to which a shell script hands over, with its own folder and its plain variables filled in. */
function handoversIn(lines: string[], script: string): string[] {
  const variables = new Map([['HOME', homedir()]]);
  const lookUp = (name: string) =>
    variables.get(name) ??
    (/^(basedir|(SCRIPT_)?DIR|HERE)$/i.test(name) ? dirname(script) : process.env[name]);
  const expand = (text: string) =>
    text
      .replace(/\$\((?:readlink -f|realpath) [^()]*\)/g, () => script)
      .replace(/\$\(dirname [^()]*\)|\$\{0%\/\*\}/g, () => dirname(script))
      .replace(/\$\((?:CDPATH= ?)?cd (?:-[P-] )*"([^"]*)"[^()]*\bpwd[^()]*\)/g, '$1')
      .replace(/\$([a-z_]\w*)|\$\{(\w+)\}/gi, (whole, bare, braced) => lookUp(bare ?? braced) ?? whole)
      .replace(/\$\{(\w+):?-([^{}]*)\}/g, (_, name, otherwise) => lookUp(name) || otherwise)
      .replace(/(?<=^|[\s=])~(?=\/)/g, () => homedir());
  return lines.flatMap((line) => {
    if (/^[^#]*(\bexec |"\$@")/.test(line)) return [expand(line.replace(/^.*\bexec (-a \S+ )?/, ''))];
    const [, name, text = ''] = /^\s*(?:export |readonly )?(\w+)=(.*)/.exec(line) ?? [];
    const value = name && shellWords(expand(text))[0];
    if (value && !/[$`()]/.test(value)) variables.set(name, value);
    return [];
  });
}

const shellWords = (text: string) =>
  (text.match(/("[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  );

function headOf(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(8192);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** A file, and the installation around it. A virtualenv's Python is a link, so the folders of links count too. */
function needsOf(file: string): string[] {
  const places = [
    ...linksOn(file)
      .map(([link]) => link)
      .filter((link) => !isFolder(link)),
    realPath(file),
  ];
  const rustup = basename(realPath(file)) === 'rustup' || existsSync(join(dirname(file), 'rustup'));
  return [
    file,
    ...places.flatMap((place) => around(dirname(place))),
    ...(rustup ? managedParts(({ variable }) => variable === 'RUSTUP_HOME') : []),
  ];
}

const managedParts = (isWanted: (manager: { variable: string; root: string }) => boolean) =>
  managers()
    .filter(isWanted)
    .flatMap(({ root, parts }) => words(parts).map((part) => join(root, part)));

/** What belongs with the programs of a real folder. */
function around(folder: string): string[] {
  const managed = managedParts(({ root }) => isInside(folder, realPath(root)));
  const packages = ancestors(folder).findLast((path) => basename(path) === 'node_modules');
  const cellar = ancestors(folder).find((path) => basename(path) === 'Cellar');
  if (managed.length > 0) return managed;
  if (cellar) return partsOf(dirname(cellar));
  if (packages) return [packages];
  return PROGRAM_FOLDER.test(basename(folder)) ? [folder, ...partsOf(dirname(folder))] : partsOf(folder);
}

function partsOf(prefix: string): string[] {
  const isPersonal =
    homeFolders().some((home) => isInside(home, realPath(prefix))) ||
    /\/(\.local|Desktop|Documents|Downloads)$/.test(prefix);
  const kinds = KINDS.filter(([sign = '']) => existsSync(join(prefix, sign)));
  return (isPersonal ? LIBRARIES : [...PARTS, ...kinds.flat()]).map((part) => join(prefix, part));
}

/** Whether a real folder holds more than programs: a home, one of its usual folders, a tool's settings, or a project. */
function isShared(folder: string): boolean {
  const usual =
    /^(\.(?!bin$)[^/]+|\.local\/(share|state)|\.config\/[^/]+|Desktop|Documents|Downloads|Library)$/;
  const holdsPersonal = (home: string) =>
    isInside(home, folder) || (isInside(folder, home) && usual.test(folder.slice(home.length + 1)));
  return (
    homeFolders().some(holdsPersonal) ||
    isInside(realPath(tmpdir()), folder) ||
    existsSync(join(folder, '.git'))
  );
}

/** Drops what is missing, what a sandbox shows anyway, and what another path covers. A link stays beside its target. */
function tidy(paths: string[]): string[] {
  const homes = homeFolders();
  // A project may live in /opt or /usr/src, and be hidden there.
  const isShown = (path: string) =>
    isSystemPath(path) &&
    !/^\/(opt|usr(\/local)?\/src)\//.test(path) &&
    !homes.some((home) => isInside(path, home));
  const existing = [...new Set(paths)].filter(
    (path) => existsSync(path) && !homes.some((home) => isInside(home, realPath(path))),
  );
  const real = new Set(existing.map((path) => realPath(path)));
  const isCovered = (path: string) =>
    isShown(path) ||
    ancestors(path)
      .slice(1)
      .some((folder) => real.has(folder));
  const linked = existing.filter((path) => linksOn(path).some(([link]) => !isCovered(link)));
  return [...[...real].filter((path) => !isCovered(path)), ...linked];
}
