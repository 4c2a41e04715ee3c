import { resolve } from '../../base/os/path.ts';
import { clip, unicodeEscape } from '../../base/text.ts';
import type { AuditEntry, Digest } from '../state/read-audit-schema.ts';
import type { Fact, Step } from '../stream/facts.ts';
import type { Run } from '../stream/fold.ts';

const AUDIT_LISTS = ['files_read', 'writes', 'commands', 'web', 'denied', 'read_attempts'] as const;
type ListName = (typeof AUDIT_LISTS)[number];

type Search = NonNullable<Digest['searches']>[number];

const MAX_ENTRIES = 2000;
const MAX_PATH_CHARS = 4096;
const LIST_OF_KIND: Partial<Record<Step['kind'], ListName>> = {
  read: 'files_read',
  write: 'writes',
  command: 'commands',
  web: 'web',
};

const perList = <T>(make: (name: ListName) => T) =>
  Object.fromEntries(AUDIT_LISTS.map((name) => [name, make(name)])) as Record<ListName, T>;
const zeroCounts = () => ({ tool_steps: 0, error_steps: 0, ...perList(() => 0) });

/** What a call read, wrote, ran and was denied, over all of its attempts. It reports and never judges. */
export class ReadAudit {
  readonly #cwd: string;
  readonly #lists = perList(() => new Map<string, AuditEntry>());
  readonly #omitted = perList(() => 0);
  readonly #targets = new Set<string>();
  readonly #attempts: Digest['attempts'] = [];
  readonly #searches: Search[] = [];
  /** Writes that began and have not ended, by their target. */
  readonly #openWrites = new Map<Step['target'], Step>();
  #counts = zeroCounts();
  #events = 0;
  #subagents = 0;
  #last: Run['result'];

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  observe(fact: Fact): void {
    if (fact.type === 'retry') this.#counts.error_steps++;
    if (fact.type !== 'step') return;
    const { step } = fact;
    if (step.state === 'active') {
      if (step.kind === 'write' && this.#openWrites.size < MAX_ENTRIES)
        this.#openWrites.set(step.target, step);
      return;
    }
    if (step.kind === 'write') this.#openWrites.delete(step.target);
    const list = LIST_OF_KIND[step.kind];
    this.#counts.tool_steps++;
    this.#subagents += step.subagents ?? 0;
    if (step.state === 'done') {
      if (list) this.#add(list, step);
      return;
    }
    this.#counts.error_steps++;
    if (step.denied) this.#add('denied', step);
    this.#add('read_attempts', step, {
      outcome: step.denied ? 'denied' : 'error',
      class: list ? step.kind : 'other',
    });
  }

  addSearch(search: Search): void {
    this.#searches.push(search);
  }

  endAttempt({ result, eventCount, evidence }: Run): void {
    // We stop a run as soon as it begins a forbidden write, so that step may never report its end.
    for (const step of this.#openWrites.values())
      this.#add('read_attempts', step, { outcome: 'error', class: 'write' });
    this.#openWrites.clear();
    this.#attempts.push({ attempt: this.#attempts.length + 1, status: evidence.status, ...this.#counts });
    this.#counts = zeroCounts();
    this.#events += eventCount;
    this.#last = result;
  }

  digest(): Digest {
    const total = (key: 'tool_steps' | 'error_steps') =>
      this.#attempts.reduce((sum, row) => sum + row[key], 0);
    const lists = perList((name) => [...this.#lists[name].values()]);
    return {
      event_count: this.#events,
      tool_steps: total('tool_steps'),
      error_steps: total('error_steps'),
      files_read: lists.files_read,
      files_read_omitted: this.#omitted.files_read,
      writes: lists.writes,
      writes_omitted: this.#omitted.writes,
      commands: [...this.#lists.commands.keys()],
      commands_omitted: this.#omitted.commands,
      web: lists.web,
      web_omitted: this.#omitted.web,
      denied: lists.denied,
      denied_omitted: this.#omitted.denied,
      read_attempts: lists.read_attempts,
      read_attempts_omitted: this.#omitted.read_attempts,
      ...(this.#searches.length > 0 && { searches: this.#searches }),
      subagents_unaudited: this.#subagents,
      status: this.#attempts.at(-1)?.status ?? null,
      duration_seconds: this.#last?.durationSeconds ?? null,
      usage: this.#last?.usage ?? null,
      attempts: this.#attempts,
      attempts_omitted: 0,
    };
  }

  #add(name: ListName, step: Step, extra?: Pick<AuditEntry, 'outcome' | 'class'>): void {
    const list = this.#lists[name];
    const full = list.size >= MAX_ENTRIES;
    const target = clip(step.target ?? '', MAX_PATH_CHARS);
    this.#counts[name]++;
    // Once the list is full, a step with a new target is only counted, which saves building its key.
    const keyed = !full || this.#targets.has(target);
    const key = keyed ? keyOf(name, step, extra) : undefined;
    if (key !== undefined && list.has(key)) return;
    if (key === undefined || full) {
      this.#omitted[name]++;
      return;
    }
    this.#targets.add(target);
    const onFile = step.target && (step.kind === 'read' || step.kind === 'write');
    const path = onFile ? clip(resolve(this.#cwd, step.target ?? ''), MAX_PATH_CHARS) : null;
    list.set(key, { tool: clip(step.tool, 64), params: scalars(step), path, ...extra });
  }
}

/** Steps with the same key share one entry. For a command, the key is also the entry. */
function keyOf(name: ListName, step: Step, extra: object | undefined): string {
  return name === 'commands'
    ? clip(step.target ?? '', 1000)
    : JSON.stringify([step.tool, scalars(step), extra]);
}

/** The first few plain parameters. The one that names the target is kept whole. */
function scalars({ params, target }: Step): Record<string, string> {
  const entries = Object.entries(params)
    .slice(0, 6)
    .filter(([, value]) => typeof value !== 'object');
  return Object.fromEntries(
    entries.map(([name, value]) => [
      clip(name, 64),
      clip(String(value), value === target ? MAX_PATH_CHARS : 200),
    ]),
  );
}

/** What a report says of its audit. */
export function countsOf({ files_read, files_read_omitted, attempts }: Digest) {
  return {
    files_read: files_read.length + files_read_omitted,
    web_steps: attempts.reduce((sum, { web }) => sum + web, 0),
  };
}

/** The digest as ASCII JSON of at most `maxBytes`, its lists shortened to fit. */
export function compactDigest(digest: Digest, maxBytes: number, entries = 40): string {
  const shortened = AUDIT_LISTS.flatMap((name) => [
    [name, digest[name].slice(0, entries)],
    [`${name}_omitted`, digest[`${name}_omitted`] + Math.max(0, digest[name].length - entries)],
  ]);
  const searches = digest.searches?.slice(0, entries);
  const json = JSON.stringify({ ...digest, searches, ...Object.fromEntries(shortened) });
  const ascii = json.replace(/[^ -~]/g, unicodeEscape);
  return ascii.length <= maxBytes || entries === 0
    ? ascii
    : compactDigest(digest, maxBytes, Math.floor(entries * 0.7));
}
