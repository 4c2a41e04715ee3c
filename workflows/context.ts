import { loadConfig } from '../base/config/load.ts';
import type { Config } from '../base/config/schema.ts';
import { currentFolder } from '../base/os/path.ts';
import { bookkeep } from '../base/warnings.ts';
import type { CallContext } from '../wrapper/call/request.ts';
import { dispatch } from '../wrapper/dispatch.ts';
import { checkSignIns } from '../wrapper/sign-in.ts';
import { VENDOR_NAMES } from '../wrapper/vendors/index.ts';

/** What an operation needs besides its request. It is made once, by the command line, a job or the MCP server. */
export interface Context extends CallContext {
  /** Makes one call. Every workflow reaches a model through this, as `context.call(request, context)`. */
  call: typeof dispatch;
  /** The real path of the caller's folder, against which every relative path is read. */
  cwd: string;
  /** Hears one line of progress, in our own words. A line about a reviewer names it, and says if it has ended. */
  onProgress?(line: string, about?: { reviewer?: string; ending?: 'good' | 'failed' }): void;
  /** Hears the id of a delegated task, before any work on it. */
  onTask?(id: string): Promise<unknown>;
  /** Lets `--continue` inherit a sandbox that can write. Only `call` sets it. */
  mayWrite?: boolean;
}

/** Who runs an operation. Not every operation reads the configuration, and a broken file stops only those that do. */
export type Caller = Omit<Context, 'config' | 'call' | 'cwd'> &
  Partial<Pick<Context, 'call' | 'cwd'>> & { strict?: boolean };

/** `--strict` joins the configuration here, so `config.strict` is the one place to ask. */
export async function withConfig(
  { strict, call = dispatch, cwd = currentFolder(), ...caller }: Caller,
  options?: { cache: boolean },
): Promise<Context> {
  const config = await readConfig(options);
  return { ...caller, call, cwd, config: strict ? { ...config, strict } : config };
}

export const readConfig = (options?: { cache: boolean }) =>
  loadConfig(VENDOR_NAMES, options).then(checkSignIns);

/** A probe spends nothing, so a broken config file gets a warning and does not stop it. */
export async function readConfigForProbes(): Promise<Config> {
  return (await bookkeep('read the config file', readConfig)) ?? {};
}
