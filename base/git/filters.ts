import { splitNul, tryGit } from './git.ts';

/** What `git lfs install` writes. It only hashes a file, and without it every file that LFS keeps would seem modified. */
const STOCK_LFS = /^filter\.lfs\.\w+\ngit-lfs (clean|smudge|filter-process)( --skip)?( -- %f)?$/;

/**
 * The variables under which Git runs no filter in this repository, whichever settings file names it. A filter runs
 * outside any sandbox, in a working tree whose scripts and attributes a model may have written.
 */
export async function withoutFilters(cwd: string): Promise<NodeJS.ProcessEnv> {
  const listing = await listFilters(cwd);
  const others = splitNul(listing ?? '').filter((setting) => !STOCK_LFS.test(setting));
  // `required` runs nothing, but makes Git fail once its filter is off.
  const filters = others.every((setting) => /^[^\n]*\.required(?:\n|$)/.test(setting)) ? [] : others;
  // The caller may have given settings this way too.
  const given = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const variables = filters.flatMap((setting, index) => [
    [`GIT_CONFIG_KEY_${given + index}`, setting.split('\n')[0]],
    [`GIT_CONFIG_VALUE_${given + index}`, ''],
  ]);
  const env = { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(given + filters.length) };
  if (filters.length > 0 && (await listFilters(cwd, env)) === listing)
    throw new Error("Git's settings hold a filter, and only Git 2.31 or later can turn it off");
  return env;
}

const listFilters = (cwd: string, env?: NodeJS.ProcessEnv) =>
  tryGit(['config', '-z', '--get-regexp', '^(filter|lfs\\.extension)\\.'], { cwd, env });
