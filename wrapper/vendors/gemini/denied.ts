import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { ignoredAmong, toRaw, toText } from '../../../base/boundary/view/listing.ts';
import { tryOr } from '../../../base/errors.ts';
import { git } from '../../../base/git/git.ts';
import { asList, asObject, asText, type JsonObject } from '../../../base/json.ts';
import { isInside } from '../../../base/os/paths.ts';
import { withScratch } from '../../../base/scratch.ts';
import { readCarried } from './settings.ts';

/** Our search stands in for these tools, so a rule against one of them holds for it too. */
const SEARCHING = ['*', 'read_file', 'grep_search'];

/** The files that the user's own policies and ignore files leave to Gemini CLI. */
export async function withoutDenied(files: string[], cwd: string): Promise<string[]> {
  const { denials, settings } = await readCarried(cwd);
  if (asList(asObject(settings.tools).exclude).some((tool) => SEARCHING.includes(asText(tool)))) return [];
  const patterns = denials
    .filter(({ toolName = '*' }) => [toolName].flat().some((tool) => SEARCHING.includes(asText(tool))))
    .map(({ argsPattern }) => compile(asText(argsPattern)));
  const ignored = await findIgnored(files, cwd, asObject(asObject(settings.context).fileFiltering));
  const isDenied = (path: string) =>
    patterns.some((pattern) => pattern.test(`{\0"file_path":${JSON.stringify(path)}\0}`));
  return files.filter((path) => !ignored.has(path) && !isDenied(path) && !isDenied(relative(cwd, path)));
}

/** A pattern that only RE2 can read is taken to match everything. */
function compile(pattern: string): RegExp {
  const source = pattern.replace(/^\(\?i\)/, '');
  return tryOr(() => new RegExp(source, source === pattern ? '' : 'i'), /^/);
}

/** Its ignore files have the syntax of .gitignore, so Git applies them, in an empty repository. */
async function findIgnored(files: string[], cwd: string, filtering: JsonObject): Promise<Set<string>> {
  const names = [
    ...(filtering.respectGeminiIgnore === false ? [] : ['.geminiignore']),
    ...asList(filtering.customIgnoreFilePaths),
  ];
  const texts = names.map((name) => tryOr(() => readFileSync(resolve(cwd, asText(name)), 'utf8'), ''));
  if (texts.join('') === '') return new Set();
  const inside = files.filter((path) => isInside(path, cwd)).map((path) => toRaw(relative(cwd, path)));
  return withScratch(async (scratch) => {
    const empty = scratch();
    await git(['init', '--quiet'], { cwd: empty });
    writeFileSync(join(empty, '.gitignore'), texts.join('\n'));
    return new Set([...(await ignoredAmong(empty, inside))].map((name) => join(cwd, toText(name))));
  });
}
