import type { Secret } from './rule.ts';
import { isPath, isPlaceholder, isWordy, meaningOf } from './values.ts';

const SECRET_WORD =
  /(?:KEYS?|TOKENS?|SECRETS?|PASSW(?:OR)?D|PASSPHRASE|CREDENTIALS?|COOKIES?|WEBHOOKS?|(?:^|_)(?:(?:DB|SSH|PG)?PASS|PASSCODE|PWD?|PAT|PIN|PSK|DSN|JWT|SALT|CREDS|BEARER|O?AUTH|AUTHORIZATION|HOOK_URL|CONN(?:ECTION)?_?STR(?:ING)?S?))(?![A-Z])|^(?:BW|OP)_SESSION/i;
/** A name that ends so holds a fact about a secret, as `SSH_AUTH_SOCK` and `AUTH_METHOD` do. */
const ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|SOCK|NAME|TYPE|MODE|METHOD|PROVIDER|HELPER|BACKEND|HOST|DOMAIN|REGION|TTL|TIMEOUT|HEADER_NAME)$/i;
const SETTING = /^(?:true|false|yes|no|on|off|)$/i;

/** Whether a variable's name says that it holds a secret, and its value could be one. */
export function isSecretByName(name: string, value: string): boolean {
  if (name === 'PWD' || !SECRET_WORD.test(name) || ABOUT_A_SECRET.test(name)) return false;
  if (SETTING.test(value) || isPath(value)) return false;
  return !/^\d{1,7}$/.test(value) || meaningOf(name) === 'password' || /(?:^|_)PIN$/.test(name);
}

/** Ordinary code holds these too, where they must stay. */
const COMMON =
  /^(?:postgres(?:ql)?|mariadb|mongodb|rabbitmq|keycloak|minioadmin|wordpress|docker|localhost|develop(?:ment)?|production|staging|testing|default|enabled|disabled|required|optional|undefined|private|internal|database|(?:my|dev|test|admin|root)?[_-]?(?:password|passwd|secret|token|key|(?:api|secret|access)[_-]?(?:key|token)))$|^https?:\/\/[^/@]*\/?$/i;

function isDistinctive(name: string, value: string): boolean {
  if (
    value.length < 6 ||
    COMMON.test(value) ||
    (isPlaceholder(value) && (isWordy(value) || value.includes('${')))
  )
    return false;
  if (value.length >= 16 || (value.length >= 8 && (/[^A-Za-z_. -]/.test(value) || !isWordy(value))))
    return true;
  // A short word under a name such as CACHE_KEY is no secret.
  return (
    !/^\d+$/.test(value) && (value.length >= 12 || ['password', 'token'].includes(meaningOf(name) ?? ''))
  );
}

/** What kind of secret each known value is. */
const known = new Map<string, string>();
let hasReadVariables = false;

/** Adds a secret that the user keeps under this name, as in a vendor's settings or a secret file. */
export function rememberSecret(name: string, value: string, kind = `the value of ${name}`): void {
  if (isDistinctive(name, value)) known.set(value, kind);
}

/** Finds the values of the user's own secrets, which may have no known shape. */
export function* findOwnSecrets(text: string): Generator<Secret> {
  if (!hasReadVariables)
    for (const [name, value = ''] of Object.entries(process.env))
      if (isSecretByName(name, value)) rememberSecret(name, value);
  hasReadVariables = true;
  for (const [value, kind] of known) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      const end = start + value.length;
      const isInWord =
        /^[a-z]{1,11}$/i.test(value) && /[a-z]/i.test(text.charAt(start - 1) + text.charAt(end));
      if (!isInWord) yield { kind, start, end };
    }
  }
}
