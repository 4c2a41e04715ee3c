import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

/** A folder with made-up files, whose `home` is this process's HOME until the test ends. */
export function createScratch(files = []) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'agy-dispatch-sandbox-')));
  const at = (path) => join(root, path);
  const place = (path) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    return at(path);
  };
  const write = (path, text = `${path}\n`, mode = 0o644) => writeFileSync(place(path), text, { mode });
  const link = (path, target) => symlinkSync(target, place(path));
  mkdirSync(at('home'));
  for (const file of files) write(file);
  vi.stubEnv('HOME', at('home'));
  vi.stubEnv('AGY_DISPATCH_HOME', at('state'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  return { root, at, write, link };
}
