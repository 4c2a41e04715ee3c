import { meaningOf } from '../../../../base/secrets/values.ts';

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|')})`;

/** A name that ends so holds a program, its options, or the place that code comes from. */
const ENDING = new RegExp(
  `(?:^|_)${anyOf(`
    RUN USES SCRIPTS? COMMANDS? CMDS? [A-Z]*SHELL EXEC EXECUTABLE ENTRYPOINT BIN BINARY PROGRAM PROCESS INTERPRETER
    WRAPPER RUNNER LINKER COMPILER HELPER ASKPASS EDITOR PAGER BROWSER HOOKS? PLUGINS? MODULES? LOADER PRELOAD REQUIRE
    ARGS [A-Z]*OPTS OPTIONS [A-Z]*(?<!FEATURE_)FLAGS IMAGE IMAGE_TAG REGISTRY MIRROR INDEX_URL [A-Z]*PROXY
    HOME [A-Z]+PATH TOOLCHAIN CA_(?:CERTS|BUNDLE)
    (?:NODE|GEM|LIBRARY|LIB|EXEC|EXECUTABLE|BIN|BINARY|MODULES?|PLUGINS?|LOAD|CONFIG|SCRIPTS?|HOOKS?)_(?:PATH|DIRS?)`)}$`,
);
/** Loaders, shells, runtimes and package managers obey these variables. */
const OBEYED = new RegExp(
  `^${anyOf(`
    PATH ENV IFS PS[0-4] ZDOTDIR VISUAL CC CXX CPP LD AR MAKE MAKEFILES RUSTC LESSOPEN LESSCLOSE PHPRC FLASK_APP VIRTUAL_ENV
    GCONV_PATH OPENSSL_(?:CONF|ENGINES) KUBECONFIG DOCKER_(?:HOST|CONFIG|CONTEXT) COMPOSE_(?:FILE|PROFILES|ENV_FILES)
    PYTHON(?!UNBUFFERED|DONTWRITE).* RUBY(?:OPT|LIB) PERL.* GO(?:ROOT|ENV|SUMDB|NOSUMDB|INSECURE|PRIVATE) NODE_TLS_.*
    (?:LD|DYLD|BASH|GIT|NPM_CONFIG|YARN|PNPM|COREPACK|BUN|PIP|UV|CARGO|RUSTUP|BUNDLE|LUA|PHP_INI|DOTNET|CORECLR|DOTENV_CONFIG|TF_CLI)_.*`)}$`,
);
const CODE =
  /(?:^|[\s"'=])--[a-z][a-z-]+(?:[\s="']|$)|\s-[a-z]\s|\w\.(?:[cm]?[jt]s|sh|bash|py|rb|php|ps1|bat|exe|jar|so|dylib|dll|node|wasm)(?:[\s"':]|$)/;

/** Whether a setting of this name can change which code runs. A credential, such as GIT_TOKEN, cannot. */
export function namesWhatRuns(given: string): boolean {
  const name = given.replace(/(?<=[a-z])(?=[A-Z])|[.:/-]/g, '_').toUpperCase();
  // In YAML and JSON, `env` and `path` are ordinary names.
  const isVariable = name.includes('_') || given === name;
  return ENDING.test(name) || (isVariable && OBEYED.test(name) && !meaningOf(given));
}

/** Whether a value holds a program's flag, or names a script or a library. */
export const pointsToCode = (value: string): boolean => CODE.test(value);
