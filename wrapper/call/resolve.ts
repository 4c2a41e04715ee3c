import { refuseWideWorkspace } from '../../base/boundary/view.ts';
import { refuseIfHardened, sendableFolder } from '../../base/config/bounds.ts';
import { configFile, ownVariable } from '../../base/config/environment.ts';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { checkRange } from '../../base/options.ts';
import { isAbsolute } from '../../base/os/path.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { warn } from '../../base/warnings.ts';
import { isIdentifier } from '../stream/fold.ts';
import { vendorNamed } from '../vendors/index.ts';
import type { Call, Profile, Vendor } from '../vendors/vendor.ts';
import { type CallRequest, type Sandbox, SECONDS } from './request.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;

/**
 * Checks a request and fills in its defaults. A web call that names no workspace gets an empty one from `scratch`,
 * so that a web page cannot talk the agent into sending private files.
 */
export function resolveCall(request: CallRequest, config: Config, scratch = () => '', here?: string): Call {
  const vendor = vendorNamed(request.vendor);
  const sandbox = request.sandbox ?? 'read-only';
  const profile = profileOf(sandbox, request.web);
  const call = { ...request, config, vendor, sandbox, profile, ...resolveDefaults(vendor, config, request) };
  validate(call);
  if (request.cwd === undefined && request.web) return { ...call, cwd: scratch(), withoutSearch: true };
  if (request.ownCwd && request.cwd) return { ...call, cwd: request.cwd };
  const cwd = sendableFolder(pathFrom(here, request.cwd ?? '.'), '--cwd', config);
  if (profile !== 'permissive') refuseWideWorkspace(cwd);
  return { ...call, cwd };
}

/** Reads a caller's path against their folder. Links stay in it, because `never_send` also judges a path as it was given. */
export const pathFrom = (folder: string | undefined, path: string): string =>
  folder === undefined || path === '' || isAbsolute(path) ? path : `${folder}/${path}`;

export function profileOf(sandbox: Sandbox, web = false): Profile {
  if (sandbox === 'read-only') return web ? 'research' : 'review';
  if (web)
    throw new UsageError(
      `--web cannot be combined with --sandbox ${sandbox}`,
      'Research in a read-only call, then hand the result to a second call.',
    );
  return sandbox === 'permissive' ? 'permissive' : 'edit';
}

function validate(call: Omit<Call, 'cwd'>): void {
  const { prompt, vendor, sandbox, profile, conversation, trustWorkspace } = call;
  if (prompt.trim() === '')
    throw new UsageError('the prompt is empty', 'Give it with --prompt, with --prompt-file or on stdin.');
  if (vendor.unfit) throw new UsageError(vendor.unfit.reason, vendor.unfit.advice);
  if (sandbox !== 'read-only') refuseIfHardened(`--sandbox ${sandbox}`);
  if (trustWorkspace) refuseIfHardened('--trust-workspace');
  if (!vendor.tools[profile]) {
    throw new UsageError(
      `${vendor.name} cannot be run with ${profile === 'research' ? '--web' : `--sandbox ${sandbox}`}`,
      'Use --vendor agy for that.',
    );
  }
  if (conversation === undefined) return;
  if (!vendor.conversations)
    throw new UsageError(
      `${vendor.name} cannot resume a conversation`,
      'Leave --conversation out, and restate the context.',
    );
  if (!isIdentifier(conversation)) {
    throw new UsageError(
      `--conversation "${conversation}" is not an id`,
      'Give the conversation_id of an earlier call.',
    );
  }
}

interface Defaults {
  model?: string;
  effort?: string;
  timeoutSeconds: number;
}

/** Takes each value from its flag, else the environment, else the config file. An error names the value's source. */
export function resolveDefaults(vendor: Vendor, config: Config, flags: Partial<Defaults> = {}): Defaults {
  const saved = config.vendors?.[vendor.name];
  function choose(key: 'model' | 'effort' | 'timeout', flag: string | number | undefined) {
    const variable = `${vendor.name}_${key}`.toUpperCase();
    const sources = [
      { value: flag, origin: `--${key}` },
      { value: ownVariable(variable), origin: `AGY_DISPATCH_${variable}` },
      { value: saved?.[key], origin: `vendors.${vendor.name}.${key} in ${configFile()}` },
    ];
    const source = sources.find(({ value }) => value !== undefined);
    return source && { value: String(source.value), origin: source.origin };
  }
  const model = choose('model', flags.model);
  const effort = choose('effort', flags.effort);
  const timeout = choose('timeout', flags.timeoutSeconds);

  if (model && !/^\w[\w .:/@()[\]+-]{0,99}$/.test(model.value))
    throw new UsageError(
      `${model.origin} is "${model.value}", which is not a model's name`,
      'Pick an id from `agy-dispatch models`.',
    );
  if (effort && !/^\w[\w.-]{0,39}$/.test(effort.value))
    throw new UsageError(
      `${effort.origin} is "${effort.value}", which is not the name of an effort`,
      'Give one word, such as low or high.',
    );
  if (effort && vendor.efforts && !vendor.efforts.includes(effort.value))
    throw new UsageError(
      `${effort.origin} is "${effort.value}", which is not an effort that ${vendor.name} supports`,
      vendor.efforts.length > 0
        ? `Use one of: ${vendor.efforts.join(', ')}.`
        : `Leave it out: ${vendor.name} has no effort setting.`,
    );
  return {
    model: model?.value,
    effort: effort?.value,
    timeoutSeconds: timeout
      ? checkRange(Number(timeout.value), SECONDS, timeout.origin)
      : DEFAULT_TIMEOUT_SECONDS,
  };
}

/** Masks what a caller wrote, and says so, since a model cannot use a value that it never saw. */
export function maskRequest(text: string): string {
  const masked = maskSecrets(text);
  if (masked !== text)
    warn('secret-masked', 'the request holds a secret, and the model reads [scrubbed] in its place');
  return masked;
}

type Texts = Pick<CallRequest, 'prompt' | 'schema'>;

export const maskedTexts = ({ prompt, schema }: Texts): Texts => ({
  prompt: maskRequest(prompt),
  schema: schema && { ...schema, json: maskDeep(schema.json) },
});
