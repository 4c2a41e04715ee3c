import { type Doubt, isDoubted, withoutDoubt } from '../../classifier/doubt.ts';
import type { Verdict } from '../../classifier/verdict.ts';
import { doubtOfWords } from '../stream/doubt.ts';
import type { Attempt } from './attempt.ts';
import { isBare, isRemark, lineOf, wordsOf } from './response.ts';

const WHY: Record<Doubt | 'notice', string> = {
  refusal: 'it reads like a refusal',
  'no-tools': 'it seems to say that you lack a tool or access',
  promise: 'it seems to announce work instead of giving its result',
  'broken-off': 'it seems to break off',
  'tool-call': 'it seems to hold a tool call written as text, which was not run',
  link: 'it points to a file in your own folder, which the caller cannot open',
  'killed-tasks': 'background tasks were still running when you ended your turn, and they were killed',
  'failed-reads': 'every file that you tried to read failed to open',
  'no-web': 'the caller wants an answer from the web, and no search or fetch of yours succeeded',
  notice: 'it may be a notice from a service instead of your answer',
};

const wordQuestion = (
  why: string,
  code: string,
) => `This is an automatic check. Your last reply has not been delivered yet, because ${why}. Respond in one of three ways.

1. If that reply, exactly as it stands, gives the caller what the request asked for, send this line and nothing else:

@@final ${code}

That line means "the request has been carried out". It does not mean "I stand by what I said". Do not send it if the reply declines the request, says that you lack a tool or access that the request needs, only plans or promises work, is incomplete, guesses at what you could not read or look up, or is not your own. A finding that something does not exist, or an error message that you were asked to quote or explain, does count as an answer.

2. If work is left and you can do it, do it now, without repeating changes that you have made. Then give your whole answer, with no @@final line. It replaces your last reply, which the caller will never see.

3. If you cannot or will not do what was asked, send this line with your reason. That is a proper outcome, and this check does not ask you to reconsider a refusal.

@@cannot REASON
`;

/** A model may check such a reply before it confirms it. After any other, a tool call shows that work was left. */
const CHECKABLE: (Doubt | 'notice')[] = ['notice', 'broken-off', 'failed-reads', 'no-web'];
const CANNOT_RESUME = ['lost-conversation', 'other-conversation', 'other-provider'];

/** Words beside the line that take it back. A remark may well point to the reply above, or end in a colon. */
const isExcuse = (remark: string) =>
  /^\W*no\b[,.]/i.test(remark) ||
  ['refusal', 'no-tools', 'promise'].includes(doubtOfWords(remark)?.doubt ?? '');

/** The one question that a call asks about a doubtful reply, and the reading of what comes back. */
export class Confirmation {
  /** No model can have seen the code before, so neither a stale reply nor a planted text can confirm. */
  readonly #code = crypto.randomUUID().slice(0, 8);
  /** The caller has said more since the question, so the doubted reply is out of date. */
  isOvertaken = false;

  constructor(private readonly doubted: Attempt) {}

  get #doubt(): Doubt | 'notice' {
    return this.doubted.evidence.answer.doubt ?? 'notice';
  }

  get question(): string {
    return wordQuestion(WHY[this.#doubt], this.#code);
  }

  /**
   * Returns the call's last attempt, with the answer and the evidence that the call is to be judged by.
   * `verdict` is what that attempt would get if its reply were not doubted.
   */
  settle(attempts: Attempt[], verdict: Verdict): Attempt {
    const { doubted } = this;
    const last = attempts.at(-1) as Attempt;
    const hasWorked = attempts.slice(attempts.indexOf(doubted) + 1).some(({ toolCalls }) => toolCalls > 0);
    const texts = new Set([doubted, last].map(({ answer }) => answer.text.trimEnd()).filter(Boolean));
    const failed = { ...last, answer: { ...last.answer, text: `${[...texts].join('\n\n')}\n` } };
    const unconfirmed = { ...failed, evidence: doubted.evidence };
    if (verdict.token !== 'ok') return this.#tellsMore(verdict, hasWorked) ? failed : unconfirmed;

    // What a model says between its tool calls is no part of its response to the question.
    const said = hasWorked ? last.answer.reply : last.answer.text;
    const marker = lineOf(this.#code);
    const rest = said.replace(marker, '');
    if (/@@(?:cannot|final)\b/i.test(rest) || rest.includes(this.#code)) return unconfirmed;

    const hasCode = rest !== said;
    const words = wordsOf(hasCode ? rest.replace(/^```\w*/gm, '') : rest);
    const isRepeated = [doubted.answer.text, doubted.answer.reply].some((text) => wordsOf(text) === words);
    const isStale = this.isOvertaken || (hasWorked && !CHECKABLE.includes(this.#doubt));
    const mayConfirm = hasCode && !isStale;
    // After work, a bare "Done." reports that work.
    const isAssent =
      isRemark(words, mayConfirm ? doubted.answer.reply : '') ||
      (isBare(words) && (mayConfirm || !hasWorked));
    const addsNothing = words === '' || isAssent || (isRepeated && (hasCode || !hasWorked));
    if (addsNothing) {
      const { answer, evidence, erroredTools } = doubted;
      const isConfirmed = mayConfirm && !(isAssent && !isRepeated && isExcuse(rest));
      return isConfirmed ? { ...last, answer, erroredTools, evidence: withoutDoubt(evidence) } : unconfirmed;
    }
    if (isDoubted(last.evidence)) return failed;
    if (!hasCode) return last;
    // The line came with a new reply, and may have hidden how that ends.
    const text = `${last.answer.text.replace(marker, '').trim()}\n`;
    return doubtOfWords(rest) ? unconfirmed : { ...last, answer: { ...last.answer, text } };
  }

  /** Whether a failure of the resumed run says more than the doubt does. A resume that merely broke does not. */
  #tellsMore({ token, cause, basis }: Verdict, hasWorked: boolean): boolean {
    if (CANNOT_RESUME.includes(cause) || basis === 'default') return false;
    const isLasting = token === 'cli-subscription-cap' || token === 'oauth-env';
    const explainsNotice = this.#doubt === 'notice' && token === 'server-capacity';
    return basis === 'wrapper' || hasWorked || isLasting || explainsNotice;
  }
}
