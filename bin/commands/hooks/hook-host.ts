import { isStartedByUs } from '../../../base/os/processes/process-table.ts';
import { endLine } from '../../../base/text.ts';
import { onWarning } from '../../../base/warnings.ts';
import type { HostEvent } from '../../../workflows/hooks/host-hooks.ts';
import { readHostEvent, reasonsToGoOn } from '../../../workflows/hooks/host-hooks.ts';
import { sessionNews } from '../../../workflows/hooks/news.ts';
import { defineCommand } from '../../cli/command.ts';
import { log, print } from '../../cli/output.ts';

/** On this exit code, both hosts give the hook's stderr to the leader and make it go on. */
const GO_ON = 2;

const hostHook = (name: string, summary: string, answer: (event: HostEvent) => Promise<number>) =>
  defineCommand({
    summary,
    example: `hook ${name} < event.json`,
    json: false,
    run: async () => (isStartedByUs() ? 0 : answer(await readHostEvent())),
    // No fault of ours may get in the leader's way.
    describeError: () => ({ exit_code: 0 }),
  });

export const sessionStartCommand = hostHook(
  'session-start',
  'Run by Claude Code or Codex to list unread results and active jobs',
  async ({ repository }) => {
    const news = sessionNews(repository);
    if (news.length > 0) await print(news.join('\n'));
    return 0;
  },
);

export const stopCommand = hostHook(
  'stop',
  'Run by Claude Code or Codex to report ended jobs and blocking findings',
  async (event) => {
    // Warnings are for a person, so they are held back until it is clear that the leader will not read stderr.
    const warnings: string[] = [];
    onWarning(({ message }) => warnings.push(message));
    const reasons = await reasonsToGoOn(event);
    if (reasons.length === 0) {
      for (const message of warnings) log(`warning: ${message}`);
      return 0;
    }
    process.stderr.write(endLine(reasons.join('\n')));
    return GO_ON;
  },
);
