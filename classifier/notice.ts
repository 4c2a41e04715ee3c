import type { Channel } from './channels.ts';
import type { Decision } from './verdict.ts';

// A backend can send its own notice where the model's reply belongs, in a run that reports success.
// A reply counts as a notice if it opens as notices do, and has no sign that a model wrote it as an answer.

const LONGEST_NOTICE = 1000;
/** A raw error carries its details as JSON, so it can be longer. */
const LONGEST_RAW_ERROR = 4000;

const anyOf = (...forms: RegExp[]) => `(?:${forms.map(({ source }) => source).join('|')})`;

/**
 * The form must fill a clause, so "Rate limit exceeded errors come from the proxy" does not open with one.
 * The forms are matched against text in lower case. With the `i` flag, each call would take longer to compile them.
 */
const opening = (...forms: RegExp[]) =>
  new RegExp(
    `^(?:error(?: [45]\\d\\d)?: |sorry, )?${anyOf(...forms)}(?= ?(?:[.!,;:](?:\\s|$)|[·∙•|(—–\\n]|- |resets |$))`,
  );

/** The frames that clients and gateways put around an error, such as "API Error: 529". */
const RAW_ERROR = new RegExp(
  `^${anyOf(
    /\[?(?:API|Proxy|Upstream) [Ee]rror(?: \([^)\n]*\))?(?::|\]) ?\S/,
    /API Error \((?:[45]\d\d\b.*|[A-Z][^\n]*)\)(?:\.?$| ·)/,
    /(?:[Ee]rror: )?(?:rpc error: code = \w+ desc = |jetski: no output produced )/,
    /(?:[Ee]rror: )?[A-Z_]{7,} \(code \d+\): /,
    /(?:[Ee]rror: )?(?:agent executor error|failed to construct executor|Eligibility check failed): /,
    /(?:Error: )?(?:Agent (?:execution )?terminated due to error|Encountered retryable error from model provider)(?:[.:]|$)/,
    /(?:CLI error: bubbletea|stream disconnected before completion|litellm\.\w+Error): /,
    /(?:Error \d{3}, Message:|unexpected status \d{3} [\w ]+:|Failed to authenticate\. API Error:) /,
  )}`,
);

