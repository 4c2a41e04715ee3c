import { stripVTControlCharacters } from 'node:util';
import type { Config } from '../../../base/config/schema.ts';
import type { Captured } from '../../../base/os/processes/capture.ts';
import { succeeded } from '../../../base/os/processes/supervise.ts';
import { warn } from '../../../base/warnings.ts';
import { parseModels } from '../../../wrapper/models.ts';
import { refusalOf } from '../../../wrapper/sign-in.ts';
import { AGENT_KINDS, agentName, agentState } from '../../../wrapper/vendors/agy/agents.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { PROBES, parseChangelog, parseHelp, parsePlugins } from '../../../wrapper/vendors/agy/probes.ts';
import { findSignIn } from '../../../wrapper/vendors/agy/settings.ts';
import { type ProbeOptions, parseVersion, probe } from '../../../wrapper/vendors/binary.ts';
import type { SignIn } from '../../../wrapper/vendors/vendor.ts';
import { act, type DriftChange, info, tidy } from './result.ts';
import type { Snapshot } from './snapshot.ts';

const PROBE_MS = 45_000;
const UPDATE_MS = 300_000;
const MAX_ITEMS = 500;

type Part = 'version' | 'flags' | 'models' | 'plugins' | 'changelog';
type Parse = (output: Captured) => string | string[] | undefined;

/** Probes agy. A part whose probe failed is left out, so that the snapshot keeps its old value. */
export async function observe(
  options: ProbeOptions,
  config: Config,
): Promise<{ seen: Snapshot; failures: DriftChange[] }> {
  const seen: Snapshot = {
    agents: Object.fromEntries(AGENT_KINDS.map((kind) => [agentName(kind), agentState(kind)])),
  };
  const failures: DriftChange[] = [];
  async function look(part: Part, parse: Parse, signIn?: SignIn) {
    if (options.signal?.aborted) return;
    const args = [...(signIn?.args ?? []), ...PROBES[part]];
    const output = await probe(agy, args, {
      ...options,
      env: signIn?.env,
      timeoutMs: options.timeoutMs ?? PROBE_MS,
    });
    const plain = { ...output, stdout: stripVTControlCharacters(output.stdout) };
    const value = succeeded(output) ? parse(plain) : undefined;
    if (value === undefined) failures.push(failure(part, args, output));
    else Object.assign(seen, { [part]: tidyAll(value) });
  }
  await look('version', parseVersion);
  await look('flags', parseHelp);
  // Each route has its own models, so they are never listed by another route than the user's.
  const signIn = findSignIn(config, seen.version);
  const { halt } = signIn;
  if (halt) warn('models-not-checked', `The models were not checked: ${refusalOf(agy, halt).message}.`);
  else await look('models', parseModelIds, signIn);
  await look('changelog', parseChangelog);
  const allFailed = failures.length === (halt ? 3 : 4);
  // The list of plugins has no known shape, so it is believed only from an agy that made sense elsewhere.
  await look('plugins', (output) => (allFailed ? undefined : parsePlugins(output)));
  if (allFailed) failures.unshift(act('probes', 'Every probe failed', 'Run `agy-dispatch doctor`.'));
  return { seen, failures };
}

export async function updateAgy({ signal }: ProbeOptions): Promise<DriftChange[]> {
  // Our own variables switch updates off.
  const env = Object.fromEntries(Object.keys(agy.env).map((name) => [name, undefined]));
  const output = await probe(agy, PROBES.update, { signal, env, timeoutMs: UPDATE_MS });
  return succeeded(output) ? [] : [failure('update', PROBES.update, output)];
}

function failure(subject: DriftChange['subject'], args: string[], output: Captured): DriftChange {
  const ending = output.exitCode === 0 ? 'printed nothing that we can read' : `exited ${output.exitCode}`;
  const message = `\`agy ${args.join(' ')}\` ${output.endedBy ? 'did not end in time' : ending}`;
  return info(subject, message, `${output.stderr}\n${output.stdout}`.trim());
}

function parseModelIds({ stdout }: Captured): string[] | undefined {
  const ids = parseModels(stdout).map(({ id }) => id);
  return ids.length > 0 ? ids : undefined;
}

/** What agy printed, in the form that a snapshot keeps. */
const tidyAll = (value: string | string[]) =>
  Array.isArray(value) ? [...new Set(value.slice(0, MAX_ITEMS).map(tidy))].sort() : tidy(value);
