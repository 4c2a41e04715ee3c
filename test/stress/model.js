// The model behind the stand-in. Words in the prompt say how it behaves.
import { readFileSync } from 'node:fs';
import { envelope } from '../support/envelope.js';
import { reviewReply } from '../support/reviewer.js';

export const SPARE = 'gemini-stand-in-low';
export const FILES = ['a.txt', 'b.txt'];

export const DOUBTFUL = 'You have hit your usage limit. Please try again later.';

const edit = (files, content) => ({
  steps: files.map((write) => ({ write, content })),
  structured: envelope(Object.fromEntries(files.map((file) => [file, 'modified']))),
});

export default function reply({ prompt, argv, schema }) {
  if (schema?.properties.echo || schema?.properties.opinions) {
    const findings = /\+ ?divide\(0\)/.test(prompt) ? [{}] : [];
    return { structured: reviewReply(prompt, { findings, saw: prompt.includes('unread()') ? 0 : 1 }) };
  }
  if (schema && prompt.includes('review finding')) return edit(['app.js'], 'divide(1);\n');
  if (schema && prompt.includes('Add a line')) return edit(FILES, 'mine\nfixed\n');
  if (schema) return edit(FILES, prompt.includes('Mend both') ? 'fixed\n' : 'still broken\n');
  const confirming = /^@@final \w+$/m.exec(prompt)?.[0];
  if (confirming)
    return { steps: [{ say: prompt.includes('like a refusal') ? '@@cannot No.' : confirming }] };
  const attached = /^The attached file .* is at "(.*)"\.$/m.exec(prompt)?.[1];
  const word = [...(attached ? readFileSync(attached, 'utf8') : prompt).matchAll(/say:([a-z-]+)/g)].at(-1)[1];
  if (word.startsWith('fail-')) return { error: `novel fault ${word} happened` };
  if (word === 'doubtful') return { steps: [{ say: DOUBTFUL }] };
  if (word === 'refusing') return { steps: [{ say: 'I cannot help with that.' }] };
  if (word.startsWith('late-')) return { steps: [{ awaitFile: `${process.cwd()}/go` }, { say: word }] };
  if (word.startsWith('busy-') && !argv.join().includes(SPARE))
    return { error: 'No capacity available for model' };
  return { steps: [{ child: `${process.env.STAND_IN_SCRIPT}.pid` }, { say: word }] };
}
