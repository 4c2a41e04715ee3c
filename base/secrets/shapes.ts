import type { Rule } from './rule.ts';
import { isPlaceholder, isRandom, isWordy } from './values.ts';

/** A token starts a word, or follows an escape such as `\n` or `%3D`. */
const START = /(?<!\w(?<!\\[nrt]|%[\dA-F]{2}))/.source;
const PLAIN = /[\w-]{14,4096}={0,2}/.source;
const DOTTED_BASE64 = /[\w+/.=-]{14,4096}(?<!\.)/.source;

/** The names of vendors, and what their tokens begin with. */
const PLAIN_TOKENS = {
  '1Password': 'ops_eyJ',
  age: 'AGE-SECRET-KEY-',
  'AI service': 'sk- gsk_ xai- pplx- r8_ nvapi- csk- fw_ tgp_v1_ tvly- pcsk_ lsv2_ jina_ wandb_v1_',
  Buildkite: 'bkua_ bkct_',
  CircleCI: 'CCIPAT_ CCIPRJ_',
  'cloud service': 'dop_v1_ doo_v1_ dor_v1_ nfp_ rnd_ pul- tskey- vcp_ vck_ fo1_ HRKU- cfut_ cfat_',
  'database service': 'sbp_ sb_secret_ pscale_tkn_ pscale_pw_ pscale_oauth_ napi_ npg_ AVNS_',
  Docker: 'dckr_pat_ dckr_oat_',
  GitHub: 'ghp_ gho_ ghu_ ghs_ ghr_ github_pat_',
  Google: 'GOCSPX- 1//0 4/0A',
  'Hugging Face': 'hf_ api_org_',
  'mail service': 'xkeysib- xsmtpsib- re_ mlsn.',
  'monitoring service': 'NRAK- NRII- NRAA- glsa_ sntryu_ phx_ squ_ sqp_ sqa_',
  'package registry': 'npm_ pypi-Ag rubygems_ CLOJARS_',
  'payment service': 'sk_ rk_live_ rk_test_ whsec_ sq0atp- sq0csp- FLWSECK- FLWSECK_TEST- shippo_live_',
  Shopify: 'shpat_ shpca_ shppa_ shpss_',
  Slack: 'xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-',
  'work tool': 'lin_api_ lin_oauth_ ntn_ figd_ PMAK- pat-na1- pat-eu1- CFPAT- sgp_',
};
const DOTTED_TOKENS = {
  Atlassian: 'ATATT3 ATCTT3',
  AWS: 'ABSKQmVk bedrock-api-key- IQoJb3JpZ2lu FwoGZXIvYXdz',
  Doppler: 'dp.pt. dp.st. dp.sa. dp.ct.',
  Dropbox: 'sl.u. sl.B',
  'Fly.io': 'fm1r_ fm2_',
  GitLab: 'glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent- GR1348941',
  Google: 'ya29. AQ.',
  Mapbox: 'sk.eyJ',
  'monitoring service': 'glc_ sntrys_ dt0c01. eyJrIjoi',
  SendGrid: 'SG.',
  Vault: 'hvs. hvb. hvr.',
};

const NAME_PART = /^(?:[A-Z]*\d*|[a-z\d]*|[A-Z][a-z]+\d*|[a-z]*(?:[A-Z][a-z]{2,}|Id|To|URL|API)+\d*)$/;

function isName(value: string): boolean {
  return isWordy(value) && value.split(/[\W_]/).every((part) => NAME_PART.test(part));
}

function byPrefix(tokens: Record<string, string>, body: string): Rule[] {
  return Object.entries(tokens).map(([vendor, prefixes]) => {
    let pattern: RegExp | undefined;
    return {
      kind: `a key (${vendor})`,
      hasKeyShape: true,
      clues: prefixes.toLowerCase().split(' '),
      get pattern() {
        pattern ??= new RegExp(
          `${START}(?:${prefixes.replaceAll('.', '\\.').replaceAll(' ', '|')})${body}`,
          'dg',
        );
        return pattern;
      },
      // Ordinary names begin with these prefixes too, as sk-learn-pipeline does.
      accepts: (value) => !isName(value) && !isPlaceholder(value),
    };
  });
}

const shape = (vendor: string, clues: string, pattern: RegExp): Rule => ({
  kind: `a key (${vendor})`,
  hasKeyShape: true,
  clues: clues.split(' '),
  pattern,
});

/** Tokens that their own shape gives away, wherever they stand. */
export const TOKENS: Rule[] = [
  ...byPrefix(PLAIN_TOKENS, PLAIN),
  ...byPrefix(DOTTED_TOKENS, DOTTED_BASE64),
  shape('Anthropic', 'sk-ant-', /\bsk-ant-[a-z]{3,5}\d\d-(?!x{5})[\w-]{14,4096}/dg),
  shape('Google', 'aiza', /(?<![A-Za-z\d](?<!\\[nrt]|%3D))AIza[\w-]{14,200}/dg),
  shape('AWS', 'akia asia', /(?<![A-Za-z\d](?<!\\[nrt]|%3D))A[KS]IA(?!X{5})[A-Z\d]{16}(?![A-Za-z\d])/dg),
  {
    // The secret half has no prefix, but often stands soon after the id.
    ...shape(
      'AWS',
      'akia asia',
      /A[KS]IA[A-Z\d]{16}\b[\s\S]{0,80}?[\s"'`,:=]([A-Za-z\d+/]{40})(?![\w+/=])/dg,
    ),
    accepts: (value) => /[A-Z]/.test(value) && isRandom(value),
  },
  shape('Airtable', 'pat', /\bpat[A-Za-z\d]{14}\.[\da-f]{64}\b/dg),
  shape('Alibaba', 'ltai', /\bLTAI[A-Za-z\d]{12,20}(?![\w+/=])/dg),
  shape('Azure', 'q~', /(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}/dg),
  shape('Azure', 'jqqj99', /\b[A-Za-z\d]{52}JQQJ99[A-Za-z\d]{18,30}\b/dg),
  shape('Databricks', 'dapi', /\bdapi[\da-f]{32}(?:-\d)?\b/dg),
  shape('Mailchimp', '-us', /\b[\da-f]{32}-us\d{1,2}\b/dg),
  shape('Mailgun', 'key-', /(?<!\w-?)key-[\da-f]{32}\b/dg),
  shape(
    'package registry',
    'oy2 akcp cmvmdgtu',
    /\b(?:oy2[a-z\d]{43}|(?:AKCp|cmVmdGtu)[A-Za-z\d]{56,70})\b/dg,
  ),
  shape('Telegram', ':aa', /(?<!\d)\d{8,10}:AA[\w-]{32,34}/dg),
  shape('Terraform', '.atlasv1.', /\b[A-Za-z\d]{14}\.atlasv1\.[\w=-]{50,200}/dg),
  {
    kind: 'a JSON web token',
    hasKeyShape: true,
    clues: ['eyj'],
    pattern: /(?<!\w(?<!\\[nrt]|%3D|%20))eyJ[\w-]{8,16384}(?:\.{1,2}[\w-]{8,16384}){0,4}/dg,
    accepts: (value) => value.includes('.'),
  },
  {
    ...shape('Discord', '.', /\b[MNO][A-Za-z\d]{23,27}\.[\w-]{6}\.[\w-]{27,40}/dg),
    accepts: isRandom,
  },
  shape('Twilio', 'ac', /\bAC[\da-f]{32}\b[\s\S]{0,40}?["'`]([\da-f]{32})["'`]/dg),
  shape('Twilio', 'sk', /\bSK[\da-f]{32}\b/dg),
];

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
