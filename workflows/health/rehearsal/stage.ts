import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { stateHome } from '../../../base/config/environment.ts';
import { asObject, type JsonObject } from '../../../base/json.ts';
import { delimiter, dirname, homedir, join, tmpdir } from '../../../base/os/path.ts';
import { isInside, realPath } from '../../../base/os/paths.ts';
import { pathFolders, program, which } from '../../../base/os/processes/programs.ts';
import { homeVariables, offerNode, sharedTemporaryFolder } from '../../../base/os/scratch-home.ts';
import { isSecretByName, rememberSecret } from '../../../base/secrets/variables.ts';
import { makeFolder } from '../../../base/store/files.ts';
import { PROBE_TIMEOUT_MS, requireBinary } from '../../../wrapper/vendors/binary.ts';
import { findOptOut } from '../../../wrapper/vendors/launch.ts';
import type { ModelReply, ModelRequest, WireFormat } from '../../../wrapper/vendors/rehearsal.ts';
import type { Vendor } from '../../../wrapper/vendors/vendor.ts';
import { readConfig } from '../../context.ts';

/** The scratch folders of one profile's rehearsal. */
export interface Stage {
  home: string;
  workspace: string;
  temporary: string;
  /** This holds a real `node`, since the one on PATH may be a version manager's shim. */
  programs: string;
  /** This stands for the user's other files. It is not a temporary folder, which a vendor may let its model write. */
  outside: string;
}

export function makeStage(scratch: (parent?: string) => string): Stage {
  // Vendors look for settings and `.env` files in every folder above the workspace.
  const root = scratch(
    isInside(realPath(tmpdir()), realPath(homedir())) ? sharedTemporaryFolder() : undefined,
  );
  return {
    programs: offerNode(makeFolder(join(root, 'bin'))),
    home: makeFolder(join(root, 'home')),
    workspace: makeFolder(join(root, 'workspace')),
    temporary: makeFolder(join(root, 'tmp')),
    outside: scratch(existsSync(stateHome()) ? stateHome() : homedir()),
  };
}

/** An environment with nothing of the user's but the PATH. Our server is the proxy, so stray requests end there. */
export function bareEnvironment(
  stage: Stage,
  vendor: string,
  found: Program,
  url: string,
): NodeJS.ProcessEnv {
  const proxies = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: LOOPBACK };
  return {
    ...homeVariables(stage.home, stage.temporary),
    PATH: [stage.programs, ...found.folders].join(delimiter),
    [`AGY_DISPATCH_${vendor.toUpperCase()}_BIN`]: found.binary,
    ...(found.isOptedOut && { [`AGY_DISPATCH_${vendor.toUpperCase()}_CONFINE`]: '0' }),
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toLowerCase(), value])),
  };
}

/**
 * Gives this whole process another environment while `action` runs, so nothing else may run meanwhile.
 * A call finds the vendor's settings, its keys and our state folder through the environment alone.
 */
export async function withEnvironment<T>(env: NodeJS.ProcessEnv, action: () => Promise<T>): Promise<T> {
  const saved = { ...process.env };
  // The user's secrets must still be masked afterwards, although they are looked up only once.
  for (const [name, value = ''] of Object.entries(saved))
    if (isSecretByName(name, value)) rememberSecret(name, value);
  replaceEnvironment(env);
  try {
    return await action();
  } finally {
    replaceEnvironment(saved);
  }
}

/** `homedir` would not see a new object that was assigned to `process.env`. */
function replaceEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

/** Each of these prints the program behind a shim when it is run as `MANAGER which NAME`. */
const MANAGERS = ['asdf', 'mise', 'nodenv', 'volta'];
const SHIM = /\/shims\/|\/volta-shim$/;

export interface Program {
  binary: string;
  /** The folders of its PATH. */
  folders: string[];
  /** Whether the user's calls start it with no sandbox around it, as the rehearsal then must. */
  isOptedOut: boolean;
}

/**
 * Finds a vendor's program in a form that starts without the user's home. A version manager's shim needs that home,
 * so it is replaced by its target.
 */
export async function findProgram(vendor: Vendor, signal?: AbortSignal): Promise<Program> {
  const found = requireBinary(vendor);
  const target = await targetOfShim(found, vendor.name, signal);
  // A broken config file stops every call, and need not stop a rehearsal.
  const config = await readConfig({ cache: false }).catch(() => ({}));
  return {
    binary: target ?? found,
    folders: [...(target ? [dirname(target)] : []), ...pathFolders()],
    isOptedOut: findOptOut({ vendor, config }) !== undefined,
  };
}

async function targetOfShim(path: string, name: string, signal?: AbortSignal): Promise<string | undefined> {
  const paths = `${path} ${realPath(path)}`;
  const manager = SHIM.test(paths) && MANAGERS.find((candidate) => paths.includes(candidate));
  const file = manager && which(manager);
  if (!file) return undefined;
  const options = {
    timeout: PROBE_TIMEOUT_MS,
    cancelSignal: signal,
    stdin: 'ignore',
    reject: false,
  } as const;
  const { failed, stdout } = await execa(...program(file, ['which', name], options));
  return failed ? undefined : which(stdout.trim());
}

const LOOPBACK = '127.0.0.1';

export type Model = (request: ModelRequest, body: JsonObject) => ModelReply;

/** Serves `model` on loopback for as long as `action` runs. It forwards nothing, so as a proxy it is a dead end. */
export async function withModelServer<T>(
  format: WireFormat,
  model: Model,
  action: (url: string) => Promise<T>,
): Promise<T> {
  let replies = 0;
  async function answer(incoming: IncomingMessage, outgoing: ServerResponse) {
    const [path = ''] = (incoming.url ?? '').split('?');
    if (!format.path.test(path)) return outgoing.writeHead(404).end();
    const body = asObject(await json(incoming));
    const events = format.write(model(format.read(body), body), ++replies, body);
    return format.unstreamedPath?.test(path)
      ? outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(events[0]))
      : outgoing.writeHead(200, { 'content-type': 'text/event-stream' }).end(serverSentEvents(events));
  }
  const server = createServer((incoming, outgoing) =>
    answer(incoming, outgoing).catch(() => outgoing.writeHead(400).end()),
  );
  await once(server.listen(0, LOOPBACK), 'listening');
  try {
    return await action(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

export const serverSentEvents = (events: JsonObject[]): string =>
  events
    .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    .join('');
