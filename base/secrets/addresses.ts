import type { Rule } from './rule.ts';
import { isPlaceholder, isRandom } from './values.ts';

/** What manuals write where an address has its password. */
const STOCK_PASSWORD = /^(?:my|the|some)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|test|bar)$/i;

const isPassword = (value: string) => !isPlaceholder(value) && !STOCK_PASSWORD.test(value);

/** Secrets that travel in an address, a header or a command's arguments. */
export const ADDRESSES: Rule[] = [
  {
    kind: 'a password in an address',
    clues: ['://'],
    pattern: /\w:\/\/[^\s/:"'`]{0,128}:([^\s/"'`\\]{3,256})@(?=[\w[${])/dg,
    accepts: isPassword,
  },
  {
    kind: 'a password in an address',
    clues: ['@tcp('],
    pattern: /\w:([^\s:"'`]{1,64})@tcp\(/dg,
    accepts: isPassword,
  },
  { kind: 'a key in an address', clues: ['://'], pattern: /\w:\/\/([\w-]{20,256})@/dg, accepts: isRandom },
  {
    kind: 'a key in an address',
    clues: ['key=', 'sig=', 'signature='],
    pattern: /[?&](?:key|sig|(?:x-\w{3,4}-)?signature)=([\w%+/=-]{16,1024})/dgi,
    accepts: isRandom,
  },
  {
    kind: 'a webhook address',
    hasKeyShape: true,
    clues: ['hook'],
    pattern:
      /(?:hooks\.(?:slack|zapier)\.com|discord(?:app)?\.com\/api(?:\/v\d+)?\/webhooks|webhook\.office\.com|office\.com\/webhook|\/bot\/v2\/hook)\/([\w/@-]{20,400})/dg,
    accepts: (value) => isRandom(value) && !/0{8}/.test(value),
  },
  {
    kind: 'an authorization header',
    clues: ['bearer ', 'basic ', 'authorization'],
    pattern:
      /(?:\b(?:Bearer|Basic)|Authorization\W{1,6}(?:Token|Bot|Api-?Key|SSWS|Key)) ([\w.~+/-]{12,4096}={0,2})/dgi,
    accepts: isRandom,
  },
  {
    kind: 'a password in a command',
    clues: ['curl ', 'mysql'],
    pattern:
      /(?:\bcurl [^\n]{0,120}?(?:-u|--user) ["']?[\w.@-]{1,64}:|\bmysql\w{0,5}(?: [^\n]{0,120}?)? -p["']?)([^\s"'`]{6,256})/dg,
    accepts: isPassword,
  },
  {
    kind: 'a private key',
    hasKeyShape: true,
    clues: ['ls0tls1crudjti'],
    pattern: /LS0tLS1CRUdJTi[A-Za-z\d+/]{40,16384}={0,2}/dg,
    accepts: (value) => Buffer.from(value, 'base64').includes('PRIVATE KEY'),
  },
];
