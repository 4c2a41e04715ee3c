import type { Gist } from './terms.ts';

/** What a mention is worth, where the best match by words is worth 1. */
const SUBJECT = 4;
const PATH = 0.5;
const HINT = 0.25;
/** A question that is longer than this is a report, which also names files in passing. */
const SHORT_BODY_CHARS = 400;
const MAX_MENTIONS = 200;

/** What follows the path in a frame of a stack trace. */
const FRAME = /", line \d|:\d+(?:[:)\s]|$)| in \w+\(/y;
/** Python and pytest print the deepest frame last. Most others print it first. */
const DEEPEST_LAST = /most recent call last|^E {3}/m;

const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);
const moduleOf = (path: string) => path.replace(/(?:\/(?:__init__|index|mod))?\.\w+$/, '');

/** The paths that end in the most of these parts, because a trace from another machine starts in other folders. */
function closest(parts: string[], paths: string[] = [], spell = (path: string) => path) {
  let best = { paths: [] as string[], shared: 0 };
  for (const path of paths) {
    const own = spell(path).split('/');
    let shared = 0;
    while (shared < own.length && own.at(-1 - shared) === parts.at(-1 - shared)) shared += 1;
    // A path that is given whole is closer than a longer one that ends alike.
    if (shared === own.length) shared += 0.5;
    if (shared > best.shared) best = { paths: [], shared };
    if (shared === best.shared) best.paths.push(path);
  }
  return best;
}

/** The paths by their file's name and by their module's. */
function indexOf(paths: string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const path of paths)
    for (const key of [nameOf(path), nameOf(moduleOf(path))])
      if (!index.get(key)?.push(path)) index.set(key, [path]);
  return index;
}

/** `shop.cart.Cart.add` gives `src/shop/cart.py`. */
function findModule(parts: string[], index: Map<string, string[]>): string[] {
  for (let end = parts.length; end > 1; end--) {
    const { paths, shared } = closest(parts.slice(0, end), index.get(parts[end - 1] ?? ''), moduleOf);
    if (shared >= 2) return paths;
  }
  return [];
}

/** The files that a question names by a path, a module or a frame, and what that is worth. Namesakes share it. */
export function findNamed({ title, body }: Gist, paths: string[]): Map<string, number> {
  const text = title + body;
  const mentions = [...text.matchAll(/(?:[\w@./\\-]|::)+/g)].filter(([word]) =>
    /\w[./\\:]+[a-z_]/i.test(word),
  );
  const named = new Map<string, number>();
  if (mentions.length === 0) return named;
  mentions.splice(MAX_MENTIONS / 2, mentions.length - MAX_MENTIONS);
  const index = indexOf(paths);
  const credit = (found: string[], worth: number) => {
    for (const path of found) named.set(path, Math.max(named.get(path) ?? 0, worth / found.length));
  };
  const frames: string[][] = [];
  for (const { 0: word, index: start } of mentions) {
    const parts = word.replace(/::.*|\.+$/, '').split(/[/\\]+/);
    const { paths: found, shared } = closest(parts, index.get(parts.at(-1) ?? ''));
    FRAME.lastIndex = start + word.length;
    if (found.length === 0) credit(findModule(word.split(/[./:]+/), index), HINT);
    // `/usr/lib/python3/json.py` is not our `src/json.py`.
    else if (shared === 1 && parts.length > 1 && parts[0] !== '.') continue;
    else if (start < title.length) credit(found, SUBJECT);
    else if (FRAME.test(text)) frames.push(found);
    else if (body.length <= SHORT_BODY_CHARS) credit(found, SUBJECT);
    else credit(found, shared >= 2 ? PATH : HINT);
  }
  if (DEEPEST_LAST.test(text)) frames.reverse();
  for (const [depth, found] of frames.entries()) credit(found, HINT / (depth + 1));
  return named;
}
