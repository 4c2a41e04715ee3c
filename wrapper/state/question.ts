import { scrub } from '../../base/secrets/scrub.ts';
import { clip } from '../../base/text.ts';
import type { Report } from '../call/report-schema.ts';
import type { AskedQuestion } from '../call/request.ts';
import type { Call } from '../vendors/vendor.ts';
import type { Asked } from './call-schema.ts';

const MAX_PROMPT_CHARS = 8000;
const MAX_ANSWER_CHARS = 64_000;

/** The part of a call's record that the history and `--continue` read. */
export function describeQuestion(
  question: AskedQuestion,
  call: Call,
  report: Report,
  answer: string | null,
): Asked {
  const { id, repository, asked_in, prompt, namesWorkspace, addDir: add_dir } = question;
  const { model, effort, sandbox, web } = call;
  const cwd = web && !namesWorkspace ? undefined : call.cwd;
  // A call that was refused or turned away has nothing in its conversation to follow up.
  const hasBegun = report.classification === 'ok' || report.classification === 'timeout';
  const isResumable = hasBegun && report.conversation_id && call.vendor.conversations;
  return {
    id,
    repository,
    asked_in,
    ...(prompt !== undefined && textsOf(prompt, answer)),
    resume: isResumable ? { model, effort, cwd, add_dir, sandbox, web } : undefined,
  };
}

function textsOf(prompt: string, answer: string | null): Pick<Asked, 'prompt' | 'answer' | 'clipped'> {
  // More is scrubbed than is kept, so that a key is masked before the text is cut.
  const keep = (text: string, length: number) => clip(scrub(clip(text, 2 * length)), length);
  return {
    prompt: keep(prompt, MAX_PROMPT_CHARS),
    answer: answer && keep(answer, MAX_ANSWER_CHARS),
    clipped: prompt.length > MAX_PROMPT_CHARS || (answer ?? '').length > MAX_ANSWER_CHARS,
  };
}
