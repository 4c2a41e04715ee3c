import type { Token } from './tokens.ts';

interface Wording {
  token: Token;
  reason: string;
  advice: string;
}

/**
 * In `reason` and `advice`, `{vendor}` stands for the vendor's command. People and agents read the same advice, so it
 * speaks to the person, and says in the same sentence what an agent may not do alone.
 */
export const cause = (token: Token, reason: string, advice: string): Wording => ({ token, reason, advice });

/**
 * Causes that a pattern can name. When one text matches several, the first here wins: a bad certificate is
 * not a passing network fault, and a sign-in that failed for want of a network is not a sign-in problem.
 */
export const STATED_CAUSES = {
  'prompt-blocked': cause(
    'config-conflict',
    'a hook of {vendor} blocked the prompt or stopped the run',
    "`agy-dispatch show` prints the hook's reason. Reword the prompt, or change that hook (an agent must leave this to its user).",
  ),
  denied: cause(
    'config-conflict',
    '{vendor} was denied a permission that the task needed',
    'Keep the task to files inside the workspace, and to what the sandbox allows. If it needs more, choose a wider --sandbox (an agent must ask its user first).',
  ),
  'tool-fault': cause(
    'vendor-error',
    'a failed tool call ended the run',
    'Run the call again; if the same step fails, `agy-dispatch show` names it.',
  ),
  filtered: cause(
    'vendor-error',
    'a content filter blocked the request or the answer',
    'Reword the prompt, or ask another model.',
  ),
  'plan-not-served': cause(
    'oauth-env',
    '{vendor} no longer serves this kind of account',
    'Signing in again will not help. Get a paid API key or a licence (an agent must leave this to its user), or use another vendor.',
  ),
  model: cause(
    'config-conflict',
    '{vendor} refused the model or the effort',
    'Pick a model that {vendor} offers (`agy-dispatch models` lists those of agy). Leave --effort out when the id already names one.',
  ),
  agent: cause(
    'config-conflict',
    '{vendor} could not load the agent or one of its tools',
    'Run `agy-dispatch --setup-agents`. If that does not help, {vendor} has changed its tools: update agy-dispatch.',
  ),
  'schema-refused': cause(
    'config-conflict',
    '{vendor} refused the schema',
    'Try another model or vendor. Simplify the --schema so that it has an object at the root, a type on every node and no null in an enum.',
  ),
  invocation: cause(
    'config-conflict',
    '{vendor} refused its command line or its input',
    'Update {vendor} and agy-dispatch, so that they agree on the flags.',
  ),
  outdated: cause(
    'config-conflict',
    'this version of {vendor} is too old',
    'Update {vendor}, then run the call again.',
  ),
  'broken-install': cause(
    'config-conflict',
    "{vendor}'s installation is damaged or incomplete",
    'Install {vendor} again, and check that it starts in a terminal (an agent must leave this to its user).',
  ),
  certificate: cause(
    'config-conflict',
    "{vendor} does not trust the server's certificate",
    "Add your proxy's certificate authority to the system's trust store, and check the clock.",
  ),
  'host-sandbox': cause(
    'config-conflict',
    'the sandbox or the machine around {vendor} keeps it from starting',
    "Run the call outside the host's sandbox, with a writable home folder and free disk space. For Codex, `agy-dispatch setup` writes a rule that allows this.",
  ),
  'lost-conversation': cause(
    'config-conflict',
    '{vendor} no longer has that conversation',
    'Nothing was sent. Start a new conversation, and restate the context.',
  ),
  'no-quota': cause(
    'cli-subscription-cap',
    'the key or the plan has no quota at all for this model',
    'Waiting will not help. Name a model that it covers with --model; a free Gemini key covers only some. Or turn on billing (an agent must leave this to its user).',
  ),
  throttled: cause(
    'server-capacity',
    '{vendor} is being rate-limited',
    'Wait a minute, then run the call again, with fewer calls at once.',
  ),
  credits: cause(
    'cli-subscription-cap',
    'the account has no credits left',
    'Add credits or raise the spending limit (an agent must leave this to its user), or use another vendor.',
  ),
  quota: cause(
    'cli-subscription-cap',
    "the plan's quota is used up",
    'Wait for the reset, or use another model or vendor (an agent must ask its user first).',
  ),
  context: cause(
    'token-limit',
    'the prompt or its context is too large for the model',
    'Shorten the prompt, name files instead of pasting them, or split the task.',
  ),
  cut: cause(
    'truncated-answer',
    'part of the answer is missing',
    'Ask for a shorter answer, or for one part at a time. What arrived is in partial_answer_file.',
  ),
  suspended: cause(
    'oauth-env',
    'the account is suspended or disabled',
    "Signing in again will not help: the account's owner must appeal through the vendor's support.",
  ),
  region: cause(
    'oauth-env',
    "the service is not offered in the account's region",
    "Signing in again will not help. Check the account's country, and any VPN or proxy (an agent must leave this to its user).",
  ),
  overload: cause(
    'server-capacity',
    "{vendor}'s servers are overloaded or failing",
    'Wait a few minutes and run the call again, or try another model.',
  ),
  network: cause(
    'server-capacity',
    'the connection to the model failed',
    'Check the network and any proxy, then run the call again.',
  ),
  'damaged-reply': cause(
    'server-capacity',
    "the model's reply arrived empty or damaged",
    'Run the call again. If it recurs, check any proxy or gateway, or try another model.',
  ),
  project: cause(
    'oauth-env',
    'the account may not use that Google Cloud project',
    "Check the project's name, as in GOOGLE_CLOUD_PROJECT, and the account's role in it (an agent must leave this to its user).",
  ),
  eligibility: cause(
    'oauth-env',
    'the account is not eligible, or needs verifying',
    'Start `{vendor}` in a terminal and follow its verification link, or use an account that has access (an agent must leave this to its user).',
  ),
  'api-key': cause(
    'oauth-env',
    'the API key is missing or not valid',
    'Set a valid key, or choose another way for {vendor} to sign in (an agent must leave this to its user).',
  ),
  'sign-in': cause(
    'oauth-env',
    '{vendor} is not signed in',
    'Start `{vendor}` in a terminal and sign in (an agent must leave this to its user). Over SSH or in a container, a locked keyring causes the same error.',
  ),
  settings: cause(
    'config-conflict',
    '{vendor} failed because of its own settings',
    "Correct {vendor}'s settings (an agent must leave this to its user). `agy-dispatch show` prints {vendor}'s own message.",
  ),
  'vendor-timeout': cause(
    'timeout',
    '{vendor} ran out of time before it finished',
    'Narrow the task, or try again. Allow more time with --timeout.',
  ),
  'bad-history': cause(
    'vendor-error',
    'the backend refused something in the conversation so far',
    'Start a new conversation, and restate the context. If it recurs, try another model.',
  ),
  'model-slip': cause(
    'vendor-error',
    'the model produced a reply that {vendor} could not use',
    'Run the call again; if it recurs, try another model.',
  ),
  'own-limit': cause(
    'vendor-error',
    '{vendor} stopped at its own limit on turns or spending for one run',
    "Narrow the task, or raise that limit in {vendor}'s settings or environment (an agent must ask its user first).",
  ),
  'bad-request': cause(
    'vendor-error',
    'the backend refused the form of the request that {vendor} sent',
    'Update {vendor}, and check that any gateway supports it. `agy-dispatch show` prints the message. If it recurs, start a new conversation or try another model.',
  ),
  interrupted: cause(
    'vendor-error',
    'the run was interrupted or cancelled',
    'Run the call again, unless somebody stopped it on purpose.',
  ),
};
