// The commands of agy that call no model, and how to read what they print.
import { stripVTControlCharacters } from 'node:util';
import { asList, asObject, asText, parseObject } from '../../../base/json.ts';
import type { Captured } from '../../../base/os/processes/capture.ts';
import type { AttemptRequest } from '../vendor.ts';
import { AGENT_KINDS } from './agents.ts';
import { invoke } from './invocation.ts';

export const PROBES = {
  version: ['--version'],
  flags: ['--help'],
  models: ['models'],
  changelog: ['changelog'],
  plugins: ['plugins', 'list'],
  update: ['update'],
  // Never add --disable-slash-commands, which would make `/usage` a prompt and spend a turn.
  quota: ['-p', '/usage', '--output-format', 'json'],
};

/** This exit code is how agy says that an API key has no quota to show. */
export const NO_QUOTA_EXIT = 2;

export interface QuotaGroup {
  name: string;
  buckets: QuotaBucket[];
}

export interface QuotaBucket {
  window: string;
  /** A fraction. A disabled bucket has none. */
  left?: number;
  resetsAt?: number;
}

/** The groups of models for which there is a figure. */
export function parseQuota(stdout: string): QuotaGroup[] {
  return asList(asObject(asObject(parseObject(stdout)?.command).data).groups)
    .map(asObject)
    .map(({ name, buckets }) => ({ name: asText(name), buckets: asList(buckets).flatMap(parseBucket) }))
    .filter(({ buckets }) => buckets.length > 0);
}

function parseBucket(bucket: unknown): QuotaBucket[] {
  const { remaining_fraction: left, window, reset_time, disabled } = asObject(bucket);
  // The fraction of a disabled bucket is only a placeholder.
  if (disabled === true) return [{ window: asText(window) }];
  if (typeof left !== 'number' || left < 0 || left > 1) return [];
  return [{ window: asText(window), left, resetsAt: Date.parse(asText(reset_time)) }];
}

export function parseHelp({ stdout, stderr }: Captured): string[] | undefined {
  const help = stripVTControlCharacters(`${stdout}\n${stderr}`);
  const flags = [...help.matchAll(/^[ \t]{1,8}(?:-\w, )?(--?[a-z][\w-]*)/gim)].map(([, flag = '']) => flag);
  return flags.length > 0 ? flags : undefined;
}

/** The first line that names a release, and the one after it. */
export function parseChangelog({ stdout }: Captured): string | undefined {
  const lines = linesOf(stdout);
  const head = lines.findIndex((line) => /\d\.\d{1,6}\.\d/.test(line));
  return head < 0 ? undefined : lines.slice(head, head + 2).join(' ');
}

export function parsePlugins({ stdout }: Captured): string[] | undefined {
  if (/[^\P{Cc}\t\r\n]|\ufffd/u.test(stdout)) return undefined;
  return linesOf(stdout).filter((line) => !/^no\b.*\bplugins\b/i.test(line));
}

const linesOf = (text: string) => text.split('\n').filter((line) => line.trim());

/** Every flag that some call gives to this version of agy, or to the newest when the version is unknown. */
export function passedFlags(version = '999999.0.0'): string[] {
  const everyOption = {
    ...{ version, prompt: 'x', cwd: '/', model: 'x', effort: 'x', conversation: 'x', timeoutMs: 60_000 },
    schema: { json: {}, check: (value: unknown) => ({ value }) },
  } satisfies Partial<AttemptRequest>;
  const boundary = { permissions: { allow: [], deny: [], ask: [] }, temporary: '/' };
  const args = [...AGENT_KINDS, 'permissive'].flatMap((profile) => {
    const request = { ...everyOption, profile } as AttemptRequest;
    return invoke(request, { route: 'account', args: [] }, profile === 'permissive' ? undefined : boundary)
      .args;
  });
  return [...new Set(args.filter((word) => word.startsWith('-')))];
}
