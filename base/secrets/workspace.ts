import { readFileSync, statSync } from 'node:fs';
import { holdsHome } from '../boundary/credentials.ts';
import { tryOr } from '../errors.ts';
import { decodeLeniently } from '../input.ts';
import { entriesOf } from '../os/folders.ts';
import { basename, join } from '../os/path.ts';
import { findRepositoryRoot, realPath } from '../os/paths.ts';
import { steadyNow } from '../time.ts';
import { hasSecretName, isPipeline, isSignIn } from './file-names.ts';
import { TRANSLATIONS } from './named.ts';
import { isPath, isRandom, wordsOf } from './values.ts';
import { isSecretByName, rememberSecret } from './variables.ts';

const MAX_WALKED = 100_000;
const MAX_FILE_BYTES = 256 << 10;
const MAX_VALUES = 2000;
/** The steps of one command share a reading, and a server's next request gets a new one. */
const FRESH_MS = 2000;
const UNWALKED = /^(?:\.git|node_modules|\.?venv|site-packages|__pycache__|target|\.next|\.?cache)$/;

const PAIR =
  /([A-Za-z_][\w.-]{0,100})["']?[ \t]{0,40}(?:[:=][ \t]{0,40}|>|(?<=\bpassword) )(?:"((?:[^"\\]|\\.){0,4096})"|'([^']{0,4096})'|([^\s"'{[](?:(?![ \t]#|<\/).)*))/gm;
/** A name that ends so holds a setting, which ordinary code repeats. */
const SETTING_NAME =
  /^(?:name|host|hostname|port|region|zone|url|uri|endpoint|domain|origins?|env|environment|mode|model|level|user|username|email|from|db|database|schema|bucket|dir|path|file|version|type|kind|driver|provider|project|image|tag|title|description|locale|timezone|tz|prefix|namespace|options|opts|flags|scopes?|format|algorithm|registry|debug)$/i;
const ORDINARY_VALUE =
  /^[\d\W]+$|^v?\d+\.\d|^[\w.+-]+@[\w.-]+$|^(?:[a-z][\w-]*\.)+[a-z]{2,}(?::\d+)?$|^localhost\b/;

const readAt = new Map<string, number>();

/** Reads the secret files of the repository around `folder`, so that their values are masked wherever they turn up. */
export function rememberWorkspaceSecrets(folder = '.'): void {
  const start = realPath(folder);
  const repository = findRepositoryRoot(start);
  const root = repository && !holdsHome(repository) ? repository : start;
  if (holdsHome(root) || steadyNow() - (readAt.get(root) ?? -Infinity) < FRESH_MS) return;
  const folders = [''];
  let walked = 0;
  let values = 0;
  for (const inside of folders) {
    if (walked > MAX_WALKED || values > MAX_VALUES) break;
    for (const entry of entriesOf(join(root, inside))) {
      const name = inside + entry.name;
      walked++;
      if (entry.isDirectory()) {
        if (!UNWALKED.test(entry.name)) folders.push(`${name}/`);
      } else if (hasSecretName(name)) values += rememberValues(name, readSmallFile(join(root, name)), root);
    }
  }
  readAt.set(root, steadyNow());
}

/** A pipe, such as a password manager puts in place of `.env`, is never opened. */
function readSmallFile(path: string): string {
  if (isSignIn(path) || isSignIn(realPath(path))) return '';
  const stats = tryOr(() => statSync(path), undefined);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES
    ? tryOr(() => decodeLeniently(readFileSync(path)), '')
    : '';
}

/** Remembers the secrets in the text of a secret file, and returns how many it tried. */
export function rememberValues(path: string, text: string, root = ''): number {
  const found = text.includes('\0') || TRANSLATIONS.test(path) ? [] : secretsIn(path, text, basename(root));
  for (const [name, value] of found) rememberSecret(name, value, `a value from ${path}`);
  return found.length;
}

function secretsIn(path: string, text: string, project: string): [name: string, value: string][] {
  const lone = (values: string[]) => values.map((value): [string, string] => ['SECRET', value]);
  const keyLines = [...text.matchAll(/PRIVATE KEY[A-Z ]*-----([^-]+)/g)].flatMap(
    ([, body = '']) => body.replaceAll('\\n', '\n').match(/[A-Za-z\d+/]{40,}/g) ?? [],
  );
  if (/^\s*-----BEGIN/.test(text)) return lone(keyLines);
  if (/pgpass/.test(path)) return lone(text.split(/\r?\n/).map((line) => line.split(':').slice(4).join(':')));
  if (/^[^#=:{<][^\n=:]*=*$/.test(text.trim()) && !/rc$|env/.test(path)) return lone([text.trim()]);

  const pairs = [...text.matchAll(PAIR)].map(([, name = '', double, single, bare]) => ({
    name,
    value: double?.replace(/\\(["\\/$])/g, '$1') ?? single ?? bare?.trimEnd() ?? '',
  }));
  const isSecret = ({ name, value }: (typeof pairs)[number]) =>
    isSecretByName(wordsOf(name).join('_'), value) && !/public|publishable/i.test(name);
  // A password that is also the user's or the project's name is in all of its code.
  const open = new Set([project, ...pairs.filter((pair) => !isSecret(pair)).map(({ value }) => value)]);
  const chosen = pairs.filter((pair) => {
    if (isPipeline(path)) return isSecret(pair) && isRandom(pair.value);
    return isSecret(pair) ? !open.has(pair.value) || isRandom(pair.value) : isUnusual(pair);
  });
  const inAddresses = [...text.matchAll(/:\/\/([^\s/:@]*):([^\s/]+)@/g)].flatMap(([, user, password = '']) =>
    password === user ? [] : [password, tryOr(() => decodeURIComponent(password), password)],
  );
  return [
    ...chosen.map(({ name, value }): [string, string] => [name, value]),
    ...lone([...keyLines, ...inAddresses]),
  ];
}

/** Whether a value may be a secret although its name does not say so. */
function isUnusual({ name, value }: { name: string; value: string }): boolean {
  if (/public/i.test(name) || SETTING_NAME.test(wordsOf(name).at(-1) ?? '')) return false;
  if (ORDINARY_VALUE.test(value) || isPath(value)) return false;
  return (value.length >= 8 && isRandom(value)) || (value.length >= 12 && !value.includes('/'));
}
