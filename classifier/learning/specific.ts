import { BLANK, normalize } from '../channels.ts';
import { MIN_SUBSTRING_CHARS } from './lists.ts';

const MAX_SUBSTRING_CHARS = 200;

/** A name such as MODEL_CAPACITY_EXHAUSTED, or a word too long to be an everyday one, as in a script without spaces. */
const IDENTIFIER = /^(?=.{16})[a-z]+(?:[_.-][a-z]+)+$|^[a-z]{18,}$|\p{Lo}{6}/u;

const PARTICULARS: [RegExp, string][] = [
  [/(?:^|[\s"'(=:~.])\/\w|:\/\/|\w\/[\w.-]+\/|\b[a-z]:\\|\w\/[\w-]+\.\w/, 'a path or a URL'],
  [
    /(?<![a-z\d])\d+ ?(?:ms|[smhd]|secs?|seconds?|mins?|minutes?|hours?|days?)(?![a-z])|\d:\d\d/,
    'a duration or a time',
  ],
  [
    /\d{4}|\d\.\d|\b[a-f]{8,}\b|(?:[a-z]\d+[a-z]+|\d[a-z]+)[_-]?\d|\b(?=[a-f]*\d)[\da-f]{6,}\b|[a-z][_-]\w*\d|#\d|\b(?:id|pid|attempt)\W{1,3}\w*\d|\w@\w/,
    'an id or a number that varies',
  ],
];

/** Words that tell nothing by themselves. */
const STOP_WORDS = `
the this that these those your our its their you another any some all are was were been has have had does did can cannot
could may might must should will would and but not then there here which what when while also already still yet just only
now for from into with after before until about longer currently temporarily current new few`;

/** What vendors say around a failure of any kind. */
const FRAME = `
agent executor error errors: generating and executing: request requests failed: post get
agent execution terminated due to error. api error (attempt attempts): message status details code reason
failed to start conversation: failed to send message: send failed; already reported to the user. eligibility check failed
agy_error short_error error_code code_kind error_id retryable true false http https grpc rpc desc jetski
invalid_argument resource_exhausted failed_precondition permission_denied deadline_exceeded not_found unauthenticated unavailable
invalid_request_error invalid_request api_error error_during_execution type
request contains an invalid argument. resource has been exhausted (e.g. check quota)
internal error encountered. an unknown unexpected fatal temporary error occurred. something went wrong. bad request
(response may be truncated). your previous response. retries remaining. please try again later, retry, continue
exited warning exception panic runtime contact if the problem issue persists. see for more information.
exceeded retry limit, last status url reconnecting antigravity gemini google claude codex anthropic openai cli
unable failure start call run operation process processing cause. wait a minute, a moment or a few minutes before trying again.
contact support or your administrator for help`;

const wordsOf = (text: string): string[] => text.match(/[\p{L}_]{3,}/gu) ?? [];
const STOPS = new Set(wordsOf(STOP_WORDS));
// Go's gRPC errors spell a status without its underscore. Outside its frame, "quota" does name a cause.
const FRAME_WORDS = wordsOf(`${FRAME} ${FRAME.replaceAll('_', '')}`).filter((word) => word !== 'quota');

/** Returns why a substring is unfit for a rule: it would match too many failures, or only this one. */
export function findVagueness(substring: string): string | undefined {
  const text = normalize(substring);
  const words = wordsOf(text).filter((word) => !STOPS.has(word));
  if (text.length > MAX_SUBSTRING_CHARS) return `the substring is over ${MAX_SUBSTRING_CHARS} characters`;
  if (text.includes(BLANK) || text.includes('[scrubbed') || /\p{C}/u.test(text))
    return 'the substring holds a control character, or a part that was blanked out';
  const particular = PARTICULARS.find(([pattern]) => pattern.test(text));
  if (particular) return `the substring holds ${particular[1]}`;
  if (text.length < MIN_SUBSTRING_CHARS || (words.length < 2 && !IDENTIFIER.test(text)))
    return `the substring is too general: it needs ${MIN_SUBSTRING_CHARS} characters, and two words that tell something or one long identifier`;
  // The first and the last word may be pieces of longer ones.
  const isFrame = (word: string, index: number) =>
    FRAME_WORDS.some((known) => {
      const [isFirst, isLast] = [index === 0, index === words.length - 1];
      if (isFirst && isLast) return known.includes(word);
      return known === word || (isFirst && known.endsWith(word)) || (isLast && known.startsWith(word));
    });
  return words.every(isFrame) || FRAME.includes(text)
    ? 'the substring is boilerplate that a vendor puts around failures of any kind'
    : undefined;
}
