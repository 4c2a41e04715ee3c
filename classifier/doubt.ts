import { cause } from './stated-causes.ts';

const KEPT = 'The model did not confirm that reply as its answer, so it is only in partial_answer_file.';
const unfinished = (reason: string) =>
  cause('truncated-answer', reason, `${KEPT} Any edits were kept. Run the call again, or narrow the task.`);

/** Why a reply that ended normally may be no answer. Each is the cause of the call, unless the model confirms the reply. */
export const DOUBTS = {
  refusal: cause(
    'vendor-error',
    'the model seems to have refused the request',
    `${KEPT} Say what the work is for, or ask another model (an agent must ask its user first).`,
  ),
  'no-tools': cause(
    'config-conflict',
    'the model says that it lacks a tool or access that the task needs',
    `${KEPT} Keep the task to what the sandbox allows, or check {vendor} with \`agy-dispatch doctor\`. If the task must edit or run commands, choose a wider --sandbox (an agent must ask its user first).`,
  ),
  promise: unfinished('the model announced work, and did not deliver it'),
  'broken-off': unfinished('the reply seems to break off'),
  'tool-call': unfinished('the model wrote a tool call as text, so it was never run'),
  link: unfinished("the reply only points to a file in {vendor}'s own folder"),
  'killed-tasks': unfinished('{vendor} killed background tasks that the model had not waited for'),
  'failed-reads': cause(
    'config-conflict',
    'every read failed, so the model answered without seeing any file',
    `${KEPT} Check the paths in the prompt, and the folder that the call ran in. The read audit names the reads.`,
  ),
  'no-web': cause(
    'config-conflict',
    'the call asked for the web, but the model made no search or fetch',
    `${KEPT} Ask again and demand sources, or use another vendor. If its memory is enough, leave --web out.`,
  ),
};

export type Doubt = keyof typeof DOUBTS;
export const DOUBT_NAMES = Object.keys(DOUBTS) as Doubt[];

type Evidence = { answer: { doubt?: Doubt; notice?: string } };

export const isDoubted = ({ answer }: Evidence): boolean =>
  answer.doubt !== undefined || answer.notice !== undefined;

export const withoutDoubt = <Whole extends Evidence>(evidence: Whole): Whole => ({
  ...evidence,
  answer: { ...evidence.answer, doubt: undefined, notice: undefined, unknown_words: undefined },
});
