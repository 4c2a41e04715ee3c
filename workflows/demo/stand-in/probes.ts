import { type Build, type Flags, listFlags, Refusal } from './flags.ts';
import { displayName, findAgents, readSettings, routeOf } from './invocation.ts';
import {
  type LoadedScript,
  type ProbeName,
  type ProbeReply,
  type Route,
  recordCall,
  recordRoute,
} from './script.ts';
import { hang } from './steps.ts';

const SUBCOMMANDS = {
  agents: 'Name the custom agents',
  changelog: 'Print what each release changed',
  models: 'Name the models of this account',
  plugins: 'With `list`, name the plugins',
  update: 'Get the newest release',
};
const SIGNED_OUT = { stderr: "Error: authentication required. Run 'agy' to log in, then retry.\n", exit: 1 };

type Probe = ProbeName | 'agents';

export function findSubcommand([name = '', ...rest]: string[]) {
  if (!Object.hasOwn(SUBCOMMANDS, name)) return undefined;
  if (rest.join(' ') === (name === 'plugins' ? 'list' : '')) return name as Probe;
  recordCall('probe');
  throw new Refusal(2, `Error: unexpected arguments for ${name}: "${rest.join(' ')}"`);
}

export function findFlagProbe(flags: Flags): Probe | undefined {
  if (flags.help) return '--help';
  if (flags.version) return '--version';
  // With slash commands off, `/usage` is a prompt like any other, and spends a turn.
  return flags.print === '/usage' && !flags['disable-slash-commands'] ? 'usage' : undefined;
}

export async function runProbe(name: Probe, script: LoadedScript, build: Build, flags: Flags) {
  let route: Route | undefined;
  try {
    if (name === 'models' || name === 'usage') route = recordRoute(routeOf(readSettings(flags)));
  } finally {
    recordCall('probe');
  }
  const reply = (name !== 'agents' && script.probes?.[name]) || answer(name, script, build, flags, route);
  process.stdout.write(reply.stdout ?? '');
  process.stderr.write(reply.stderr ?? '');
  return reply.hang ? hang() : (reply.exit ?? 0);
}

function answer(name: Probe, script: LoadedScript, build: Build, flags: Flags, route?: Route): ProbeReply {
  const { version, models } = script;
  const signedOut = script.signedOut && route !== 'api-key';
  switch (name) {
    case '--version':
      return { stdout: `${version}\n` };
    case '--help': {
      const options = [...listFlags(build)].map(([flag, help]) => `  --${flag.padEnd(30)}${help}`);
      const commands = Object.entries(SUBCOMMANDS).map(([command, help]) => `  ${command.padEnd(16)}${help}`);
      return { stderr: lines(['Usage of agy:', ...options, '', 'Available subcommands:', ...commands]) };
    }
    case 'models': {
      const stdout = lines(models.map((id) => `${id}\t${displayName(id)}`));
      return signedOut ? SIGNED_OUT : { stdout, stderr: 'Fetching available models...\n' };
    }
    case 'agents':
      return { stdout: lines([...new Set(findAgents([], build).map((agent) => agent.name))]) };
    case 'changelog':
      return { stdout: `${version}:\n· A stand-in has no news.\n` };
    case 'plugins':
      return { stdout: 'No plugins are installed.\n' };
    case 'update':
      return { stdout: `${version} is the newest release.\n` };
    case 'usage':
      if (signedOut) return SIGNED_OUT;
      if (route === 'api-key')
        return { stderr: 'Error: there is no usage to show for an API key\n', exit: 2 };
      return {
        stdout: lines([flags['output-format'] === 'json' ? describeUsage() : 'Gemini Models: 80% left']),
      };
  }
}

function describeUsage() {
  const buckets = Object.entries({ '5h': 5, weekly: 168 }).map(([window, hours]) => ({
    id: `gemini-${window}`,
    window,
    remaining_fraction: 0.8,
    reset_time: new Date(Date.now() + hours * 3_600_000).toISOString().replace(/\.\d+/, ''),
  }));
  const command = { name: 'usage', data: { groups: [{ name: 'Gemini Models', buckets }] } };
  return JSON.stringify({ conversation_id: '', status: 'SUCCESS', response: '', num_turns: 0, command });
}

function lines(items: string[]) {
  return items.map((item) => `${item}\n`).join('');
}
