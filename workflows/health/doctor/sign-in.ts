import type { Config } from '../../../base/config/schema.ts';
import { plural } from '../../../base/text.ts';
import { type AgySignIn, findSignIn, TERMS } from '../../../wrapper/vendors/agy/sign-in.ts';
import { type Judgement, note, ok, problem } from '../finding.ts';

const SIGNS_IN_WITH = { 'api-key': 'an API key', cloud: 'Google Cloud', account: 'an account, as you chose' };

export function checkTerms(config: Config): Judgement {
  const { route, unchosen } = findSignIn(config);
  if (!unchosen) return ok(`agy signs in with ${SIGNS_IN_WITH[route]}. ${TERMS}`);
  return problem(
    `agy would use an account sign-in that you have not chosen, so every call is refused. ${unchosen}`,
    'The owner of the account chooses, with `agy-dispatch setup --sign-in api-key`, `cloud` or `account`.',
  );
}

/** Says what a list of models proves, which depends on how agy signs in. */
export function judgeListing({ route }: AgySignIn, count: number): Judgement {
  const models = plural(count, 'model');
  if (route !== 'api-key')
    return ok(`agy is signed in${route === 'cloud' ? ' to Google Cloud' : ''}, and lists ${models}.`);
  return note(
    `An API key is set, and agy lists ${models}. That does not prove the key, since agy lists them for any key.`,
    'To prove it, run `agy-dispatch doctor --live` or make one call.',
  );
}
