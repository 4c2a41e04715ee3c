import { MARK_PREFIX } from '../../os/processes/process-table.ts';
import { variableName } from '../../os/shell.ts';
import { findSecrets } from '../../secrets/find.ts';
import { isSecret } from '../../secrets/scrub.ts';
import { isRandom } from '../../secrets/values.ts';

export type Variables = Record<string, string>;

const anyOf = (names: string, flags = '') =>
  new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`, flags);

/** The terminal, the locale, and what tunes a toolchain. */
const HARMLESS = anyOf(String.raw`
  PATH USER LOGNAME SHELL LANG LANGUAGE LC_(ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME) TZ
  TERM COLORTERM COLUMNS NO_COLOR FORCE_COLOR CI ${MARK_PREFIX}\w+
  CC CXX AR (C|CXX|CPP|LD|RUST|GO)FLAGS (LD_|DYLD_)?LIBRARY_PATH CPATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR
  NODE_ENV PYTHON(DONTWRITEBYTECODE|UNBUFFERED|UTF8|HASHSEED) RUST_BACKTRACE GOTOOLCHAIN CGO_ENABLED`);
/** These name files or folders of public certificates. */
const CERTIFICATES = anyOf(
  `SSL_CERT_(FILE|DIR) NODE_EXTRA_CA_CERTS (REQUESTS|CURL)_CA_BUNDLE GIT_SSL_CA(INFO|PATH) PIP_CERT
   CARGO_HTTP_CAINFO npm_config_cafile YARN_HTTPS_CA_FILE_PATH`,
  'i',
);
/** A verifier gets these too, since some tools find a cached package by its registry's address. */
const REGISTRIES = anyOf(
  String.raw`
  p?npm_config_((@[\w.-]+:)?registry|strict_ssl|nodedir) YARN_(REGISTRY|NPM_REGISTRY_SERVER) COREPACK_NPM_REGISTRY
  PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST) UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|NATIVE_TLS|INSECURE_HOST)
  CARGO_REGISTRIES_\w+_(INDEX|PROTOCOL) CARGO_REGISTRY_DEFAULT RUSTUP_DIST_SERVER MVNW_REPOURL
  GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE)`,
  'i',
);
const PROXIES = anyOf('(npm_config_|YARN_|PIP_|CARGO_)?((HTTPS?|ALL|NO)_?)?PROXY', 'i');
/** Git sets these for a hook, and they would point a command's Git at the user's own checkout. No grant passes them. */
export const GIT_LOCATION = anyOf(`
  GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|QUARANTINE_PATH|CONFIG)
  GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|GRAFT_FILE|SHALLOW_FILE)`);
/** These hold or lead to credentials, whatever their values look like. */
const LEADS =
  /^(AWS_|AZURE_|CLOUDSDK_|SSH_|GPG_|GIT_|DBUS_)|^(KUBECONFIG|DOCKER_CONFIG|NETRC)$|_(PAT|DSN|PASS|PWD)$|KEY|TOKEN|SECRET|PASSW|CREDENTIAL|COOKIE|AUTH(?!OR)/i;

/** The same variables, each under the one spelling of its name. */
export const named = (variables: Variables): Variables =>
  Object.fromEntries(Object.entries(variables).map(([name, value]) => [variableName(name), value]));

/** The user's variables, each with the value that `choose` gives it, if it gives one. */
function select(passEnv: string[], choose: (name: string, value: string) => string | undefined): Variables {
  const passed = passEnv.map(variableName);
  const chosen = Object.entries(process.env).flatMap(([given, value = '']) => {
    const name = variableName(given);
    const kept = passed.includes(name) ? value : choose(name, value);
    return kept === undefined || GIT_LOCATION.test(name) ? [] : [[name, kept]];
  });
  return Object.fromEntries(chosen);
}

export function confinedVariables(passEnv: string[], hasNetwork: boolean): Variables {
  return select(passEnv, (name, value) => {
    if (HARMLESS.test(name) || CERTIFICATES.test(name)) return value;
    return REGISTRIES.test(name) || (hasNetwork && PROXIES.test(name))
      ? withoutCredentials(value)
      : undefined;
  });
}

/** With no sandbox, a set-up gets the whole environment, and a verifier all but what looks secret. */
export function unconfinedVariables(passEnv: string[], isSetup: boolean): Variables {
  const looksSecret = (name: string, value: string) =>
    LEADS.test(name) || /\w:\/\/[^\s/@:]*:[^\s/@]+@/.test(value) || isSecret(name, value);
  return select(passEnv, (name, value) => (isSetup || !looksSecret(name, value) ? value : undefined));
}

export const certificatesIn = (variables: Variables): string[] =>
  Object.entries(variables).flatMap(([name, value]) => (CERTIFICATES.test(name) ? value.split(':') : []));

/** A password may hold any character, so everything up to the last `@` goes, unless that starts a scope or a version. */
const SIGN_IN = /(?<=\w:\/\/)(?:[^\s/:"']*:(?!\d+\/)(?:(?!:\/\/)[^\s"'<])*@|[^\s/"']*@)/g;
/** A proxy is often written with no scheme. */
const BARE_SIGN_IN = /(?<=^|[\s="'>])[^\s/:="'<>]+:[^\s/"']*@/g;
const QUERY = /(?<=\w:\/\/[^\s?"']*)\?[^\s"'<,|]*/g;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A setting without the user names, passwords and queries of its addresses, or nothing if a token is left even so. */
export function withoutCredentials(setting: string): string | undefined {
  const bare = setting.replace(SIGN_IN, '').replace(BARE_SIGN_IN, '').replace(QUERY, '');
  // Some registries put the token in the path.
  const parts = [...bare.matchAll(/\w:\/\/[^\s/]*(\/[^\s"'<,|]*)/g)].flatMap(([, path = '']) =>
    path.split('/'),
  );
  const hasToken = parts.some((part) => part.length >= 16 && isRandom(part) && !UUID.test(part));
  return hasToken || findSecrets(bare).length > 0 ? undefined : bare;
}
