import { existsSync, readFileSync, statSync } from 'node:fs';
import { tryOr } from '../../errors.ts';
import { decodeLeniently } from '../../input.ts';
import { renameSync } from '../../os/files.ts';
import { entriesOf, removeFolder } from '../../os/folders.ts';
import { basename, dirname, join } from '../../os/path.ts';
import { isFolder, isInside, realPath } from '../../os/paths.ts';
import { hasSecretName } from '../../secrets/file-names.ts';
import { findSecrets } from '../../secrets/find.ts';
import { makeFolder } from '../../store/files.ts';

/** Installed packages bring keys and certificates of their own, which are public. */
const INSTALLED = /^(?:node_modules|site-packages)$/;
/** What a project commits for its tests is made up, and the tests fail without it. */
const FIXTURE =
  /(?:^|[/._-])(?:tests?|testing|specs?|e2e|fixtures?|test-?(?:data|files|certs)|mocks?|examples?|samples?|ci)(?:[/._-]|$)/i;
const MAX_READ_BYTES = 1 << 20;
/** A shorter value is part of too many ordinary words. */
const SHORTEST_VALUE = 8;

/** The project's own plain files, and each `.git`. No link is followed. */
export function listFiles(folder: string): string[] {
  const prefix = join(folder, '/');
  return entriesOf(folder).flatMap((entry) => {
    const path = prefix + entry.name;
    if (entry.name === '.git') return [path];
    if (entry.isDirectory()) return INSTALLED.test(entry.name) ? [] : listFiles(path);
    return entry.isFile() ? [path] : [];
  });
}

/** Nothing is read from a file that is huge or no plain file. */
export function textOf(path: string): string {
  return tryOr(() => {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_READ_BYTES ? decodeLeniently(readFileSync(path)) : '';
  }, '');
}

/** The files of a checkout that commands may not read. A file that Git does not track is the user's own, and is no fixture. */
export function findSecretFiles(root: string, files: string[], untracked: string[]): string[] {
  const prefix = join(root, '/');
  return files.filter((path) => {
    const name = path.slice(prefix.length);
    if (!hasSecretName(name)) return false;
    const isUntracked = untracked.some((other) => isInside(path, other));
    if (!isUntracked && FIXTURE.test(name)) return false;
    // Such a name is as often that of settings, translations or a public certificate, which tools need.
    if (basename(name) === '.npmrc' || (!isUntracked && /(?:auth|token|key)\.json$/.test(name)))
      return holdsCredential(path);
    return !name.endsWith('.pem') || !/^(?!.*PRIVATE).*-----BEGIN /s.test(textOf(path));
  });
}

/** Moves files of a clone into `folder`, and returns the function that puts them back. */
export function takeAway(paths: string[], folder: string): () => void {
  // A command may have put a link on the way, which could lead to the user's own files.
  const isDirect = (path: string) => isFolder(dirname(path)) && realPath(dirname(path)) === dirname(path);
  const taken = paths.filter((path) => isDirect(path) && existsSync(path));
  for (const [index, path] of taken.entries()) renameSync(path, join(makeFolder(folder), String(index)));
  return () => {
    for (const [index, path] of taken.entries()) {
      if (!isDirect(path)) continue;
      removeFolder(path);
      renameSync(join(folder, String(index)), path);
    }
  };
}

/** Whether a settings file holds a token or a password, and not just the name of a variable. */
export function holdsCredential(path: string): boolean {
  const text = textOf(path).replace(/\$\{\w+\}/g, '');
  return (
    /(?:_auth(?:Token)?|_password|extraheader)[ \t]*=[ \t"']*\w|:\/\/[^\s/:]*:[^\s/]+@/i.test(text) ||
    findSecrets(text).length > 0
  );
}

/** What these files hold that may be secret: each assignment, and each value that is no plain word or number. */
export function valuesIn(paths: string[]): string[] {
  const lines = paths.flatMap((path) => textOf(path).split('\n')).map((line) => line.trim());
  const values = lines.map((line) =>
    line.replace(/^[^=]*=(?!=*$)|^[^:]*:\s/, '').replace(/^[\s"']+|["',]+$/g, ''),
  );
  return [...lines.filter((line) => /=./.test(line)), ...values].filter(
    (value) => value.length >= SHORTEST_VALUE && !/^(?:[a-z]{1,11}|[\d.]+)$/.test(value),
  );
}
