import { stripVTControlCharacters } from 'node:util';
import type { Config } from '../../../base/config/schema.ts';
import type { Captured } from '../../../base/os/capture.ts';
import { succeeded } from '../../../base/os/supervise.ts';
import { warn } from '../../../base/warnings.ts';
import { parseModels } from '../../../wrapper/models.ts';
import { refusalOf } from '../../../wrapper/sign-in.ts';
import { AGENT_KINDS, agentName, agentState } from '../../../wrapper/vendors/agy/agents.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { findSignIn } from '../../../wrapper/vendors/agy/settings.ts';
import { type ProbeOptions, parseVersion, probe } from '../../../wrapper/vendors/binary.ts';
import { act, type DriftChange, info, tidy } from './result.ts';
import type { Snapshot } from './snapshot.ts';

const PROBE_MS = 45_000;
const UPDATE_MS = 300_000;
const MAX_ITEMS = 500;

type Part = 'version' | 'flags' | 'models' | 'plugins' | 'changelog';

/** Probes agy. A part whose probe failed is left out, so that the snapshot keeps its old value. */
export async function observe(
  options: ProbeOptions,
  config: Config,
): Promise<{ seen: Snapshot; failures: DriftChange[] }> {
  const seen: Snapshot = {
    agents: Object.fromEntries(AGENT_KINDS.map((kind) => [agentName(kind), agentState(kind)])),
  };
  const failures: DriftChange[] = [];
  async function look<P extends Part>(
    part: P,
    args: string[],
    parse: (output: Captured) => Snapshot[P],
    env?: NodeJS.ProcessEnv,
  ) {
    if (options.signal?.aborted) return;
    const output = await probe(agy, args, { ...options, env, timeoutMs: options.timeoutMs ?? PROBE_MS });
    const plain = { ...output, stdout: stripVTControlCharacters(output.stdout) };
    const value = succeeded(output) ? parse(plain) : undefined;
    if (value === undefined) failures.push(failure(part, args, output));
    else seen[part] = value;
  }
  await look('version', ['--version'], parseVersion);
  await look('flags', ['--help'], parseFlags);
  // Each route has its own models, so they are never listed by another route than the user's.
  const { args, env, halt } = findSignIn(config, seen.version);
  if (halt) warn('models-not-checked', `The models were not checked: ${refusalOf(agy, halt).message}.`);
  else await look('models', [...args, 'models'], parseModelIds, env);
  await look('changelog', ['changelog'], parseChangelog);
  const allFailed = failures.length === (halt ? 3 : 4);
  // The list of plugins has no known shape, so it is believed only from an agy that made sense elsewhere.
  await look('plugins', ['plugins', 'list'], (output) => (allFailed ? undefined : parsePlugins(output)));
  if (allFailed) failures.unshift(act('probes', 'Every probe failed', 'Run `agy-dispatch doctor`.'));
  return { seen, failures };
}

export async function updateAgy({ signal }: ProbeOptions): Promise<DriftChange[]> {
  // Our own variables switch updates off.
  const env = Object.fromEntries(Object.keys(agy.env).map((name) => [name, undefined]));
  const output = await probe(agy, ['update'], { signal, env, timeoutMs: UPDATE_MS });
  return succeeded(output) ? [] : [failure('update', ['update'], output)];
}

function failure(subject: DriftChange['subject'], args: string[], output: Captured): DriftChange {
  const ending = output.exitCode === 0 ? 'printed nothing that we can read' : `exited ${output.exitCode}`;
  const message = `\`agy ${args.join(' ')}\` ${output.endedBy ? 'did not end in time' : ending}`;
  return info(subject, message, `${output.stderr}\n${output.stdout}`.trim());
}

const parseModelIds = ({ stdout }: Captured) => some(parseModels(stdout).map(({ id }) => id));

function parseFlags({ stdout, stderr }: Captured): string[] | undefined {
  const help = stripVTControlCharacters(`${stdout}\n${stderr}`);
  const rows = help.matchAll(/^[ \t]{1,8}(?:-\w, )?(--?[a-z][\w-]*)/gim);
  return some([...rows].map(([, flag = '']) => flag));
}

/** The first line that names a release, and the one after it. */
function parseChangelog({ stdout }: Captured): string | undefined {
  const lines = linesOf(stdout);
  const head = lines.findIndex((line) => /\d\.\d{1,6}\.\d/.test(line));
  return head < 0 ? undefined : tidy(lines.slice(head, head + 2).join(' '));
}

function parsePlugins({ stdout }: Captured): string[] | undefined {
  if (/[^\P{Cc}\t\r\n]|\ufffd/u.test(stdout)) return undefined;
  return some(linesOf(stdout).filter((line) => !/^no\b.*\bplugins\b/i.test(line))) ?? [];
}

const linesOf = (text: string) => text.split('\n').filter((line) => line.trim());

function some(items: string[]): string[] | undefined {
  return items.length > 0 ? [...new Set(items.slice(0, MAX_ITEMS).map(tidy))].sort() : undefined;
}
