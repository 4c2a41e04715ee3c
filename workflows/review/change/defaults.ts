import { basename } from 'node:path';
import {
  type GitOptions,
  git,
  gitBytes,
  joinNul,
  listNames,
  splitNul,
  toPath,
  tryGit,
} from '../../../base/git/git.ts';
import { withNewIndex } from '../../../base/git/scratch.ts';
import { fillIndex } from '../../../base/git/tree.ts';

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
const BOM = Buffer.from('\uFEFF');
const MINIFIED = /[.-]min\.(?:[cm]?js|css)$/;
const GENERATED =
  /\.(?:[cm]?js|css|d\.ts)\.map$|\.pb\.(?:go|gw\.go|cc|h|swift|dart)$|_pb2(?:_grpc)?\.pyi?$|_pb\.(?:js|d\.ts)$|\.(?:g|freezed)\.dart$|\.[Dd]esigner\.cs$|\.generated\.\w+$|^zz_generated\..*\.go$/;

/** Says why a path is not sent as a plain diff, from its name and from the attributes that `tree` gives it. */
export async function defaultReasons(
  paths: string[],
  tree: string,
  filters: Set<string>,
  options: GitOptions,
) {
  const indexed = withNewIndex(options, options.cwd);
  await git(['read-tree', tree], indexed);
  await dropByteOrderMarks(paths, indexed);
  const command = ['check-attr', '--cached', '--stdin', '-z', 'filter', 'linguist-generated'];
  const fields = splitNul(await git(command, { ...indexed, input: joinNul(paths) }));
  // Each path is answered with two triples of path, attribute and value.
  return new Map(
    paths.map((path, index) => {
      const [, , filter = '', , , generated = ''] = fields.slice(index * 6, index * 6 + 6);
      return [path, filters.has(filter) ? 'filtered' : reasonFor(basename(path), generated)] as const;
    }),
  );
}

/** Git skips the BOM of a .gitattributes in a working tree, but in an index it takes it for a part of the first pattern. */
async function dropByteOrderMarks(paths: string[], indexed: GitOptions): Promise<void> {
  for (const row of await listNames(['ls-files', '-z', '--stage', ':(glob)**/.gitattributes'], indexed)) {
    const [, mode = '', saved = '', name = ''] = /^(100\d+) (\w+) \d\t(.*)$/s.exec(row) ?? [];
    // Any other file decides nothing, and a partial clone would have to download it.
    const folder = toPath(name).slice(0, -'.gitattributes'.length);
    if (saved === '' || !paths.some((path) => path.startsWith(folder))) continue;
    const bytes = await gitBytes(['cat-file', 'blob', saved], indexed);
    if (!bytes.subarray(0, BOM.length).equals(BOM)) continue;
    const id = await git(['hash-object', '-w', '--stdin'], { ...indexed, input: bytes.subarray(BOM.length) });
    await fillIndex([{ mode, id, name }], indexed);
  }
}

function reasonFor(name: string, generated: string): DefaultReason | undefined {
  if (['unset', 'false'].includes(generated)) return undefined;
  if (LOCKFILES.has(name)) return 'lockfile';
  if (['set', 'true'].includes(generated)) return 'marked';
  if (MINIFIED.test(name)) return 'minified';
  return GENERATED.test(name) ? 'generated' : undefined;
}

/** The filters that change a file on its way into Git. */
export async function configuredFilters(options: GitOptions): Promise<Set<string>> {
  const keys = await tryGit(
    ['config', '-z', '--name-only', '--get-regexp', '^filter\\..*\\.(clean|process)$'],
    options,
  );
  return new Set(splitNul(keys ?? '').map((key) => key.slice('filter.'.length, key.lastIndexOf('.'))));
}
