import { appendFileSync, renameSync, statSync } from 'node:fs';
import type { Config } from '../../base/config/schema.ts';
import { tryOr } from '../../base/errors.ts';
import { realPath } from '../../base/os/paths.ts';
import { scrub } from '../../base/secrets/scrub.ts';
import { type Cap, FORMAT, makeFolder, newId, prune, randomHex, statePath } from '../../base/state/files.ts';
import { clip } from '../../base/text.ts';
import { bookkeep } from '../../base/warnings.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import type { CallTask } from '../call/options.ts';
import { repositoryAt } from '../here.ts';
import type { Entry } from './entry.ts';

export const HISTORY_CAP: Cap = { files: 100, bytes: 20 << 20, days: 30 };
const MAX_FILE_BYTES = 2 << 20;
const MAX_PROMPT_CHARS = 8000;
const MAX_ANSWER_CHARS = 64_000;

export const historyFolder = (): string => statePath('history');

/** With `history: false`, only what `--continue` needs is noted. */
export async function noteQuestion(task: CallTask, outcome: Outcome, { history }: Config): Promise<void> {
  await bookkeep('note the question', () => {
    const entry = describe(task, outcome);
    if (history !== false) append({ ...entry, ...textsOf(task.prompt, outcome.answer) });
    else if (entry.resume) append(entry);
  });
}

function describe(task: CallTask, { call, report, verdict }: Outcome): Entry {
  const cwd = call.web && task.cwd === undefined ? undefined : call.cwd;
  const asked_in = repositoryAt();
  // A call that was refused or turned away has nothing in its conversation to follow up.
  const hasBegun = verdict.token === 'ok' || verdict.token === 'timeout';
  const { model, effort, sandbox, web } = call;
  const add_dir = task.addDir?.map((folder) => realPath(folder));
  return {
    format: FORMAT,
    id: `q-${randomHex()}`,
    time: new Date().toISOString(),
    repository: task.cwd === undefined ? asked_in : repositoryAt(cwd),
    asked_in,
    vendor: call.vendor.name,
    model: report.model,
    classification: verdict.token,
    conversation_id: report.conversation_id,
    resume:
      hasBegun && report.conversation_id && call.vendor.conversations
        ? { model, effort, cwd, add_dir, sandbox, web }
        : undefined,
  };
}

function textsOf(prompt: string, answer: string | null): Pick<Entry, 'prompt' | 'answer' | 'clipped'> {
  // More is scrubbed than is kept, so that a key is masked before the text is cut.
  const keep = (text: string, length: number) => clip(scrub(clip(text, 2 * length)), length);
  return {
    prompt: keep(prompt, MAX_PROMPT_CHARS),
    answer: answer && keep(answer, MAX_ANSWER_CHARS),
    clipped: prompt.length > MAX_PROMPT_CHARS || (answer ?? '').length > MAX_ANSWER_CHARS,
  };
}

/** Each day has a file, and no file is ever rewritten, so parallel calls need no lock. */
function append(entry: Entry): void {
  const folder = makeFolder(historyFolder());
  const path = `${folder}/${entry.time.slice(0, 10)}.jsonl`;
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  // A parallel call may have just set the full file aside.
  if (size >= MAX_FILE_BYTES) tryOr(() => renameSync(path, `${folder}/${newId()}.jsonl`), undefined);
  // The leading line break keeps a torn line before it from spoiling this one.
  appendFileSync(path, `\n${JSON.stringify(entry)}\n`, { mode: 0o600 });
  if (size === 0 || size >= MAX_FILE_BYTES) prune(folder, HISTORY_CAP);
}
