/** The lines that npm, pnpm and Yarn put around the one that starts the program. */
const FRAME =
  /^(?:$|echo off$|rem\b|::|goto start$|:find_dp0$|:start$|set dp0=%~dp0$|exit \/b(?: %errorlevel%)?$|setlocal$|endlocal$|call :find_dp0$|if (?:exist "%~?dp0%?\\[\w.]+"|not defined node_path) \($|\)(?: else \()?$|set "?(?:_prog|pathext|node_path)=)/i;
const NPM_PRELUDE = /^endlocal & goto #_undefined_# 2>nul \|\| title %comspec% & (?:set pathext=\S+ & )?/i;

/**
 * The words that a batch file puts before its own arguments, if it does nothing else. Such a file is a shim.
 * `folder` is where it lies, and `exists` chooses between an interpreter beside it and one on PATH.
 */
export function readShim(
  text: string,
  folder: string,
  exists: (path: string) => boolean,
): string[] | undefined {
  const expand = (word: string) => word.replace(/^%(?:dp0%|~dp0)\\?/i, () => `${folder}/`);
  const lines = text.split('\n').map((line) => line.trim().replace(/^@/, '').replace(NPM_PRELUDE, ''));
  const interpreters = [...text.matchAll(/set "_prog=(.*)"/gi)].map(([, name]) => `"${name}"`);
  const calls = lines
    .filter((line) => !FRAME.test(line))
    .flatMap((line) =>
      line.includes('"%_prog%"') ? interpreters.map((name) => line.replace('"%_prog%"', () => name)) : line,
    )
    .map((line) => (/^(?:(?:"[^"]*"|[^\s"&|<>^()]+)\s+)+%\*$/.test(line) ? line.match(/"[^"]*"|\S+/g) : null))
    .map((words) => words?.slice(0, -1).map((word) => word.replaceAll('"', '')));
  const usesVariable = (word: string) => /%/.test(word.replace(/^%(?:dp0%|~dp0)|%%/gi, ''));
  if (calls.some((words) => !words || words.some(usesVariable))) return undefined;
  const [first, second, third] = calls.map((words = []) =>
    words.map((word) => expand(word.replaceAll('%%', '%'))),
  );
  if (!first || !second) return first;
  if (third || !/if exist/i.test(text) || first.slice(1).join() !== second.slice(1).join()) return undefined;
  return exists(first[0] ?? '') ? first : second;
}

/** The arguments with which cmd.exe runs a batch file. There are none if it would take some character for its own. */
export function throughCmd(file: string, args: string[]): string[] | undefined {
  if (/[%!^"]/.test(file) || args.some((word) => /[%!^"&|<>()\p{Cc}]/u.test(word))) return undefined;
  const words = args.map((word) => (/^[\w@+:./\\-]+$/.test(word) ? word : quoted(word)));
  return ['/d', '/s', '/c', `"${[quoted(file.replaceAll('/', '\\')), ...words].join(' ')}"`];
}

/** A word as Windows's C library reads it back. */
export const quoted = (word: string): string =>
  `"${word.replace(/\\+("?)|"/g, (run, quote, at) => (run === '"' || quote ? `${run.slice(0, -1).repeat(2)}\\"` : at + run.length === word.length ? run + run : run))}"`;
