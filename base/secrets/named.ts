import type { Rule, Secret } from './rule.ts';
import { isPath, isPlaceholder, isRandom, isWordy, meaningOf, wordsOf } from './values.ts';

const KIND = 'a value with the name of a secret';

const CLUES = ['key', 'token', 'secret', 'pass', 'pw', 'cred', 'auth', '_pat', 'bearer'];
/** The search starts from the clue, which is rare, and looks back for the start of the name. */
const NAME = String.raw`(?:${CLUES.join('|')})[\w-]{0,20}(?![\w-])(?<=([\w-]{1,60}))`;
const QUOTE = '\\\\?["\'`]';
const TYPE = String.raw`(?:: ?[&\w][\w<>[\]'?| ]{1,20}| string|\[\])`;
const SIGN = String.raw`(?:${QUOTE}\]?)?(?:${TYPE}? {0,40}(?::=|\?=|=>|=)| {0,40}:)[ \t]{0,40}`;
/** The name is one field of a record and the value is the next, as in Kubernetes, ECS and Terraform. */
const FIELD = String.raw`${QUOTE}?(?:,| \{)?(?:\r?\n[+ \t-]{1,40}| ?)"?(?:value|default)"? {0,20}[:=] ?`;
/** `setPassword("…")`, `getenv("TOKEN", "…")`, `key="Token" value="…"` and a list of names and values. */
const PAIRING = String.raw`\(|${QUOTE}(?:, ?| value=|\)? (?:\|\||\?\?|or) )| (?:(?:\|\||\?\?) )?|${FIELD}`;
const QUOTED = `(?:${SIGN}(?:\\r?\\n[+ \\t-]{1,40})?|${PAIRING})(?:[bru@]|\\[\\]byte\\()?${QUOTE}(?=((?:[^\\s"'\`\\\\]|\\\\\\\\){6,4096})${QUOTE})`;
const BARE = String.raw`(?:${SIGN}(?:[>|]-?\r?\n[+ -]{1,40})?|>|${FIELD}| )([^\s"'\x60\\,;&<>()[\]{}]{6,4096})`;

/** A setting that fills its line may hold any sign. */
const WHOLE_LINE = String.raw`(?<=^[+ \t-]{0,40}(?:export )?[\w-]{1,60})(?:=|: )([^\s"'\x60]{8,200})(?=[ \t\r]{0,40}$)`;

