import { type GitOptions, git, gitBytes, joinNul, splitNul, tryGit } from '../../../base/git/git.ts';
import { withNewIndex } from '../../../base/git/scratch.ts';
import { type Entry, fillIndex, isPlainFile, listTree } from '../../../base/git/tree.ts';
import { basename } from '../../../base/os/path.ts';

/** A file is `marked` if its attributes call it generated, and `generated` if only its name does. */
type DefaultReason = 'lockfile' | 'generated' | 'marked' | 'minified' | 'filtered';

const LOCKFILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock Cargo.lock go.sum
  go.work.sum Gopkg.lock poetry.lock uv.lock pdm.lock pixi.lock Pipfile.lock conda-lock.yml pylock.toml Gemfile.lock
  composer.lock mix.lock pubspec.lock Podfile.lock Package.resolved Cartfile.resolved packages.lock.json paket.lock
  gradle.lockfile flake.lock renv.lock conan.lock Chart.lock stack.yaml.lock MODULE.bazel.lock .terraform.lock.hcl`.split(
    /\s+/,
  ),
);
/** A command line has room for this many paths. */
const MOST_NAMED = 200;
const BOM = Buffer.from('\uFEFF');
const MINIFIED = /[.-]min\.(?:[cm]?js|css)$/;
const GENERATED =
  /\.(?:[cm]?js|css|d\.ts)\.map$|\.pb\.(?:go|gw\.go|cc|h|swift|dart)$|_pb2(?:_grpc)?\.pyi?$|_pb\.(?:js|d\.ts)$|\.(?:g|freezed)\.dart$|\.[Dd]esigner\.cs$|\.generated\.\w+$|^zz_generated\..*\.go$/;

/** Says why a path is not sent as a plain diff, from its name and from the attributes that `tree` gives it. */
export async function defaultReasons(paths: string[], tree: string, options: GitOptions) {
  const indexed = withNewIndex(options, options.cwd);
  await fillIndex(await attributeFiles(paths, tree, options), indexed);
  const command = ['check-attr', '--cached', '--stdin', '-z', 'filter', 'linguist-generated'];
  const fields = splitNul(await git(command, { ...indexed, input: joinNul(paths) }));
  // Each path is answered with two triples of path, attribute and value.
  const namesFilter = fields.some((value, at) => at % 6 === 2 && value !== 'unspecified');
  const filters = namesFilter ? await configuredFilters(options) : new Set();
  return new Map(
    paths.map((path, index) => {
      const [, , filter = '', , , generated = ''] = fields.slice(index * 6, index * 6 + 6);
      return [path, filters.has(filter) ? 'filtered' : reasonFor(basename(path), generated)] as const;
    }),
  );
}

/** The .gitattributes files above these paths. No other file decides anything. */
async function attributeFiles(paths: string[], tree: string, options: GitOptions): Promise<Entry[]> {
  const wanted = new Set(
    paths.flatMap((path) =>
      path.split('/').map((_, depth, names) => [...names.slice(0, depth), '.gitattributes'].join('/')),
    ),
  );
  const isShort = wanted.size <= MOST_NAMED;
  const listed = await listTree(tree, options, isShort ? [...wanted] : undefined);
  const entries: Entry[] = [];
  for (const entry of listed.filter((file) => wanted.has(file.path) && isPlainFile(file))) {
    const bytes = await gitBytes(['cat-file', 'blob', entry.id], options);
    // Git skips a BOM in a working tree, but in an index it takes it for a part of the first pattern.
    const id = bytes.subarray(0, BOM.length).equals(BOM)
      ? await git(['hash-object', '-w', '--stdin'], { ...options, input: bytes.subarray(BOM.length) })
      : entry.id;
    entries.push({ ...entry, id });
  }
  return entries;
}

function reasonFor(name: string, generated: string): DefaultReason | undefined {
  if (['unset', 'false'].includes(generated)) return undefined;
  if (LOCKFILES.has(name)) return 'lockfile';
  if (['set', 'true'].includes(generated)) return 'marked';
  if (MINIFIED.test(name)) return 'minified';
  return GENERATED.test(name) ? 'generated' : undefined;
}

/** The filters that change a file on its way into Git. */
async function configuredFilters(options: GitOptions): Promise<Set<string>> {
  const keys = await tryGit(
    ['config', '-z', '--name-only', '--get-regexp', '^filter\\..*\\.(clean|process)$'],
    options,
  );
  return new Set(splitNul(keys ?? '').map((key) => key.slice('filter.'.length, key.lastIndexOf('.'))));
}
