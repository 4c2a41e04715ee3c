import { hostname, userInfo } from 'node:os';
import { tryOr } from '../../base/errors.ts';
import { basename, homedir } from '../../base/os/path.ts';
import { scrub } from '../../base/secrets/scrub.ts';

const VENDOR_HOST =
  /(?<![\w.-])(?:[a-z-]+\.)*(?:googleapis\.com|google\.com|anthropic\.com|claude\.(?:ai|com)|openai\.com|chatgpt\.com)(?![\w-]|\.\w)/gi;
const TOP_LEVEL =
  'com|net|org|io|ai|dev|app|cloud|co|edu|gov|local|lan|internal|intranet|corp|home|example|test|invalid|de|uk|fr|jp|cn|in|ru|br|nl|eu|us|ca|au|ch|se';
const HOLDER =
  'account|project|organi[sz]ation|org|tenant|team|workspace|user|customer|consumer|host|machine|conversation|session|thread|repo(?:sitory)?|profile';
/** Words that follow such a noun in ordinary prose, as in "for project settings". */
const NOT_A_NAME =
  /^(?:is|was|has|have|does|not|and|or|to|in|of|on|for|with|by|at|that|which|id|name|settings?|access|limits?|quota|usage|level|members?|owners?|admins?|input|messages?|history|policy|type|terms|no|plans?|accounts?|\w+(?:ed|ing|ion))$/i;
/** The endings of a user's own documents and sources. A vendor's files, such as settings.json, have others. */
const OWN_FILE = 'pdf|docx?|xlsx?|pptx?|csv|txt|png|jpe?g|zip|sql|tsx?|jsx|py|rb|java|cpp|cs|php|swift|kt';
/** Words that follow "user" in ordinary errors, as in "user location is not supported". */
const OF_A_USER =
  'location|account|token|session|credential|message|input|prompt|quota|limit|key|role|agent|\\w+ion';

/** Shapes that name somebody: addresses, paths, files, hosts, ids, and values that are labelled as names. */
const SHAPES = [
  /@|%40|\barn:|::|(?:[\da-f]{1,4}:){7}|\d\.\d+\.\d+\.\d/i,
  /\\|[\w~.]{2}\/|~\/|\/[\w.@+-]+\/|\/\S+\.\w/,
  new RegExp(`[\\p{L}\\d_-]\\.(?:${OWN_FILE}|${TOP_LEVEL})\\b`, 'iu'),
  /\b(?:lookup|ENOTFOUND|EAI_AGAIN) [\w.-]+(?::| on |$)/i,
  /\b(?=[a-f]*\d)[\da-f]{8,}\b|\b(?=\w*\d)\w{20,}/i,
  /\b(?:org|proj|user|acct|req|msg|resp|sess|conv|thread|toolu|call|wrkspc)[_-][\w-]*[\dA-Z]/,
  new RegExp(`(?:${HOLDER})(?:[ _-]?(?:id|name|number|uuid|slug))?(?:["']?=|["']:|:\\S| ["'\`])`, 'i'),
  new RegExp(
    `(?:${HOLDER}|request|trace)[ _-]?(?:id|name|number|uuid)\\b:? ?(?!(?:is|was|has|not|in|must|env)\\b)[\\w"'\`]`,
    'i',
  ),
  // A login name is known by the verb after it, as in "user jdoe is frozen".
  new RegExp(`\\buser (?!(?:${OF_A_USER})s? )\\p{L}+ (?:is|was|has|does|cannot)\\b`, 'iu'),
];
const AFTER_NOUN = new RegExp(
  `\\b((?:for|of|in|on|by|from) )?(?:${HOLDER}):? ((?!(?:${HOLDER})\\b)[\\p{L}\\d]+(?:[_.-][\\p{L}\\d]+)*)`,
  'giu',
);

const NAMING_VARIABLE =
  /^(?:USER(?:NAME)?|LOGNAME|HOSTNAME|EMAIL|GIT_(?:AUTHOR|COMMITTER)_NAME|AWS_PROFILE)$|^(?:GOOGLE|GCLOUD|GCP|CLOUDSDK|ANTHROPIC|OPENAI|AWS)_\w*(?:PROJECT|ORG|ORGANIZATION|ACCOUNT)(?:_ID)?$/;

/** Names that identify nobody, and that errors use as ordinary words. */
const STOCK_NAME =
  /^(?:.?|root|user|admin|home|default|localhost|node|runner|agent|project|workspace|work|repo|app|api|cli|src|tmp|test|code|main|server|client|service|model|claude|codex|gemini|agy)$/i;

/** Whether a rule's phrase seems to hold a key, or something that says who the user is or what they work on. */
export function seemsPrivate(phrase: string): boolean {
  const text = phrase.replace(VENDOR_HOST, '…');
  return (
    scrub(phrase) !== phrase ||
    SHAPES.some((shape) => shape.test(text)) ||
    [...text.matchAll(AFTER_NOUN)].some(([, preposition, word = '']) => isName(word, preposition)) ||
    ownNames().some((name) => wordsOf(text).includes(wordsOf(name)))
  );
}

/** A name after its noun is known by its spelling ("project acme-prod"), or by its place ("for project acme"). */
function isName(word: string, preposition: string | undefined): boolean {
  const isSpelledAsName =
    /[\d_.-]|^\p{Lu}/u.test(word) && !/^(?:sign-in|log-in|API|ID|[A-Z]+(?:_[A-Z]+)+)$/.test(word);
  return !NOT_A_NAME.test(word) && (preposition !== undefined || isSpelledAsName);
}

/** What this user, this machine and their projects are called. */
function ownNames(): string[] {
  const names = [
    tryOr(() => userInfo().username, ''),
    hostname().replace(/\..*/, ''),
    basename(homedir()),
    ...Object.entries(process.env).map(([name, value = '']) => (NAMING_VARIABLE.test(name) ? value : '')),
  ];
  return names.filter((name) => !STOCK_NAME.test(name));
}

const wordsOf = (text: string) =>
  ` ${text
    .toLowerCase()
    .match(/[\p{L}\d]+/gu)
    ?.join(' ')} `;
