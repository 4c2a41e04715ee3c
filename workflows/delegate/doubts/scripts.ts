import { basename, dirname, join } from 'node:path/posix';
import { asObject, asText, parseObject } from '../../../base/json.ts';
import { isCode, isDocumentation, isManifest } from './kinds.ts';
import { readBlob, type Suspect } from './suspect.ts';

const MAX_STEPS = 4;
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.py', '.rb'];
const INTERPRETER = /^((ba|da|z)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php)$/;
const PREFIX = /^(\w+=.*|-.*|\d+|env|exec|time|timeout|npx|uv|poetry|run|if|then|else|do|!)$/;
const SETTINGS_FLAG = /^--?(config|config-file|rcfile|project|require|import|ignore-path|makefile)$/;
const CHECKING_NAME =
  /(^|[-_./])(scripts|tools|ci|hack|checks?|verify|validate|lint|smoke|assert\w*|want|expect\w*)([-_./]|$)/i;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|bin|cmd)\//;

/**
 * Finds the base's files that the set-up and the verifiers run or take settings from, through package.json, Makefiles and scripts.
 * A command also names the program under test, as in `node cli.js | grep ok`, and that one is left out.
 */
export async function findScripts({ worktree, request, before }: Suspect): Promise<Set<string>> {
  const found = new Set<string>();
  const followed = new Set<string>();
  const read = (path: string) => readBlob(worktree, before.get(path));

  async function follow(text: string, folders: string[], steps: number): Promise<void> {
    const key = [text, ...folders].join('\0');
    if (steps > MAX_STEPS || followed.has(key)) return;
    followed.add(key);
    for (const { words, isCaptured } of splitCommands(text)) {
      const moved = words.filter((_, index) => /^(cd|-C|--prefix|--dir|--cwd)$/.test(words[index - 1] ?? ''));
      folders = [...new Set([...moved.map((to) => join(folders[0] ?? '.', to)), ...folders])];
      const locate = (word: string) =>
        folders
          .flatMap((folder) => ENDINGS.map((ending) => join(folder, word + ending)))
          .find((path) => before.has(path));

      const isSyntaxCheck = words.some((word) => /^(--check|-n|py_compile)$/.test(word));
      const program = words.find((word) => !PREFIX.test(word) && !INTERPRETER.test(basename(word)));
      for (const [index, word] of words.entries()) {
        const path = locate(word);
        if (!path || isDocumentation(path)) continue;
        const previous = words[index - 1] ?? '';
        const givesVerdict = word === program && !isCaptured && !isSyntaxCheck;
        const isSettings = SETTINGS_FLAG.test(previous) || (previous === '-f' && program === 'make');
        const isCheck = PRODUCT_FOLDER.test(path)
          ? word === program && CHECKING_NAME.test(basename(path)) && !path.includes('src/')
          : givesVerdict || CHECKING_NAME.test(path);
        if (!isSettings && !isCheck) continue;
        found.add(path);
        const script = await read(path);
        // In another language, only a quoted word can be a path, and it is never a command.
        const isShell = !isCode(path) || /\.(ba|z)?sh$/.test(path);
        const commands = isShell
          ? script
          : `load ${script.match(/(?<=['"])[\w./-]+(?=['"])/g)?.join(' ') ?? ''}`;
        await follow(commands, [...folders, dirname(path)], steps + 1);
      }

      const manifest = /^(p?npm|yarn|bun)$/.test(program ?? '') && locate('package.json');
      const called = words.some((word) => /^(ci|i|install)$/.test(word))
        ? [...words, 'install', 'prepare']
        : words;
      if (manifest)
        for (const [name, script] of Object.entries(asObject(parseObject(await read(manifest))?.scripts)))
          if (called.some((word) => [word, `pre${word}`, `post${word}`].includes(name)))
            await follow(asText(script), [dirname(manifest)], steps + 1);
      const makefile =
        program === 'make' && ['GNUmakefile', 'makefile', 'Makefile'].map(locate).find(Boolean);
      if (makefile) await follow(listRecipes(await read(makefile)), [dirname(makefile)], steps + 1);
    }
  }

  await follow(request.setup ?? '', ['.'], 0);
  // A set-up may run a manifest, as in `python setup.py develop`, and a new dependency there is no doubt.
  for (const path of found) if (isManifest(path)) found.delete(path);
  for (const command of request.verify ?? []) await follow(command, ['.'], 0);
  return found;
}

/** Splits shell text roughly. A command is captured if its output is piped, redirected or substituted. */
function splitCommands(text: string): { words: string[]; isCaptured: boolean }[] {
  const plain = text.replace(
    /^\s*#.*|\\\n|\$\(dirname [^)]*\)"?\/|\$[{(]?\w+[})]?"?\/|\d?>\s*(&\d|\/dev\/null)/gm,
    ' ',
  );
  return plain.split(/&&|\|\||[;\n]/).flatMap((line) =>
    line.split(/\||\$\(|`/).map((command, _, parts) => ({
      words: command.replace(/(?<=--[\w-]+)=/g, ' ').match(/[^\s"'()<>]+/g) ?? [],
      isCaptured: parts.length > 1 || command.includes('>'),
    })),
  );
}

/** The commands of every recipe, with the Makefile's own variables filled in. */
function listRecipes(makefile: string): string {
  const variables = new Map(
    [...makefile.matchAll(/^(\w+)\s*[:?]?=[ \t]*(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  return [...makefile.matchAll(/^\t[@+-]*(.*)/gm)]
    .map(([, recipe]) => recipe)
    .join('\n')
    .replace(/\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? (name === 'MAKE' ? 'make' : '.'));
}
