import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { ancestors } from '../../../base/os/paths.ts';

/**
 * Makes an empty folder at each path, and returns the function that removes them. To protect a missing path, Codex
 * would put an empty file at its first missing part, which blocks all of `.github` for the sake of `.github/hooks`,
 * and stays if the run is killed. Git does not see an empty folder.
 */
export function reserve(paths: string[]): () => void {
  const missing = new Set(paths.flatMap(ancestors).filter((path) => !existsSync(path)));
  for (const path of paths) tryOr(() => mkdirSync(path, { recursive: true }), undefined);
  return () => {
    // A folder in which the run has made a file stays.
    for (const path of [...missing].sort().reverse()) tryOr(() => rmdirSync(path), undefined);
  };
}