const MEMBER = /^[$@*!:=]?[A-Za-z_]\w*(?:[?!]?\.|::)[A-Za-z_]/;
/** An address, a digest, a version, a pattern, a flag, a colour, a wallet, or text that is not ASCII. */
const OTHER_DATA =
  /:\/\/|^(?:sha\d+[:-]|[au]rn:|[~v]?\d+\.\d+\.\d|\^|--[a-z]|#[\da-f]{6}$|0x[\da-f]{40}$)|[^!-~]/i;

/** Whether a value mixes letters with digits or signs, as people make passwords. */
const isMixed = (value: string) => /[A-Za-z]/.test(value) && /[\d!@#$%^&*]/.test(value);

function isSecretLiteral(value: string, name: string): boolean {
  const meaning = meaningOf(name);
  if (!meaning || isPlaceholder(value) || isPath(value) || OTHER_DATA.test(value)) return false;
  if (meaning === 'password') return isRandom(value) || (isMixed(value) && !/^[A-Z\d]+_\w+$/.test(value));
  if (meaning === 'key') return value.length >= 20 && /^[\w+/=-]+$/.test(value) && isRandom(value);
  return value.length >= 12 && isRandom(value);
}

const isName = (part: string) => isWordy(part.replace(/(?<!\d)\d{1,2}(?=[A-Z_]|$)/, '_'));

/** Without quotes a value may be code, such as `password = hash2` or `token: Uint8Array`. */
function isSecretWord(value: string, match: RegExpExecArray): boolean {
  const name = match[1] ?? '';
  const next = match.input.charAt(match.index + match[0].length);
  if (/[([{]/.test(next) || (MEMBER.test(value) && (value.split('.').every(isName) || !/\d/.test(value))))
    return false;
  const sign = match[0].slice(0, -value.length);
  if (/\w $/.test(sign) && !/^--|^[A-Z\d_]+$/.test(name)) return false;
  // In DB_PASSWORD=sunshine even a plain word is the password, unless it is a variable's name.
  if (/^[A-Z\d_+-]+=[a-z]{8,}$/.test(`${name}${sign.at(-1)}${value}`) && /\w=$/.test(sign)) {
    return meaningOf(name) === 'password' && !/^(?:pass|secret$)/.test(value) && !isPlaceholder(value);
  }
  const isSetting = /^[+-]?[A-Z\d_]+$/.test(name) && /\w(?:=|: )$/.test(sign);
  const isChosen =
    /\w[!@#$%^*]|[a-z]\d{2,}$/i.test(value) && /\d/.test(value) && !/\D(?:16|32|64|256|512)$/.test(value);
  return (
    (isSetting || isChosen || (/[^a-z_]/.test(value) && isRandom(value))) && isSecretLiteral(value, name)
  );
}

/** Literals that are given to a name such as `apiKey` or `DB_PASSWORD`. */
export const ASSIGNMENTS: Rule[] = [
  {
    kind: KIND,
    clues: CLUES,
    pattern: new RegExp(NAME + QUOTED, 'dgi'),
    accepts: (value, [lead, name = '']) =>
      isSecretLiteral(value, name) && (/[:=]/.test(lead) || isRandom(value)),
  },
  { kind: KIND, clues: CLUES, pattern: new RegExp(NAME + BARE, 'dgi'), accepts: isSecretWord },
  {
    kind: KIND,
    clues: CLUES,
    pattern: new RegExp(NAME + WHOLE_LINE, 'dgim'),
    // A sign in its middle is what the rule above stops at. Code ends in one, or calls something.
    accepts: (value, [, name = '']) =>
      /\w[&;,<>\\]\w/.test(value) &&
      !/[(.[]|[,;]$/.test(value) &&
      isRandom(value) &&
      isSecretLiteral(value, name),
  },
  {
    kind: 'a password beside its user name',
    clues: ['auth'],
    pattern: /auth(?: ?= ?)?\(["'][^\s"']{1,80}["'], ?["']([^\s"']{6,200})["']\)/dgi,
    accepts: (value) => isSecretLiteral(value, 'password'),
  },
];

const SETTING_CLUE = /pass|pwd|secret|token|key/i;
const SETTINGS_FILE =
  /\.(?:ya?ml|toml|ini|cfg|conf|cnf|config|properties|json[c5]?|xml|env)(?:\.(?:example|sample|template|dist))?$|(?:^|\/)\.env[^/]*$/i;
const CODE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|cs|php|[ch](?:pp)?|exs?|dart|lua|vue)$/i;
/** In these files, a name such as `password` has the words for a screen. */
export const TRANSLATIONS =
  /(?:^|\/)(?:locales?|i18n|l10n|lang|languages|translations?)\/|(?:^|\/)(?:strings|messages)[\w-]*\.\w+$/i;

/** A line may start with a log's or grep's label, a diff's sign, a list's dash or a comment's mark. */
const START = String.raw`^(?:\S{1,80} {0,20}\| |\S{1,200}:\d+:)?[ \t+#>-]{0,80}(?:export |ENV )?`;
/** The name may be one field of a record and the value the next, as in Kubernetes and .NET. */
const SETTING_SIGN = String.raw`["']?(?:,?\r?\n[ \t+-]{1,80}"?value"?| value)?[ \t]{0,40}([:=])[ \t]{0,40}`;
const FROM_CLUE = String.raw`(?:pass|pwd|secret|token|key)[\w-]{0,20}(?![\w-])`;
const named = (before: string) => String.raw`${FROM_CLUE}(?<=${before}([\w.-]{1,100}))`;

/** Each pattern gives a name, a sign and a value. */
const FORMS = {
  quoted: String.raw`${named('')}${SETTING_SIGN}(?=(?:"((?:[^"\\\n]|\\.){1,200})"|'([^'\n]{1,200})')(?![\w"']))`,
  bare: String.raw`${named(`${START}(?:name: )?`)}${SETTING_SIGN}([^\s"'\x60#|>&*!=:][^\r\n]{0,200}?)(?=[ \t]{1,40}#|[ \t\r]{0,40}$)`,
  element: String.raw`${named('<')}(>)([^<\n]{1,200})(?=</)`,
  block: String.raw`${named(String.raw`(?=[\w.-]{1,100}: [|>])${START}`)}(:) [|>][+-]?\r?\n([+ -] {1,80})(\S[^\n]{0,200}(?:\n\3[^\n]{0,200}){0,40})`,
};
type Form = keyof typeof FORMS;

/** A name with one of these words holds a label, a switch or another secret's name. */
const ABOUT =
  /^(?:forgot|reset|confirm|invalid|incorrect|wrong|enter|change|show|hide|missing|empty|no|has|is|use|allow|require|requires|label|error|err|msg|existing|tls|pull|id|csrf|bos|eos|pad|unk)$/;
const NO_VALUE =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|required|optional|inherit|read|write|include|omit|same-origin|str|string|text|bytes|int|integer|number|bool|boolean|any|unknown|object|\d{1,3})$/i;
const PROSE_WORD =
  /\b(?:the|an?|is|are|was|be|to|of|for|from|with|in|on|or|if|not|must|should|your|this|that|used?|enter|required|optional|invalid)\b/i;
const NAMES_A_SECRET = /pass(?:word|wd|phrase)|secret|token|key|hash/i;

function holdsSecret(name: string): boolean {
  const last = name.split('.').slice(-2).join('.');
  const words = wordsOf(last).map((word) => word.toLowerCase());
  if (words.slice(0, -1).some((word) => ABOUT.test(word))) return false;
  const meaning = meaningOf(last);
  if (meaning === 'password') return name !== 'PWD' && name !== 'pass';
  return (
    meaning === 'token' && /(?:secret|token|key)$/.test(words.filter((word) => /\D/.test(word)).join(''))
  );
}

/** Where the text may be code or prose, a value counts only if it reads as neither. */
function readsAsValue(
  form: Form,
  name: string,
  sign: string,
  value: string,
  mayBeSettings: boolean,
): boolean {
  const words = value.split(' ');
  const isLabel = /^\p{Lu}\p{Ll}/u.test(value) && NAMES_A_SECRET.test(value);
  if (words.length > 1 && (isLabel || PROSE_WORD.test(value) || /[.:?!]$/.test(value))) return false;
  // A parser has tokens too, and a constant often spells its own name.
  if (/^tokens?$/i.test(name) && !mayBeSettings) return false;
  if (words.length === 1 && (NAMES_A_SECRET.test(value) || value.length < 6)) return false;
  if (words.length === 2 && NAMES_A_SECRET.test(words[1] ?? '')) return false;
  if (form !== 'bare') return words.length > 1 || mayBeSettings || meaningOf(name) === 'password';
  if (!mayBeSettings || !/^[\p{L}\d][\p{L}\d !@#$%^*-]*$/u.test(value) || /[a-z][A-Z]|^[A-Z]\w+$/.test(value))
    return false;
  if (/^(?:await|new|yield|not|typeof|lambda|return) | [*%-] /.test(value)) return false;
  return words.length > 1 || sign !== ' =' || value.includes('-');
}

/**
 * Finds values that only their name gives away, such as `password: plum ostrich canary`. In a settings file every
 * such value counts. Without a `path`, the text may be anything.
 */
export function* findSettings(text: string, path = ''): Generator<Secret> {
  if (!SETTING_CLUE.test(text) || TRANSLATIONS.test(path)) return;
  const isSettings = SETTINGS_FILE.test(path);
  const hasSections = /^[+ -]?\[[\w .-]{1,60}\]\r?$/m.test(text);
  for (const [form, source] of Object.entries(FORMS) as [Form, string][]) {
    for (const match of text.matchAll(new RegExp(source, 'dgim'))) {
      const [whole, name = '', sign = ''] = match;
      const [start, end] = match.indices?.findLast(Boolean) ?? [0, 0];
      const value = text.slice(start, end).trim();
      if (!holdsSecret(name) || NO_VALUE.test(value) || isPlaceholder(value) || isPath(value)) continue;
      if (
        /:\/\/|^\$|^[~^>=]*\d+\.\d|^[\w.]+\(.*\)$/.test(value) ||
        (/^[A-Z\d]+_[A-Z\d_]+$/.test(value) && !isRandom(value))
      )
        continue;
      // In `password = word`, the word is a variable unless the text is an INI file.
      const spaced = whole.includes(' = ') && !hasSections ? ' =' : sign;
      const isSentence = value.split(' ').length > 2 && /^\p{Lu}/u.test(value) && PROSE_WORD.test(value);
      if (isSettings ? !isSentence : readsAsValue(form, name, spaced, value, !CODE_FILE.test(path)))
        yield { kind: KIND, start, end };
    }
  }
}
