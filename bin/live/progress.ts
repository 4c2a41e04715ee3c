import { safeLine } from '../../base/secrets/scrub.ts';
import { steadyNow } from '../../base/time.ts';
import type { Context } from '../../workflows/context.ts';
import type { Step } from '../../wrapper/stream/facts.ts';
import { beforeEachWrite, widthOf } from '../cli/output.ts';
import { dim, duration, type Mark, mark } from '../cli/screen.ts';

/** One thing that is going on. */
interface Row {
  text: string;
  since: number;
  /** What the model did last. */
  step?: string;
  ending?: { mark: Mark; at: number };
}

type Update = ReturnType<typeof import('log-update').createLogUpdate>;

const REDRAW_MS = 200;
/** The key of the row that belongs to no reviewer. */
const MAIN = '';
const VERBS: Partial<Record<Step['kind'], string>> = {
  read: 'reading',
  write: 'writing',
  command: 'running',
  web: 'looking up',
};

/**
 * Gives what a command's context needs in order to show, at the foot of stderr, what is happening and for how long.
 * The rows make way for whatever else is written, and they end when a result is printed or the process exits.
 */
export function showProgress(): Pick<Context, 'call' | 'onProgress'> {
  const rows = new Map<string, Row>();
  let update: Update | undefined;
  let isDrawing = false;
  beforeEachWrite((stream) => {
    if (stream !== process.stderr) rows.clear();
    update?.clear();
  });

  async function keepDrawing(): Promise<void> {
    isDrawing = true;
    // The cursor stays visible, so that even a kill leaves the terminal as it was.
    update = (await import('log-update')).createLogUpdate(process.stderr, { showCursor: true });
    process.once('exit', update.clear);
    setInterval(() => {
      if (rows.size > 0) update?.(linesOf([...rows.values()]).join('\n'));
      else update?.clear();
    }, REDRAW_MS).unref();
  }

  function show(key: string, row: Row): void {
    // The reviewers work side by side. Everything else happens alone.
    if (key === MAIN) rows.clear();
    rows.delete(MAIN);
    rows.set(key, row);
    if (!isDrawing) void keepDrawing();
  }

  return {
    onProgress(text, { reviewer = MAIN, ending } = {}) {
      const at = steadyNow();
      const since = rows.get(reviewer)?.since ?? at;
      show(reviewer, ending ? { text, since, ending: { mark: ending, at } } : { text, since: at });
    },
    async call(request, context) {
      const { dispatch } = await import('../../wrapper/dispatch.ts');
      const { vendorNamed } = await import('../../wrapper/vendors/index.ts');
      const isUnannounced = rows.size === 0;
      if (isUnannounced)
        show(MAIN, { text: `${vendorNamed(request.vendor).name} is working`, since: steadyNow() });
      const row = rows.get(MAIN);
      if (!row) return dispatch(request, context);
      // A verifier may have taken the row's place in the middle of the call.
      const note = (step: string) => show(MAIN, Object.assign(row, { step }));
      return dispatch(request, {
        ...context,
        onWait: (seconds) => note(`waiting ${duration(seconds)}, then trying again`),
        onFact(fact) {
          context.onFact?.(fact);
          if (fact.type === 'retry') note('the vendor hit an error, and may try again');
          if (fact.type !== 'step' || fact.step.state !== 'active') return;
          const { kind, tool, target } = fact.step;
          note(target ? `${VERBS[kind] ?? tool} ${target}` : tool);
        },
      }).finally(() => isUnannounced && rows.delete(MAIN));
    },
  };
}

function linesOf(rows: Row[]): string[] {
  const width = widthOf(process.stderr);
  const texts = rows.map(({ text }) => safeLine(text, width - 16));
  const column = Math.max(...texts.map(({ length }) => length));
  return rows.flatMap(({ since, step, ending }, index) => {
    const time = duration(Math.floor(((ending?.at ?? steadyNow()) - since) / 1000));
    const line = `${ending ? mark(ending.mark, process.stderr) : '·'} ${texts[index]?.padEnd(column)}  ${time}`;
    return step ? [line, `  ${dim(safeLine(step, width - 3), process.stderr)}`] : line;
  });
}
