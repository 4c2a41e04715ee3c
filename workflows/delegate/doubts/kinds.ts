/** The files that are checks, unless the user lists their own. Each line holds Git globs. */
export const DEFAULT_CHECKS = [
  '**/test/** **/tests/** **/__tests__/** spec/** e2e/** **/testdata/** **/fixtures/** **/__mocks__/**',
  '**/*.test.* **/*.spec.* **/*_test.* **/test_*.py **/tests.py test.* test-*.* **/*.snap',
  '**/conftest.py **/pytest.ini tox.ini noxfile.py **/*[Mm]akefile **/tsconfig*.json biome.json',
  '*.config.* **/jest.*.* **/vitest.*.* **/.*rc **/.*rc.* .*lintignore .prettierignore **/node_modules/**',
].flatMap((line) => line.split(' '));

/** Matches a path whose last parts are one of these patterns. */
function named(...patterns: RegExp[]): (path: string) => boolean {
  const whole = new RegExp(`(^|/)(${patterns.map(({ source }) => source).join('|')})$`, 's');
  return (path) => whole.test(path);
}

export const isCode = named(
  /[^/]*\.([cm]?[jt]sx?|vue|svelte|astro|py[ix]?|rb|php|pl|pm|lua|r|R|jl|(ba|z)?sh|ps1)/,
  /[^/]*\.(go|rs|zig|[ch](c|pp|xx)?|mm?|swift|java|kt|scala|groovy|clj[sc]?|cs|fs|dart|exs?|erl|hs|ml)/,
);

/** A broken manifest stops a package manager before any of the code has run. */
export const isManifest = named(
  /package\.json|composer\.json|pyproject\.toml|setup\.(py|cfg)|Cargo\.toml|go\.(mod|sum|work)|pom\.xml/,
  /[^/]*([-.]lock(\.\w+)?|\.gradle(\.kts)?|\.gemspec|\.csproj)|requirements[^/]*\.txt|Gemfile|Pipfile|mix\.exs/,
);

const isProse = named(
  /[^/]*\.(md|mdx|markdown|rst|adoc|asciidoc|rdoc)|(docs?|documentation|man)\/.*/,
  /(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGE(LOG|S)|HISTORY|NEWS|CONTRIBUT(ING|ORS)|TODO)([-.][^/]*)?/,
);

export const isDocumentation = (path: string): boolean => isProse(path) && !isCode(path);

/** A line of TypeScript that starts a statement, and not one about types alone. */
const RUNS = /^(?!(export )?(type|interface|declare) |import (?!['"])|[\s})/*|&>]|$)/m;

/** Whether a file holds anything that runs. Declarations of types do not. */
export function canExecute(path: string, text: string): boolean {
  if (/\.(d\.[cm]?ts|test-d\.ts|pyi)$/.test(path)) return false;
  return /\.[cm]?ts$/.test(path) ? RUNS.test(text) : isCode(path) || text.startsWith('#!');
}
