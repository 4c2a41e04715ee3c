/** The words of a name, whether it is written as `apiKey`, `API_KEY` or `api-key`. */
export function wordsOf(name: string): string[] {
  return name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
}

/** Whether a person made a text out of words, as with `sk-learn-v2` or `getUserToken`. */
export function isWordy(text: string): boolean {
  return text.split(/[^A-Za-z\d]+/).every((piece) => {
    const words = wordsOf(piece);
    if (words.some((word) => word.length > 16 || /\d{5}|[^aeiouy\d]{6}/i.test(word))) return false;
    if (words.length <= 2 || piece.length <= 4) return true;
    const odd = words.filter((word) => !/^[A-Z]?[a-z]{2,}$/.test(word) || !/[aeiouy]/i.test(word));
    return piece.length >= 3 * words.length && odd.length <= Math.max(2, words.length / 2);
  });
}

const REFERENCE =
  /^(?:\$[A-Za-z_]+$|\$[A-Z_\d]+$|[<{[(]|%\w+%$|%\(|ENC[[(])|[$#%]\{|\$\(|\{\w*\}|\{\{|%[sdvq]\b/;
const FILLER = /x{5}|\*{3}|\.{3}|…|^[\W0]*$|^(?:0?12345|9?8?7?654321)\d{0,5}$/i;
const STAND_IN = /your|example|sample|dummy|fake|placeholder|redacted|change.?(?:me|this)|replace/i;

/** Whether a value only shows where a secret would go, as `${TOKEN}` and `your-key-here` do. */
export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || FILLER.test(value) || (STAND_IN.test(value) && isWordy(value));
}

/** A key in base64 can begin with a slash too, but it has no other punctuation and no words. */
export function isPath(value: string): boolean {
  return /^(?:~|\.{0,2})\//.test(value) && (/[^A-Za-z\d+/=]/.test(value) || isWordy(value));
}

/** Whether a value looks like the output of a random generator. */
export function isRandom(value: string): boolean {
  return new Set(value).size > 3 && !isWordy(value) && !isPlaceholder(value) && !isPath(value);
}

const PASSWORD = /(?:pass(?:word|wd|phrase|code)|(?:^| )(?:db)?(?:pass|pwd|pw))$/;
const TOKEN =
  /(?:secrets?|token|credentials?|(?:api|access|secret|private|account|signing|encryption|master|license|auth|app|admin|service|subscription|hmac|jwt) ?keys?|(?:^| )(?:pat|auth|authorization|creds|bearer))$/;
/** These words say which secret it is, or how it is written, so `API_KEY_PROD` is still a key. */
const QUALIFIERS =
  /(?: (?:\d+|v|b|base|hex|value|data|str|string|raw|prod|production|live|staging|dev|test|old|new))+$/;
const HARMLESS =
  /(?:^| )(?:(?:public|pub|publishable|site|cache|idempotency|partition|sort|foreign|storage|gpg|socket|object|row|primary|unique|group|dedup|routing|translation) key|(?:page|next|continuation|cancellation|sync|lock|public key) token)$/;

/** What a name says that it holds. A bare `key` may as well be the key of a map. */
export function meaningOf(name: string): 'password' | 'token' | 'key' | undefined {
  const words = wordsOf(name).join(' ').toLowerCase().replace(QUALIFIERS, '');
  if (HARMLESS.test(words)) return undefined;
  if (PASSWORD.test(words)) return 'password';
  if (TOKEN.test(words)) return 'token';
  return words.endsWith(' key') ? 'key' : undefined;
}
