import { DOUBTS } from './doubt.ts';
import { cause, STATED_CAUSES } from './stated-causes.ts';

/** Causes that follow from the shape of a run, from a decision of ours, or from a learned rule. */
const OBSERVED_CAUSES = {
  complete: cause('ok', 'the run was complete', 'Use the answer.'),
  'errored-reads': cause(
    'ok',
    'the run answered, although a read failed',
    'Use the answer. The read audit names the read that failed.',
  ),
  'shut-out': cause(
    'config-conflict',
    'a hook or a deny rule refused every read, so {vendor} answered without seeing any file',
    "Do not rely on its reply, which is in partial_answer_file. `agy-dispatch show` names the reads. Check {vendor}'s hooks and deny rules (an agent must leave this to its user).",
  ),
  deadline: cause(
    'timeout',
    'the call reached its deadline',
    'Narrow the task, or try again. Allow more time with --timeout.',
  ),
  idle: cause(
    'timeout',
    '{vendor} printed nothing for as long as the idle timeout allows',
    'Resume the conversation if there is one, or try again. A model is silent while it thinks, so a hard task may need a longer --idle-timeout.',
  ),
  'several-results': cause(
    'vendor-error',
    '{vendor} reported more than one result for one prompt',
    'Run the call again; if it recurs, update {vendor} and agy-dispatch.',
  ),
  'failed-with-answer': cause(
    'vendor-error',
    '{vendor} gave an answer but reported a failure',
    'The text in partial_answer_file may be the complete answer, but nothing proves that. Decide whether to use it or to run the call again (an agent must leave this to its user).',
  ),
  notice: cause(
    'vendor-error',
    '{vendor} failed without naming a known cause',
    "The backend's notice is in partial_answer_file. An agent must report this to its user.",
  ),
  'oversize-answer': cause(
    'truncated-answer',
    'the answer is over the size limit',
    'Ask for a shorter answer. With --sandbox permissive, you can ask the agent to write it to a file.',
  ),
  'invalid-answer': cause(
    'schema-fail',
    'the answer does not match the schema',
    'Run it again, or try another model. Simplify the --schema, or say in the prompt what each field should hold.',
  ),
  'forbidden-tool': cause(
    'vendor-error',
    'the run was stopped because it called a tool that its sandbox forbids',
    'Discard this run. If the task needs no such tool, suspect instructions planted in a file that it read. If the task does need the tool, choose a wider --sandbox (an agent must ask its user first).',
  ),
  'unknown-tool': cause(
    'vendor-error',
    'the run was stopped because it called a tool that agy-dispatch does not know',
    '{vendor} may have renamed a tool. Update agy-dispatch, and report the name if that does not help.',
  ),
  'forbidden-write': cause(
    'vendor-error',
    'the run was stopped because it tried to write outside the workspace or into a protected folder',
    'The write may have happened, so check the path that `agy-dispatch show` names (an agent must leave this to its user). If the task must change the settings, hooks or MCP servers of a host or an editor, --trust-workspace allows that (an agent must ask its user first).',
  ),
  'forbidden-read': cause(
    'vendor-error',
    'the run was stopped because {vendor} let the model read a file that was hidden from it',
    'Its reply was discarded. That file may have reached the provider, so check the path that `agy-dispatch show` names, and replace any key in it (an agent must leave this to its user). Update {vendor}, or use another vendor.',
  ),
  'cannot-hide': cause(
    'config-conflict',
    '{vendor} cannot be kept from a path that it must not touch',
    'Nothing was sent. Rename or move that path, or use another vendor. `agy-dispatch doctor` says whether this machine has a sandbox that can hide it.',
  ),
  'stray-output': cause(
    'vendor-error',
    '{vendor} printed a line that is not a JSON event, so agy-dispatch cannot check every step that it took',
    'Check that nothing wraps {vendor} or prints to its stdout, then run the call again.',
  ),
  'other-conversation': cause(
    'config-conflict',
    '{vendor} started a new conversation instead of resuming',
    'The earlier turns are gone. Start a new conversation, and restate the context.',
  ),
  'other-provider': cause(
    'config-conflict',
    '{vendor} began that conversation with another model provider',
    'Nothing was sent. Start a new conversation, and restate the context.',
  ),
  'not-steered': cause(
    'config-conflict',
    '{vendor} could not go on with the new message',
    'Any edits were kept. Start a new conversation, and restate the context.',
  ),
  'foreign-conversation': cause(
    'config-conflict',
    'that conversation was not started by agy-dispatch with this vendor and sandbox, and resuming it would bring back the tools that it started with',
    'Start a new conversation, or give this call the vendor, the sandbox and the web access that the first one had.',
  ),
  'codex-sandbox': cause(
    'config-conflict',
    "this call is inside Codex's sandbox, where a vendor has no network and cannot write its own files",
    'Run it with escalated permissions, which a person must approve. A question or a review needs none after `agy-dispatch setup` in a terminal, if you call the launcher by its full path with no pipe, heredoc or redirect. Or start Codex with `-c sandbox_workspace_write.network_access=true --add-dir ~/.gemini --add-dir ~/.local/state/agy-dispatch`.',
  ),
  'sandbox-failed': cause(
    'config-conflict',
    "{vendor}'s own sandbox did not start, so none of its commands ran",
    'Do not use its reply. Check that {vendor} can run a command in a terminal (an agent must leave this to its user), or use another vendor. On Linux, a container or AppArmor often forbids the user namespaces that the sandbox needs.',
  ),
  'account-terms': cause(
    'config-conflict',
    '{vendor} would use an account sign-in that its owner has not chosen, and Google does not support this use under a consumer plan',
    "Only the account's owner can choose how {vendor} signs in, so an agent must stop and ask its user. To see the choices, the owner runs `agy-dispatch setup` in a terminal.",
  ),
  'missing-key': cause(
    'oauth-env',
    '{vendor} is set to sign in with an API key, but GEMINI_API_KEY is not set',
    'Nothing was sent, and no account was used instead. Set GEMINI_API_KEY in the environment that starts agy-dispatch (an agent must leave this to its user).',
  ),
  'missing-gateway': cause(
    'oauth-env',
    '{vendor} is set to use a gateway, but AGY_LLM_GATEWAY_URL is not set',
    'Nothing was sent, and no account was used instead. Set AGY_LLM_GATEWAY_URL in the environment that starts agy-dispatch (an agent must leave this to its user).',
  ),
  'key-not-selectable': cause(
    'config-conflict',
    'this {vendor} is too old to be told to use an API key, so it might use an account',
    'Update {vendor}, or save "modelProvider": "gemini" in its settings.json, as UTF-8 without a BOM (an agent must leave this to its user).',
  ),
  'route-not-kept': cause(
    'config-conflict',
    'your own settings for {vendor} cannot be carried into an isolated run',
    'Nothing was sent. Correct that setting (an agent must leave this to its user), or use another vendor.',
  ),
  'no-version': cause(
    'config-conflict',
    '`{vendor} --version` gave no version',
    'Run that command in a terminal to see why, and reinstall {vendor} if it fails there too.',
  ),
  'agent-changed': cause(
    'config-conflict',
    'an agent file is not what agy-dispatch wrote',
    'Run `agy-dispatch --setup-agents` to restore it.',
  ),
  'untrusted-workspace': cause(
    'config-conflict',
    'the workspace holds a file that could make {vendor} run code or replace its agent',
    'Read that file, and move it away (an agent must leave this to its user). If you trust it, --trust-workspace runs with it in place (an agent must ask its user first).',
  ),
  'oversize-prompt': cause(
    'token-limit',
    'the prompt is too long for {vendor} to take without cutting it',
    'Put the bulk in a file inside the workspace and name it in the prompt, or split the task.',
  ),
  'remembered-quota': cause(
    'cli-subscription-cap',
    'a recent call found the quota used up, so this call was not made',
    'Wait for the reset, or use another model or vendor (an agent must ask its user first). Pass --force to try anyway.',
  ),
  account: cause(
    'oauth-env',
    '{vendor} refused the sign-in or the account',
    "Start `{vendor}` in a terminal and check the sign-in (an agent must leave this to its user). `agy-dispatch show` prints {vendor}'s own message.",
  ),
  'vendor-fault': cause(
    'vendor-error',
    '{vendor} failed with an error that is not retried automatically',
    "`agy-dispatch show` prints {vendor}'s own message. An agent must report this to its user.",
  ),
  'job-lost': cause(
    'vendor-error',
    'the process that ran the job died before it had a result',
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
    'Somebody ran `agy-dispatch off`. `agy-dispatch on` undoes that (an agent must leave this to its user).',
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
  'still-searching': cause(
    'vendor-error',
    'the agent asked for another search or check instead of answering, and no more could be run',
    'There is no answer, and any edits so far are kept. Name the files that matter in the prompt, or narrow the task. If time ran short, allow more with --timeout.',
  ),
  'no-answer': cause(
    'extraction-error',
    '{vendor} exited cleanly with no answer and no known cause',
    'Run `agy-dispatch repair RUN_LOG` to have it analysed. To look yourself, give that path to `agy-dispatch show`.',
  ),
  unrecognised: cause(
    'unknown',
    '{vendor} failed in a way that agy-dispatch does not recognise',
    'Run `agy-dispatch repair RUN_LOG` to have it analysed. To look yourself, give that path to `agy-dispatch show`.',
  ),
};

/** Why a call ended. Run-logs store these names, so none is ever renamed or removed. */
export const CAUSES = { ...STATED_CAUSES, ...OBSERVED_CAUSES, ...DOUBTS };
export type Cause = keyof typeof CAUSES;
export type StatedCause = keyof typeof STATED_CAUSES;
export const CAUSE_NAMES = Object.keys(CAUSES) as Cause[];
export const STATED_CAUSE_NAMES = Object.keys(STATED_CAUSES) as StatedCause[];
