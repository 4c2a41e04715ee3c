import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const FINDING = {
  file: 'app.js',
  line: 1,
  severity: 'must-fix',
  summary: 'It divides by zero.',
  trigger: 'An empty list.',
  context_known: true,
};

/**
 * What a leg replies to a review's prompt. It is honest, unless it `saw` only that share of the packet's lines,
 * or answers with another `binding`. Asked for a second opinion, it confirms, unless `opinion` replaces keys of its answer.
 */
export function reviewReply(prompt, { findings = [], verdict, saw = 1, fixed, binding, opinion } = {}) {
  if (/^Give a second opinion\./m.test(prompt)) return secondOpinions(prompt, opinion);
  const field = (name) => prompt.split(`\n${name}: `).at(-1).split('\n')[0];
  const lines = prompt.split('\n').flatMap((line) => (/^A\d+\| /.test(line) ? [line.split(/\| (.*)/s)] : []));
  const seen = new Map(lines.slice(0, Math.floor(lines.length * saw)));
  return {
    verdict: {
      review_id: field('review_id'),
      family: field('family'),
      content_digest: field('content_digest'),
      verdict: verdict ?? (findings.length > 0 ? 'MERGE WITH FIXES' : 'SAFE TO MERGE'),
      criteria_checked: ['correctness'],
      ...answerById(
        prompt,
        findings.map((finding) => ({ ...FINDING, ...finding })),
        fixed,
      ),
      ...binding,
    },
    echo: field('Echo these addresses')
      .split(', ')
      .map((address) => ({ address, text: seen.get(address) ?? 'a guess' })),
  };
}

/** Quotes the line with words that is nearest to each finding. With no code to quote, it cannot tell. */
function secondOpinions(prompt, opinion) {
  const opinions = prompt
    .split('\n## Finding ')
    .slice(1)
    .map((block) => {
      const [, id, file, line] = /^(\S+)\n> File: (.*)\n> Line: (.*)/.exec(block);
      const rows = [...block.matchAll(/^> (\d*)\|.(.*\w.*)$/gm)];
      const distance = ([, number]) => (number ? Math.abs(number - (Number(line) || 0)) : Number.MAX_VALUE);
      const quote = rows.sort((a, b) => distance(a) - distance(b))[0]?.[2] ?? '';
      const answer = quote ? 'confirmed' : 'uncertain';
      return { id, file, quote, reason: 'The trigger reaches this line.', answer, ...opinion };
    });
  return { opinions };
}

/** In a further round, an open finding that is among `findings` gets its id, and the others are `fixed`, unless that is given. */
function answerById(prompt, findings, fixed) {
  const listed = prompt.split('\n## Open findings')[1]?.split('\n## ')[0];
  if (!listed) return { findings };
  const open = [...listed.matchAll(/^> (f-\w+): \S+ at (.*?)(?::\d+)?: (.*) Trigger: /gm)];
  const wordsOf = (text) => text.toLowerCase().match(/\w{3,}/g) ?? [];
  const isWorded = (summary, old) =>
    summary === old || (old.endsWith('…') && summary.startsWith(old.slice(0, -1)));
  const isReworded = (summary, old) =>
    wordsOf(summary).filter((word) => wordsOf(old).includes(word)).length > wordsOf(old).length / 2;
  const answers = findings.map((finding) => ({ id: null, ...finding }));
  const isFree = (id) => !answers.some((answer) => answer.id === id);
  for (const isSame of [isWorded, isReworded])
    for (const answer of answers)
      answer.id ??=
        open.find(
          ([, id, file, old]) => file === answer.file && isSame(answer.summary, old) && isFree(id),
        )?.[1] ?? null;
  return { findings: answers, fixed: fixed ?? [...new Set(open.map(([, id]) => id))].filter(isFree) };
}

let count = 0;

/** A turn for the stand-in or a fake host that replies so, after any `steps`. */
export function reviewerTurn(world, { steps, ...options } = {}) {
  // Beside the stand-in's script, even a confined agy can load both files.
  const folder = dirname(world.env.STAND_IN_SCRIPT);
  const module = join(folder, `reviewer-${count++}.mjs`);
  if (!existsSync(join(folder, 'reviewer.mjs')))
    copyFileSync(import.meta.filename, join(folder, 'reviewer.mjs'));
  const turn = `({ structured: reviewReply(prompt, ${JSON.stringify(options)}), steps: ${JSON.stringify(steps)} })`;
  writeFileSync(
    module,
    `import { reviewReply } from './reviewer.mjs';\nexport default ({ prompt }) => ${turn};\n`,
  );
  return { module };
}
