import { readFileSync } from 'node:fs';
import * as toml from 'smol-toml';
import * as yaml from 'yaml';
import { xdgFolder } from '../../config/environment.ts';
import { tryOr } from '../../errors.ts';
import { decodeLeniently } from '../../input.ts';
import { isObject } from '../../json.ts';
import { dirname, homedir, isAbsolute, join } from '../../os/path.ts';
import { ancestors, expandHome, realPath } from '../../os/paths.ts';
import { holdsCredential } from './secret-files.ts';
import { withoutCredentials } from './variables.ts';

/** A settings file of the user's, cut down to its proxies, certificates and registry addresses. */
export interface Settings {
  /** Where the tool looks for it in a home folder. */
  name: string;
  source: string;
  text: string;
  /** The files of public certificates that it names. */
  certificates: string[];
  /** If it held a credential that was left out, the variables that would bring that in. Often there are none. */
  withheld?: string[];
}

/** Gives the value to keep for a setting, if it may be kept. */
type Sift = (key: string, value: string) => string | undefined;
type Format = (text: string, sift: Sift) => string;

/** Each line is a key and a value, or a `[section]`. An indented line that has no key continues the one before. */
const lines: Format = (text, sift) =>
  text
    .replace(/\r?\n[ \t]+(?=\S)(?![#;]|[\w@/:.-]+\s*=)/g, ' ')
    .split(/\r?\n/)
    .flatMap((line) => {
      if (/^\[[\w.-]+\]\s*$/.test(line)) return [line];
      const [, head, key = '', value = ''] = /^\s*("?([^\s="#;]+?)"?(?:\s*=\s*|:?\s+))(.*)/.exec(line) ?? [];
      const kept = head && sift(key, value);
      return kept === undefined ? [] : [`${head}${kept}`];
    })
    .join('\n');

/** A nested setting's key is its path, with dots. */
function tree({
  parse,
  stringify,
}: {
  parse(text: string): unknown;
  stringify(value: unknown): string;
}): Format {
  function prune(value: unknown, key: string, sift: Sift): unknown {
    if (Array.isArray(value)) {
      const items = value.map((item) => prune(item, key, sift)).filter((item) => item !== undefined);
      return items.length > 0 ? items : undefined;
    }
    if (!isObject(value)) {
      const kept = sift(key, String(value));
      return typeof value === 'string' || kept === undefined ? kept : value;
    }
    const entries = Object.entries(value)
      .map(([name, item]) => [name, prune(item, key ? `${key}.${name}` : name, sift)])
      .filter(([, item]) => item !== undefined);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
  return (text, sift) => stringify(prune(parse(text), '', sift) ?? {});
}

/** Maven's settings keep their nesting, and lose each value whose path may not be kept. */
const xml: Format = (text, sift) => {
  const open = [{ name: '', inner: '' }];
  const tokens = text
    .replace(/<!\[CDATA\[(.*?)\]\]>/gs, (_, data: string) =>
      data.replace(/[<&]/g, (char) => `&#${char.charCodeAt(0)};`),
    )
    .replace(/<!--.*?-->|<\?.*?\?>|<[^<>]*\/>/gs, '');
  for (const [, before = '', slash, name = ''] of tokens.matchAll(/([^<]*)<(\/?)([\w.:-]+)[^>]*>/g)) {
    if (!slash) {
      open.push({ name, inner: '' });
      continue;
    }
    const key = open.map((element) => element.name).join('.');
    const inner = open.pop()?.inner || sift(key.replace(/^\.settings\./, ''), before.trim());
    const parent = open.at(-1);
    if (inner && parent) parent.inner += `<${name}>${inner}</${name}>`;
  }
  return open[0]?.inner || '<settings/>';
};

const NPM =
  /^(?:(?:@[\w.-]+:)?registry|(?:https?-|no-?)?proxy|ca(?:file|\[\])?|strict-ssl|nodedir|legacy-peer-deps)$/;
const YARN =
  /^(?:(?:npmScopes\..+\.)?npmRegistryServer|https?Proxy|(?:httpsC|c)aFilePath|enableStrictSsl|unsafeHttpWhitelist)$/;
const PIP = /^(?:(?:extra[-_])?index[-_]url|trusted[-_]host|proxy|cert)$/;
const UV =
  /^(?:pip\.)?(?:(?:extra-)?index-url|index\.(?:name|url|default|explicit)|index-strategy|native-tls|allow-insecure-host)$/;
const CARGO =
  /^(?:source\..+\.(?:registry|replace-with)|registries\..+\.(?:index|protocol)|registry\.default|http\.(?:proxy|cainfo)|net\.git-fetch-with-cli)$/;
const GO = /^GO(?:PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|FLAGS|TOOLCHAIN)$/;
const MAVEN =
  /^(?:mirrors\.mirror\.\w+|proxies\.proxy\.(?:id|active|protocol|host|port|nonProxyHosts)|activeProfiles\..+|profiles\.profile\.(?:id|activation\.(?:activeByDefault|jdk)|(?:pluginR|r)epositories\..+))$/;
const GRADLE = /^systemProp\.https?\.(?:proxyHost|proxyPort|nonProxyHosts)$/;

const CERTIFICATE = /(?:^|\.)(?:cafile|cert|cainfo|(?:https)?caFilePath)$/i;
const CREDENTIAL = /auth|token|passw|secret|^env\./i;
const VARIABLE = /\$\{(?:env\.)?(\w+)\}/g;

/** Where Go and pip look on macOS, in place of `.config`. */
const APPLICATION_SUPPORT = 'Library/Application Support';

function knownFiles(): [name: string, format: Format, keys: RegExp, movedTo?: string][] {
  const { env } = process;
  const under = (folder: string | undefined, name: string) => folder && join(folder, name);
  const configured = (name: string) => join(xdgFolder('CONFIG', '.config'), name);
  return [
    ['.npmrc', lines, NPM, env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG],
    ['.config/pnpm/rc', lines, NPM, configured('pnpm/rc')],
    ['Library/Preferences/pnpm/rc', lines, NPM],
    ['.yarnrc', lines, NPM],
    ['.yarnrc.yml', tree(yaml), YARN],
    ['.pip/pip.conf', lines, PIP],
    ['.config/pip/pip.conf', lines, PIP, env.PIP_CONFIG_FILE ?? configured('pip/pip.conf')],
    [`${APPLICATION_SUPPORT}/pip/pip.conf`, lines, PIP],
    ['.config/uv/uv.toml', tree(toml), UV, env.UV_CONFIG_FILE ?? configured('uv/uv.toml')],
    ...['config', 'config.toml', 'credentials', 'credentials.toml'].map(
      (name): [string, Format, RegExp, string?] => [
        `.cargo/${name}`,
        tree(toml),
        CARGO,
        under(env.CARGO_HOME, name),
      ],
    ),
    ['.config/go/env', lines, GO, env.GOENV ?? configured('go/env')],
    [`${APPLICATION_SUPPORT}/go/env`, lines, GO],
    ['.m2/settings.xml', xml, MAVEN],
    ['.gradle/gradle.properties', lines, GRADLE, under(env.GRADLE_USER_HOME, 'gradle.properties')],
    ['.netrc', lines, /^$/, env.NETRC],
  ];
}

const VERSIONS =
  '.editorconfig .tool-versions .nvmrc .node-version .python-version .ruby-version rust-toolchain.toml';

/** The files without credentials that tools look for in every folder above a checkout. */
export function settingsAbove(checkout: string, settings: Settings[]): string[] {
  const clean = settings.filter(
    ({ name, source, withheld }) =>
      /^\.(?:cargo\/config|npmrc|yarnrc)/.test(name) && !withheld && !holdsCredential(source),
  );
  return ancestors(dirname(checkout)).flatMap((folder) => [
    ...VERSIONS.split(' ').map((name) => join(folder, name)),
    ...clean
      .filter(({ name, source }) => realPath(join(folder, name)) === realPath(source))
      .map(({ source }) => source),
  ]);
}

/** A file that cannot be read or parsed is left out whole. */
export function readSettings(passEnv: string[]): Settings[] {
  return knownFiles().flatMap(([name, format, keys, source = join(homedir(), name)]) => {
    const settings: Settings = { name, source, text: '', certificates: [] };
    const withhold = (names: string[]) => {
      settings.withheld = [...(settings.withheld ?? []), ...names];
    };
    const sift: Sift = (key, value) => {
      const names = [...value.matchAll(VARIABLE)].map(([, variable = '']) => variable);
      const unpassed = names.filter((variable) => !passEnv.includes(variable));
      const isWanted = keys.test(key);
      // `_authToken=${NPM_TOKEN}` holds no token itself, and works once the variable is passed.
      if (
        format !== xml &&
        names.length > 0 &&
        unpassed.length === 0 &&
        !value.replace(VARIABLE, '').match(/\w/)
      )
        return value;
      const expanded = value.replace(VARIABLE, (_, variable) => process.env[variable] ?? '');
      const bare = isWanted ? withoutCredentials(expanded) : undefined;
      if (bare === expanded && CERTIFICATE.test(key)) {
        const path = expandHome(bare.replace(/^"|"$/g, ''));
        if (isAbsolute(path)) settings.certificates.push(path);
      }
      if (isWanted && names.length > 0 && unpassed.length === 0) return value;
      if (isWanted ? bare !== expanded : CREDENTIAL.test(`${key} ${name === '.netrc' ? value : ''}`))
        withhold(unpassed);
      return bare;
    };
    const text = tryOr(() => format(decodeLeniently(readFileSync(source)), sift), undefined);
    return text === undefined ? [] : [{ ...settings, text: `${text}\n` }];
  });
}