/** These are the words of a service to its user, and are a notice even with nothing after them. */
const SURE_OPENING = opening(
  /(?:this|your(?: current)?) version of (?:antigravity|agy|claude|codex|gemini|the (?:cli|client))[\w ]{0,10} is (?:no longer supported|out of date|outdated|too old)/,
  /(?:it looks like )?your version of claude code \([\d.]+\) needs an update|codex on this environment is out of date/,
  /this client is no longer supported(?: for [\w ]{1,50})?/,
  /the (?:selected|requested) model (?:is (?:no longer|not) (?:available|supported)|was not found|has been (?:retired|deprecated))/,
  /there's an issue with the selected model/,
  /you(?:'ve| have)? (?:hit|reached|exceeded|exhausted|used up) (?:your|the (?=quota|usage))(?! (?:line|file|disk|memory|stack|recursion|character|word|size|time|storage|connection)\b)[\w' -]{0,30}?(?:limits?|quota|capacity|credits|allowance)(?: (?:for|on) [\w. -]{1,40}?)?/,
  /(?:you(?:'re| are|'ve run| have run)|your workspace is) out of (?:\w+ ){0,2}(?:credits|usage|messages)/,
  /(?:your )?(?:ai )?credits? balance is too low(?: to [\w ]{1,40})?/,
  /(?:individual|third-party) quota reached|(?:claude(?: ai)? usage|5-hour) limit reached/,
  /you are not (?:logged|signed) in(?:to)?(?: to)? (?:antigravity|claude|codex|gemini)|please run \/login/,
  /this service has been disabled in this account[\w ]{0,50}|verify your account to continue/,
  /your (?:current )?account is not eligible for [\w ]{1,50}|user location is not supported for the api use/,
  /you are currently configured to use a google cloud project but lack [\w ]{1,50}/,
  /claude \w+ is not available with the claude \w+ plan/,
  /autocompact is thrashing(?=: the context)|the model's tool call could not be parsed(?= \(retry)/,
  /your organization has disabled claude[\w ]{1,50}|your (?:account|organization) does not have access to claude[\w ]{0,10}/,
  /our servers are experiencing high traffic[\w ]{0,20}|there was a network issue connecting to the server/,
  /your previous response (?:was cut off|contained an improperly formatted)[\w ]{0,50}/,
  /prompt is too long(?=$|: \d| ·)|request too large(?= \(max \d)/,
  /(?:request timed out|(?<=error: )timed out waiting for response|repeated 529 overloaded errors)(?=\.?$| ·)/,
  /(?:[\w.-]+ ){0,3}limit reached(?= [·∙•] (?:resets|\/\w))|your plan's baseline quota will refresh on [\d/]+/,
  /failed to authenticate(?=: (?:oauth|api (?:key|error)|[45]\d\d\b|your |(?:invalid|expired) (?:api|bearer|auth)))/,
  /your access token could not be refreshed[\w ]{0,60}|this organization has been disabled/,
  /unable to connect to api(?= \(\w+\)|: |\. check your)|the stream was interrupted(?=\. please continue)/,
  /no capacity available for model \S+ on the server|model quota limit exceeded|model api cannot be reached/,
);

/** A filter's notice may go on in any words. */
const FILTER_OPENING = opening(
  /(?:this|the|your)(?: previous)? (?:request|response|prompt|output) (?:was|has been) (?:blocked|flagged|filtered) (?:by|due to|for|as) (?:(?:our|\w+'s) filters|[^.\n]{0,40}(?:safety|(?:content|usage|use) (?:\w+ )?(?:filter|(?<!security )polic)))[\w' ]{0,40}/,
  /this (?:content|request) (?:was|has been) flagged for (?:possible|potential) [\w ]{1,30} risk/,
  /the (?:prompt|model output) could not be (?:submitted|generated)(?=\.[^\n]{0,80}(?:sensitive words|prohibited use))/,
  /claude(?: code)? is unable to respond to this request|output blocked by content filtering policy/,
);

/** These could also answer a question, so they are a notice only when a remedy follows. */
const POSSIBLE_OPENING = opening(
  /(?:(?:gemini|claude|gpt|opus|sonnet|haiku)[\w.() -]{1,40}?|(?:this|the) model(?! is deprecated)(?: \S+)?|model \S+) (?:is|has been) (?:(?:no longer|not(?: yet)?) (?:available|supported)|(?:currently |temporarily )?unavailable|retired|deprecated|discontinued)(?: (?:on|in|for|to) [\w ]{1,30})?/,
  /(?:this|your) (?:client|cli)(?: version)? is (?:no longer supported|out of date|outdated|too old)/,
  /(?:[\w-]+ ){0,2}(?:(?:usage|rate|session|weekly|daily|monthly|spend(?:ing)?|quota) (?:limit|cap)|quota) (?:has been )?(?:reached|exceeded|exhausted)(?: for [\w. -]{1,40}?)?/,
  /insufficient (?:credits|balance|quota)|too many requests/,
  /(?:you are )?not (?:logged|signed) in|failed to authenticate|authentication (?:required|expired|failed)|invalid api key|api key not valid/,
  /(?:your )?(?:oauth token|session|login) (?:has )?(?:expired|revoked)/,
  /(?:the|this|selected) (?:model|service) is (?:currently |temporarily )?(?:overloaded|unavailable|at capacity|experiencing high demand)/,
  /we're (?:currently )?experiencing high demand|the (?:model|server) encountered an (?:internal )?error/,
);

const REMEDY =
  /\bplease (?:try|retry|wait|switch|select|choose|use|up(?:grade|date)|visit|run \/|log|sign|pass|check your|contact|add|top)|\b(?:try again|resets?|will reset) (?:later|in|at|after|on|\w{0,4} ?\d)|\. switch to (?:gemini|claude|gpt)|\bupgrade (?:your|to (?:pro|plus))|\brun \S+ to (?:log|sign) in|[·∙] (?!\d)|https?:\/\/[\w.-]*(?:google|anthropic|claude|openai|chatgpt)/i;

/** Words that a service adds after its opening. An author who goes on has other things to say. */
const SERVICE_VOICE =
  /\b(?:please|your?|try|upgrade|update|visit|switch|add|contact|resets?|run|error id|required to continue)\b|[·∙|]/i;

/** An author speaks in the first person, explains, points into the code, or lays text out. */
const AUTHOR = new RegExp(
  anyOf(
    /\bI(?:'\w+)? [a-z]/,
    /\b(?:[Mm]eans?|[Mm]eaning|indicates?|refers to|[Tt]ranslat\w+|[Ii]n other words|(?:happens|occurs|appears) (?:when|if|because)|(?:comes|came) from|[Tt]he (?:fix|cause|bug|log|test|code)s?)\b/,
    /\b(?:is|was|gets) (?:what|thrown|raised|printed|shown|logged|returned (?:by|when)|the (?:[\w']+ )?(?:error|message|text|string|notice|banner|wording))\b/,
    /\b(?:That|This|[Tt]hat's the) (?:message|notice|string|text|wording|banner|line)\b/,
    /\w\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|md|ya?ml|log|txt|sh)\b|\bline \d+\b(?! column)/,
    /^[\w ]{1,40}: (?:[Yy]es|[Nn]o)[.,]/,
    /```|\n(?:#+|-|\d+\.) | (?:->|=>|→) /,
  ),
);

/** agy marks its own error lines with a warning sign, and may add one to a reply that it could not finish. */
const MARK = /^[⚠✕❌]\uFE0F? */u;

/** Returns the notice if `reply` is one, or if it breaks off in one. */
export function findNotice(reply: string): string | undefined {
  const whole = reply.replaceAll('\r', '').trimEnd();
  const end = whole.slice(-LONGEST_RAW_ERROR).replaceAll('’', "'");
  const text = end.trim().replace(MARK, '');
  if (whole.trimStart().length <= LONGEST_RAW_ERROR && isNotice(text)) return text;

  const lines = end.split('\n').filter((line) => line.trim() !== '');
  const last = lines.at(-1) ?? '';
  const isQuoted = lines.at(-2)?.trimEnd().endsWith(':');
  const error = last.replace(MARK, '');
  return MARK.test(last) && !isQuoted && RAW_ERROR.test(error) && isNotice(error) ? error : undefined;
}

function isNotice(text: string): boolean {
  const prose = text.replace(/https?:\/\/\S+|\{[\s\S]*\}/g, '');
  if (RAW_ERROR.test(text)) return !AUTHOR.test(prose) && isServiceVoice(prose.replace(/.*/, ''));
  // The openings take milliseconds to compile, so they come last. Each of them has several words.
  return text.length <= LONGEST_NOTICE && text.includes(' ') && !AUTHOR.test(prose) && opensAsNotice(text);
}

function opensAsNotice(text: string): boolean {
  const lower = text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  if (FILTER_OPENING.test(lower)) return true;
  const sure = SURE_OPENING.exec(lower);
  const start = sure ?? POSSIBLE_OPENING.exec(lower);
  if (!start) return false;
  const rest = text.slice(start[0].length);
  // What is left of the first sentence belongs to the opening.
  return sure ? isServiceVoice(rest.replace(/^.*?(?:[.!]\s|\n|$)/, '')) : REMEDY.test(rest);
}

function isServiceVoice(rest: string): boolean {
  return !/\p{L}/u.test(rest) || SERVICE_VOICE.test(rest) || REMEDY.test(rest) || RAW_ERROR.test(rest.trim());
}

const FOLD_MARKER = /^[ \t]*<truncated \d+ (?:bytes|lines)>[ \t]*\r?$/m;

/** agy puts this line where it has dropped part of a text. */
export function isFolded(answer: string): boolean {
  return FOLD_MARKER.test(answer);
}

/** agy appends this to any fatal error, so it names no cause: it only says that a reply is not whole. */
export function findCutNotice(channels: Channel[]): Decision | undefined {
  for (const { name, text } of channels) {
    const notice = /response may be (?:truncated|incomplete)/i.exec(text);
    if (notice) return { cause: 'cut', basis: 'pattern', quote: { channel: name, text: notice[0] } };
  }
  return undefined;
}
