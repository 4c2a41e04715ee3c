import { readFileSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { asObject, type JsonObject, parseObject } from '../../base/json.ts';
import { statePath } from '../../base/store/files.ts';

/** Reads a job's file without its schema, for a caller that needs a field or two. A damaged file has no fields. */
export const peek = (id: string, file: string): JsonObject =>
  asObject(tryOr(() => parseObject(readFileSync(statePath('jobs', id, file), 'utf8')), undefined));

export function peekFirstTurn(id: string): { cwd: unknown; request: JsonObject } {
  const { cwd, task } = peek(id, 'turn-1.json');
  return { cwd, request: asObject(asObject(task).request) };
}
