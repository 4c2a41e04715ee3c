import { isRepository } from '../../base/boundary/view/listing.ts';
import type { View } from '../../base/boundary/view.ts';
import { relative } from '../../base/os/path.ts';
import { ancestors, isInside } from '../../base/os/paths.ts';
import { fitLines } from '../../base/quote.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import type { Service } from '../call/request.ts';
import { GIT_WORD, HOW_TO_ASK_GIT, MAX_ROUNDS } from '../search/request.ts';
import type { Call } from '../vendors/vendor.ts';
import { readStatus, STATUS_LEGEND, showStatus } from './status.ts';
import { viewOfCall } from './view.ts';

/** A call waits no longer than this for the list of changes, and then goes without it. */
const STATUS_MS = 3000;
const MAX_CHANGES_BYTES = 2000;

const PARTIAL =
  'The workspace is only a part of its repository. If the request needs the rest, say that it was out of your reach.\n';

/** Works out what the model may read. A user's read-only question is also told where it stands, and may ask Git. */
export async function situate(given: Call): Promise<Call & { view: View }> {
  const { cwd, question, sandbox, withoutSearch } = given;
  if (!question || sandbox !== 'read-only' || withoutSearch)
    return { ...given, view: await viewOfCall(given) };
  const root = ancestors(cwd).find(isRepository);
  const reading = root && readStatus(cwd, root, ['.'], STATUS_MS).catch(() => undefined);
  const view = await viewOfCall(given).finally(() => reading);
  const call = { ...given, view };
  const { folder } = question;
  const place =
    folder !== cwd && isInside(folder, cwd) && view.holds(folder)
      ? `The user's current folder is ${JSON.stringify(relative(cwd, folder))}, so "here" and the request's relative paths may start there.\n`
      : '';
  if (!root) return { ...call, situation: place };
  const changes = await reading;
  const git: Service = {
    words: [GIT_WORD],
    howTo: HOW_TO_ASK_GIT,
    turns: MAX_ROUNDS,
    answer: async (asking) => (await import('../search/git/answer.ts')).answerGit(call, root, asking),
  };
  const bound = root === cwd ? '' : PARTIAL;
  const state = changes ? describeChanges(await showStatus(changes, call, root)) : '';
  return {
    ...call,
    situation: maskSecrets(place + bound + state),
    services: [...(call.services ?? []), git],
  };
}

function describeChanges(lines: string[]): string {
  if (lines.length === 0) return 'No file that you may read has uncommitted changes.\n';
  const fitting = fitLines(lines, MAX_CHANGES_BYTES, '`@@git status` lists them all');
  return `These files are modified or new, ${STATUS_LEGEND}:\n${fitting.map((line) => `| ${line}\n`).join('')}`;
}
