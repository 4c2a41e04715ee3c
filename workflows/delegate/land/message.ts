import { maskSecrets } from '../../../base/secrets/find.ts';
import { titleOf } from '../../../base/secrets/scrub.ts';
import { printable } from '../../../base/text.ts';
import type { Task } from '../task/task.ts';

type Described = Pick<Task, 'request' | 'commit_message' | 'summaries'>;

/** The message of a commit that holds a task's whole change. What the caller has said since the request is never in it. */
export function messageOfTask(
  { request, commit_message = '', summaries = [] }: Described,
  given?: string,
): string {
  const unfenced = commit_message.trim().replace(/^(`{3,}).*\r?\n([\s\S]*?)\s*\1$/, '$2');
  const subject = titleOf(request.prompt) || 'Apply a delegated change';
  const fallback = [subject, ...new Set(summaries)].join('\n\n');
  return `${tidy(given ?? '') || tidy(unfenced) || tidy(fallback)}\n`;
}

/** The text is masked twice, since dropping a control character can join the halves of a secret. */
function tidy(text: string): string {
  const lines = maskSecrets(text).split(/\r\n?|\n/);
  const shown = lines.map((line) => line.split('\t').map(printable).join('\t').trimEnd());
  return maskSecrets(shown.join('\n')).trim();
}
