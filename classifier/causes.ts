import type { Token } from './tokens.ts';

interface Wording {
  token: Token;
  reason: string;
  advice: string;
}

const cause = (token: Token, reason: string, advice: string): Wording => ({ token, reason, advice });

/**
 * Causes that a pattern can name. When one text matches several, the first here wins: a bad certificate is
 * not a passing network fault, and a sign-in that failed for want of a network is not a sign-in problem.
 * `{vendor}` stands for the vendor's command.
 */
const STATED_CAUSES = {
  denied: cause(
    'config-conflict',
    '{vendor} was denied a permission that the task needed',
    'Keep the task to files inside --cwd and to what the sandbox allows, or ask the user for a wider --sandbox.',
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
  model: cause(
    'config-conflict',
    '{vendor} refused the model or the effort',
    'Pick a model that {vendor} offers (`agy-dispatch models` lists those of agy), and leave --effort out when the id already names one.',
  ),
  agent: cause(
    'config-conflict',
    '{vendor} could not load the agent or one of its tools',
    'Run `agy-dispatch --setup-agents`. If that does not help, {vendor} has changed its tools: update agy-dispatch.',
  ),
  'schema-refused': cause(
    'config-conflict',
    '{vendor} refused the schema',
    'Simplify the schema: an object at the root, a type on every node, no null in an enum.',
  ),
  invocation: cause(
    'config-conflict',
    '{vendor} refused its command line or its input',
    'Update {vendor} and agy-dispatch, so that both speak of the same flags.',
  ),
  outdated: cause(
    'config-conflict',
    'this version of {vendor} is too old',
    'Update {vendor}, then run the call again.',
  ),
  certificate: cause(
    'config-conflict',
    "{vendor} does not trust the server's certificate",
    "Add your proxy's certificate authority to the system's trust store, and check the clock.",
  ),
  'host-sandbox': cause(
    'config-conflict',
    'the sandbox or the machine around {vendor} keeps it from starting',
    "Run the call outside the host's sandbox, with a writable home folder and free disk space. For Codex, `agy-dispatch setup` writes the rule.",
  ),
  throttled: cause(
    'server-capacity',
    '{vendor} is being rate-limited',
    'Wait a minute, then run the call again, with fewer calls at once.',
  ),
  credits: cause(
    'cli-subscription-cap',
    'the account has no credits left',
    'Ask the user to add credits or raise the spending limit, or use another vendor.',
  ),
  quota: cause(
    'cli-subscription-cap',
    "the plan's quota is used up",
    'Wait for the reset, or ask the user whether to use another model or vendor.',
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
    "Signing in again will not help: the user must appeal through the vendor's support.",
  ),
  region: cause(
    'oauth-env',
    "the service is not offered in the account's region",
    "Signing in again will not help: ask the user to check the account's country, and any VPN or proxy.",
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
  eligibility: cause(
    'oauth-env',
    'the account is not eligible, or needs verifying',
    'Ask the user to start `{vendor}` in a terminal and follow its verification link, or to use an account that has access.',
  ),
  'api-key': cause(
    'oauth-env',
    'the API key is missing or not valid',
    'Ask the user to set a valid key, or to remove it and sign in by starting `{vendor}` in a terminal.',
  ),
  'sign-in': cause(
    'oauth-env',
    '{vendor} is not signed in',
    'Ask the user to start `{vendor}` in a terminal and sign in. Over SSH or in a container, a locked keyring looks the same.',
  ),
  settings: cause(
    'config-conflict',
    "{vendor}'s own set-up is at fault",
    "Ask the user to correct {vendor}'s settings; `agy-dispatch show` has its message.",
  ),
  'vendor-timeout': cause(
    'timeout',
    '{vendor} ran out of time before it finished',
    'Allow more with --timeout, narrow the task, or run it as a background job.',
  ),
  'model-slip': cause(
    'vendor-error',
    'the model produced a reply that {vendor} could not use',
    'Run the call again; if it recurs, try another model.',
  ),
  interrupted: cause(
    'vendor-error',
    'the run was interrupted or cancelled',
    'Run the call again, unless somebody stopped it on purpose.',
  ),
};

/** Causes that follow from the shape of a run, or from a decision of ours. */
const OBSERVED_CAUSES = {
  complete: cause('ok', 'the run was complete', 'Use the answer.'),
  'errored-reads': cause(
    'ok',
    'the run answered, although a read failed',
    'Use the answer. The read audit names the read that failed.',
  ),
  deadline: cause(
    'timeout',
    'the call reached its deadline',
    'Allow more with --timeout, narrow the task, or run it as a background job.',
  ),
  'several-results': cause(
    'vendor-error',
    '{vendor} reported more than one result for one prompt',
    'Run the call again; if it recurs, update {vendor} and agy-dispatch.',
  ),
  'failed-with-answer': cause(
    'vendor-error',
    '{vendor} gave an answer but reported a failure',
    'The text in partial_answer_file may be whole, but nothing proves it. Ask the user whether to use it or to run the call again.',
  ),
  'oversize-answer': cause(
    'truncated-answer',
    'the answer is over the size limit',
    'Ask for a shorter answer, or have it written to a file with --sandbox permissive.',
  ),
  'invalid-answer': cause(
    'schema-fail',
    'the answer does not match the schema',
    'Simplify the schema, or say in the prompt what each field should hold.',
  ),
  'forbidden-tool': cause(
    'vendor-error',
    'the run was stopped at a tool that its sandbox forbids',
    'Discard this run. If the task needs that tool, ask the user for a wider --sandbox; if not, suspect instructions planted in a file that it read.',
  ),
  'unknown-tool': cause(
    'vendor-error',
    'the run was stopped at a tool that agy-dispatch has never heard of',
    '{vendor} may have renamed a tool. Update agy-dispatch, and report the name if that does not help.',
  ),
  'forbidden-write': cause(
    'vendor-error',
    'the run was stopped at a write outside the workspace or into a protected folder',
    'The write may have happened: ask the user to check the path that `agy-dispatch show` names.',
  ),
  'stray-output': cause(
    'vendor-error',
    '{vendor} printed a line that is not an event, so its steps cannot be vouched for',
    'Check that nothing wraps {vendor} or prints to its stdout, then run the call again.',
  ),
  'other-conversation': cause(
    'config-conflict',
    '{vendor} started a new conversation instead of resuming',
    'The earlier turns are gone. Call again without --conversation, and restate the context.',
  ),
  'foreign-conversation': cause(
    'config-conflict',
    'that conversation was not started here with this sandbox, and it would keep its first tools',
    'Use the --sandbox and --web of its first call, or start a new conversation.',
  ),
  'codex-sandbox': cause(
    'config-conflict',
    "this call is inside Codex's sandbox, where a vendor has no network and cannot write its own files",
    'Run `agy-dispatch setup` in a terminal, then call the launcher by its full path with no pipe, heredoc or redirect. Or start Codex with `-c sandbox_workspace_write.network_access=true --add-dir ~/.gemini --add-dir ~/.local/state/agy-dispatch`.',
  ),
  'no-version': cause(
    'config-conflict',
    '`{vendor} --version` gave no version',
    'Run it in a terminal to see why, and reinstall {vendor} if it fails there too.',
  ),
  'agent-changed': cause(
    'config-conflict',
    'an agent file is not what agy-dispatch wrote',
    'Run `agy-dispatch --setup-agents` to restore it.',
  ),
  'untrusted-workspace': cause(
    'config-conflict',
    'the workspace holds a file that could make {vendor} run code or replace its agent',
    'Ask the user to read that file, and then to remove it or to call with --trust-workspace.',
  ),
  'oversize-prompt': cause(
    'token-limit',
    'the prompt is longer than {vendor} takes whole',
    'Put the bulk in a file inside --cwd and name it in the prompt, or split the task.',
  ),
  'remembered-quota': cause(
    'cli-subscription-cap',
    'an earlier call hit the quota wall, which is remembered, so this call was not made',
    'Wait for the reset, use another model or vendor, or pass --force to try anyway.',
  ),
  account: cause(
    'oauth-env',
    '{vendor} refused the sign-in or the account',
    'Ask the user to start `{vendor}` in a terminal and check the sign-in; `agy-dispatch show` has its message.',
  ),
  'vendor-fault': cause(
    'vendor-error',
    '{vendor} failed in a way that a retry should not hide',
    'Tell the user; `agy-dispatch show` has its message.',
  ),
  'job-lost': cause(
    'vendor-error',
    "the job's supervisor died before it had a result",
    'Start the job again. If it could write, check what it changed first.',
  ),
  'job-cancelled': cause(
    'vendor-error',
    'the job was cancelled, or ended before this turn',
    'Start it again if it is still wanted.',
  ),
  'switched-off': cause(
    'config-conflict',
    'agy-dispatch is switched off',
    'Somebody ran `agy-dispatch off`. Only the user should undo that, with `agy-dispatch on`.',
  ),
  'other-writer': cause(
    'config-conflict',
    'another call is already writing in this worktree',
    'Wait for it to end, or use `agy-dispatch delegate`, which gives each writer a worktree of its own.',
  ),
  runaway: cause(
    'vendor-error',
    'the run was stopped for making more tool calls than --max-tool-calls allows',
    'Its edits so far are kept. Narrow the task, or raise the limit.',
  ),
  'no-answer': cause(
    'extraction-error',
    '{vendor} exited cleanly with no answer and no known cause',
    'Run `agy-dispatch repair RUN_LOG` to have it analysed, or `agy-dispatch show` to look yourself.',
  ),
  unrecognised: cause(
    'unknown',
    '{vendor} failed in a way that no rule knows',
    'Run `agy-dispatch repair RUN_LOG` to have it analysed, or `agy-dispatch show` to look yourself.',
  ),
};

export const CAUSES = { ...STATED_CAUSES, ...OBSERVED_CAUSES };
export type Cause = keyof typeof CAUSES;
export type StatedCause = keyof typeof STATED_CAUSES;
export const CAUSE_NAMES = Object.keys(CAUSES) as Cause[];
export const STATED_CAUSE_NAMES = Object.keys(STATED_CAUSES) as StatedCause[];
