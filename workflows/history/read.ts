import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { hasCode, UsageError } from '../../base/errors.ts';
import { parseObject } from '../../base/json.ts';
import { completeId } from '../../base/names.ts';
import { DAY_MS, listByAge } from '../../base/state/files.ts';
import { repositoryAt } from '../here.ts';
import {
  type Answered,
  answeredSchema,
  type Entry,
  entrySchema,
  type Question,
  questionSchema,
} from './entry.ts';
import { HISTORY_CAP, historyFolder } from './note.ts';

/** The entries of one repository, or of all, newest first. A torn or foreign line is passed over. */
export function readEntries(repository?: string): Entry[] {
  const oldest = Date.now() - HISTORY_CAP.days * DAY_MS;
  return listByAge(historyFolder())
    .flatMap(({ path }) => readLines(path).reverse())
    .flatMap((line) => (line && z.safeParse(entrySchema, parseObject(line.trim())).data) || [])
    .filter((entry) => !repository || entry.repository === repository || entry.asked_in === repository)
    .filter(({ time }) => Date.parse(time) >= oldest)
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

export function listQuestions({ since, all }: { since?: Date; all?: boolean }): Question[] {
  return readQuestions(all)
    .filter(({ time }) => !since || new Date(time) >= since)
    .map((entry) => z.parse(questionSchema, entry));
}

/** An id may be from any repository. Without one, this is the latest question of this repository. */
export function showQuestion(given?: string): Answered {
  const entries = readQuestions(given !== undefined);
  const ids = entries.map(({ id }) => id);
  const entry = entries[given === undefined ? 0 : ids.indexOf(completeId(given, ids))];
  if (entry) return z.parse(answeredSchema, { answer: null, clipped: false, ...entry });
  throw new UsageError(
    given === undefined
      ? 'this repository has no question in its history'
      : `there is no question "${given}"`,
    '`agy-dispatch history --all` lists the questions of every repository.',
  );
}

const readQuestions = (all = false) =>
  readEntries(all ? undefined : repositoryAt()).filter(({ prompt }) => prompt !== undefined);

function readLines(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').split('\n');
  } catch (error) {
    // A call has just pruned it.
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
}
