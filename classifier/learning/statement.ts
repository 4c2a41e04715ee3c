import {
  AUXILIARIES,
  COMMANDS,
  DETERMINERS,
  FRAME_WORDS,
  isGrammar,
  isPredicate,
  NEGATIONS,
  PREPOSITIONS,
  SUBJECTS,
  wordsOf,
} from './vocabulary.ts';

/** "For this account" says where something holds, and not what holds. "In your plan" does name a cause. */
const SCOPE = new RegExp(
  ` (?:for|in|on|with|by|at) (?:this|that|your|the) (?:\\w+ )?(?:${[...SUBJECTS].filter((word) => word !== 'plan').join('|')})$`,
);

const isOwn = (word: string) =>
  word.length > 1 && !isGrammar(word) && !isPredicate(word) && !SUBJECTS.has(word) && !FRAME_WORDS.has(word);

/** "Failed" and "not completed" are true of every failure. */
const isFault = (word: string) =>
  isPredicate(word) &&
  !/^(?:failed|occurred|encountered|completed?|finished|processed|handled|fulfilled)$/.test(word);

/** Returns why a phrase does not name a cause together with its subject. */
export function findMissingCause(phrase: string): string | undefined {
  const statements = statementsIn(phrase);
  if (statements.length === 0) return 'the substring is advice, which can follow a failure of any kind';
  const words = statements
    .filter((clause) => !isTail(clause) && !isBareSubject(clause))
    .flatMap((clause) => clause.join(' ').replace(SCOPE, '').split(' '));
  return namesCause(words)
    ? undefined
    : 'the substring is a fragment: it must name both the fault and the thing that has it';
}

const hasVerb = (clause: string[]) => clause.some((word) => AUXILIARIES.has(word) || isPredicate(word));

/** Such as "with a personal account". */
const isTail = (clause: string[]) =>
  (PREPOSITIONS.has(clause[0] ?? '') || /^(?:when|while)$/.test(clause[0] ?? '')) && !hasVerb(clause);

/** Such as "your personal account". */
function isBareSubject(clause: string[]): boolean {
  const isShort = clause.length <= 4 && !hasVerb(clause);
  return isShort && DETERMINERS.has(clause[0] ?? '') && SUBJECTS.has(clause.at(-1) ?? '');
}

/** A common subject needs a fault. A word of the error's own needs only one more word that has a meaning. */
function namesCause(words: string[]): boolean {
  const meaningful = words.filter((word) => !isGrammar(word));
  const isNegated = words.some((word) => NEGATIONS.has(word));
  if (words.some(isOwn))
    return meaningful.length > 1 || isNegated || words.some((word) => word.includes('_'));
  const hasSubject = words.some((word) => SUBJECTS.has(word) || /^(?:requests?|operation|run)$/.test(word));
  if (hasSubject && words.some(isFault)) return true;
  // Some states imply their subject, as "not logged in" does.
  return /\b(?:not (?:logged|signed) in|(?:logged|signed) out)\b/.test(words.join(' '));
}

const CLAUSE_END = /[.!?:;,](?=\s|$)|[\n()[\]{}"·—–|…]| - |\b(?:because|since|but)\b|(?=\bplease\b)/;
const LINKS = /^(?:(?:and|or|then|so|also|just|simply|otherwise|alternatively|instead|first|now) )+/;

const MOSTLY_NOUNS = /^(?:login|log|request|report|review|refresh|retry|email|turn|top)$/;

/** Openings of a request, a condition, a purpose or a courtesy. */
const OPENING = new RegExp(
  `^(?:${[
    'please|kindly|try|consider|ensure|make sure|be sure|feel free|let us|do not (?!have)\\w+',
    'if|unless|in order to|to|for (?:more|further|help|details|assistance)',
    'you (?:can|could|may|might|should|need to|will need to|may need to)(?! not| no longer| only| have| be )',
    'we (?:recommend|suggest|apologi[sz]e|appreciate|are sorry|are working)|thanks?|sorry',
  ].join('|')})\\b`,
);

/** The clauses of a text that state something, each as its words. Advice to the user is left out. */
export function statementsIn(text: string): string[][] {
  return text
    .toLowerCase()
    .split(CLAUSE_END)
    .map((clause) => wordsOf(wordsOf(clause).join(' ').replace(LINKS, '')))
    .filter((words) => words.length > 0 && !isAdvice(words));
}

function isAdvice(words: string[]): boolean {
  const [first = '', second = ''] = words;
  if (OPENING.test(words.join(' '))) return true;
  // "You must sign in again" is a remedy for many failures, but "you must accept the terms" names what is lacking.
  if (first === 'you' && second === 'must') return COMMANDS.has(words[2] ?? '');
  // The first word is a noun in "switch to metered billing failed".
  if (words.at(-1) === 'failed' && !words.includes('if')) return false;
  if (MOSTLY_NOUNS.test(first) && !isGrammar(second)) return /^(?:out|back|up|off)$/.test(second);
  if (COMMANDS.has(first)) return words.length > 1 && !beginsWithSubject(words);
  // An unlisted verb is known by its bare form and its object, as in "rotate your key".
  const isBare = !isGrammar(first) && !isPredicate(first) && !/(?:ing|[^s]s|t)$/.test(first);
  return isBare && DETERMINERS.has(second) && !words.some((word) => AUXILIARIES.has(word));
}

/** Tells "refresh token was revoked" from "refresh your token" and "remove unused files". */
function beginsWithSubject([, ...rest]: string[]): boolean {
  if (rest[0] === 'of' || (rest[1] === 'of' && rest[0] === 'out')) return true;
  const words = rest.filter((word) => word === 'to' || !PREPOSITIONS.has(word));
  for (const [index, word] of words.entries()) {
    if (AUXILIARIES.has(word) || word === 'not') return true;
    if (isGrammar(word)) return false;
    const next = words[index + 1];
    // A verb in the third person, with its object: "update check rejects this build".
    if (index > 0 && /[^s]s$/.test(word) && /^(?:this|the|your)$/.test(rest[index + 1] ?? '')) return true;
    const isVerb =
      next === undefined ||
      isGrammar(next) ||
      isPredicate(next) ||
      index > 0 ||
      PREPOSITIONS.has(rest[1] ?? '');
    if (isPredicate(word) && !/^(?:support|out|over)$/.test(word) && (isVerb || word.endsWith('s')))
      return true;
  }
  return false;
}

/** With a subject, these words state a cause, as in "the model is unavailable". */
const STATES = /\b(?:unavailable|exhausted|exceeded|at (?:its|your|the) limit)\b/;

/** Whether a lower-case text says nothing of its own. Its first and last word may be pieces of longer ones. */
export function isBoilerplate(text: string): boolean {
  const words = text.match(/[\p{L}_]+/gu) ?? [];
  if (STATES.test(text) && words.some((word) => SUBJECTS.has(word))) return false;
  return words.every((word, index) => {
    if (word.length < 3 || FRAME_WORDS.has(word)) return true;
    const first = index === 0;
    const last = index === words.length - 1;
    if (first && last) return [...FRAME_WORDS].some((known) => known.includes(word));
    return [...FRAME_WORDS].some(
      (known) => (first && known.endsWith(word)) || (last && known.startsWith(word)),
    );
  });
}
