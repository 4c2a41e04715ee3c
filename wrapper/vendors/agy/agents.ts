import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import edit from '../../../agents/agy/edit.md';
import research from '../../../agents/agy/research.md';
import review from '../../../agents/agy/review.md';
import { hasCode, MachineError, messageOf, tryOr } from '../../../base/errors.ts';
import { decodeLeniently } from '../../../base/input.ts';
import { asText, parseObject } from '../../../base/json.ts';
import { rmSync } from '../../../base/os/files.ts';
import { basename, homedir, join, resolve } from '../../../base/os/path.ts';
import { ancestors, expandHome, findRepositoryRoot, isInside, realPath } from '../../../base/os/paths.ts';
import { writePrivate } from '../../../base/store/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import type { Profile } from '../vendor.ts';
import { geminiFolder } from './home.ts';

const TEMPLATES = { review, research, edit };
export type AgentKind = keyof typeof TEMPLATES;
export const AGENT_KINDS = Object.keys(TEMPLATES) as AgentKind[];

/** The name that any version gives to an agent. */
const OUR_NAME = /agy-dispatch-[a-z]+-[\da-f]{8}/;

/** An agent's name holds a digest of its content, so that two installed versions never share a file. */
export function agentName(profile: Profile): string {
  return profile === 'permissive' ? 'default' : `agy-dispatch-${profile}-${TEMPLATES[profile].digest}`;
}

export const agentsFolder = (): string => join(geminiFolder(), 'config', 'agents');
export const agentPath = (kind: AgentKind): string => join(agentsFolder(), `${agentName(kind)}.md`);

/** The agent files that any version has written. */
export const installedAgents = (): string[] =>
  entries(agentsFolder()).filter((path) => basename(path).replace(OUR_NAME, '*') === '*.md');

export function agentState(kind: AgentKind): 'intact' | 'missing' | 'changed' {
  try {
    return readFileSync(agentPath(kind), 'utf8') === agentText(kind) ? 'intact' : 'changed';
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? 'missing' : 'changed';
  }
}

/** Writes the agent if it is missing. A changed one stops the call, because it may have other tools. */
export function checkAgent(kind: AgentKind): Halt | undefined {
  const state = agentState(kind);
  if (state === 'changed') return { cause: 'agent-changed', detail: agentPath(kind) };
  try {
    if (state === 'missing') writePrivate(agentPath(kind), agentText(kind));
    return undefined;
  } catch (error) {
    return { cause: 'host-sandbox', detail: messageOf(error) };
  }
}

export function installAgents(): string[] {
  return AGENT_KINDS.map((kind) => {
    try {
      // Removed first, so that a link in its place is replaced and not written through.
      if (agentState(kind) === 'changed') rmSync(agentPath(kind));
      return writePrivate(agentPath(kind), agentText(kind));
    } catch (cause) {
      const advice = 'Make that folder writable.';
      throw new MachineError(`cannot write ${agentPath(kind)}: ${messageOf(cause)}`, advice, { cause });
    }
  });
}

function agentText(kind: AgentKind): string {
  return TEMPLATES[kind].text.replace(/^name: .*$/m, `name: ${agentName(kind)}`);
}

export const CUSTOMIZATION_FOLDERS = ['.agents', '.agent', '_agents', '_agent'];
const STARTS_CODE = ['hooks.json', 'mcp_config.json'];
const LOADS_MORE = ['plugins.json', 'agents.json'];

/** A file that agy would load from one of these folders, and that could run code or replace our agent. */
export async function findWorkspaceHazard(...roots: string[]): Promise<string | undefined> {
  for (const folder of new Set(roots.flatMap(searchedFolders))) {
    const config = join(folder, '.gemini', 'config.json');
    const settings = existsSync(config) ? parseObject(readSmall(config).trim()) : {};
    // Settings that we cannot read may name any folder.
    if (!settings) return config;
    const personal = asText(settings.personal_customization_dir);
    const extra = personal
      ? [folder, join(folder, '.gemini')].map((base) => resolve(base, expandHome(personal)))
      : [];
    for (const root of [...CUSTOMIZATION_FOLDERS.map((name) => join(folder, name)), ...extra]) {
      const hazard = existsSync(root) ? await findInCustomizations(root) : undefined;
      if (hazard) return hazard;
    }
  }
  return undefined;
}

/** agy looks upward as far as the repository's root. Where it stops without one is not known, so we go on to just below the home folder. */
function searchedFolders(cwd: string): string[] {
  const root = findRepositoryRoot(cwd);
  const home = realPath(homedir());
  return ancestors(cwd).filter((folder) =>
    root ? isInside(folder, root) : folder === cwd || !isInside(home, folder),
  );
}

async function findInCustomizations(root: string): Promise<string | undefined> {
  const plugins = entries(join(root, 'plugins'));
  const files = [
    ...[root, ...plugins].flatMap((folder) => STARTS_CODE.map((name) => join(folder, name))),
    ...LOADS_MORE.map((name) => join(root, name)),
  ];
  const found = files.find(isThere);
  if (found) return found;
  for (const agent of [root, ...plugins].flatMap((folder) => entries(join(folder, 'agents')))) {
    const file = agent.endsWith('.md') ? agent : join(agent, 'agent.md');
    if (isThere(file) && (await takesOurName(file))) return file;
  }
  return undefined;
}

/** An agent is known by its frontmatter, where YAML can spell a name in many ways. */
async function takesOurName(file: string): Promise<boolean> {
  const frontmatter = readSmall(file).split(/^---\s*$/m)[1] ?? '';
  const { parse } = await import('yaml');
  // Every key counts, and the raw text too: agy's parser may find a name where ours finds none.
  const decoded = tryOr(() => JSON.stringify(parse(frontmatter, { logLevel: 'silent' })), '');
  return OUR_NAME.test([file, frontmatter, decoded].join('\n').toLowerCase());
}

/** Says whether anything is at the path, even a broken link. */
function isThere(path: string): boolean {
  return tryOr(() => Boolean(lstatSync(path)), false);
}

function entries(folder: string): string[] {
  return tryOr(() => readdirSync(folder).map((name) => join(folder, name)), []);
}

/** Reads only a regular file, because reading a pipe or a device could hang. */
function readSmall(path: string): string {
  return tryOr(() => (statSync(path).isFile() ? decodeLeniently(readFileSync(path)) : ''), '');
}
