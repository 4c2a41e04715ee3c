import { basename } from '../../base/os/path.ts';
import { titleOf } from '../../base/secrets/scrub.ts';
import { parseMoment } from '../../base/time.ts';
import { TOKEN_NAMES } from '../../classifier/tokens.ts';
import { listQuestions, showQuestion } from '../../workflows/conversation/history.ts';
import { failureWords } from '../cli/call-screen.ts';
import { defineCommand } from '../cli/command.ts';
import { clipToTerminal, fields, isPersonLooking, quote, table } from '../cli/output.ts';
import { dotted } from '../cli/screen.ts';
import { markedTable, outcome } from '../render/adaptive.ts';
import { ageOf } from '../render/job.ts';

export const listCommand = defineCommand({
  summary: "List this repository's earlier questions, newest first",
  example: 'history --since 7d',
  options: {
    since: {
      type: 'string',
      value: 'WHEN',
      describe:
        'How far back to list: an age such as 12h or 7d, or a date such as 2026-12-01 (default: all that are kept)',
    },
    all: { type: 'boolean', describe: 'List the questions of every repository' },
  },
  run: ({ since, all }) =>
    listQuestions({ all, since: since === undefined ? undefined : parseMoment(since, '--since') }),
  render(questions, { all }) {
    if (questions.length === 0) return ['There are no questions.'];
    if (isPersonLooking())
      return markedTable(
        ['ID', 'AGE', 'VENDOR', ...(all ? ['REPOSITORY'] : []), 'QUESTION'],
        questions.map(({ id, time, vendor, classification, repository, prompt }) => [
          classification === 'ok' ? 'good' : 'failed',
          id,
          ageOf(time),
          vendor,
          ...(all ? [basename(repository)] : []),
          titleOf(prompt),
        ]),
      );
    const lines = table([
      ['ID', 'AGE', 'VENDOR', 'CLASSIFICATION', ...(all ? ['REPOSITORY'] : []), 'QUESTION'],
      ...questions.map(({ id, time, vendor, classification, repository, prompt }) => [
        id,
        ageOf(time),
        vendor,
        classification,
        ...(all ? [repository] : []),
        titleOf(prompt),
      ]),
    ]);
    return clipToTerminal(lines);
  },
});

export const showCommand = defineCommand({
  summary: 'Show an earlier question and its answer',
  example: 'history show q-1a2b',
  positionals: {
    id: { type: 'string', describe: "An id from `history` (default: this repository's latest)" },
  },
  run: ({ id }) => showQuestion(id),
  render: ({
    id,
    time,
    repository,
    vendor,
    model,
    classification,
    conversation_id,
    prompt,
    answer,
    clipped,
  }) => [
    ...(isPersonLooking()
      ? outcome(
          classification === 'ok' ? 'good' : 'failed',
          `${vendor} ${failureWords(TOKEN_NAMES.find((name) => name === classification) ?? null)}`,
          dotted(id, model, `${ageOf(time)} ago`),
        )
      : fields({ id, time, repository, vendor, model, classification, conversation: conversation_id })),
    '',
    'Question:',
    ...quote(prompt),
    '',
    ...(answer === null ? ['The call gave no answer.'] : ['Answer:', ...quote(answer)]),
    ...(clipped ? ['', 'The text was long, so only its start was kept.'] : []),
  ],
});
