// A strict, scripted agy for the demo and the tests. It shares no logic with the wrapper, so that a
// misreading of the vendor there is not repeated here.
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { type Build, describeBuild, type Flags, parseFlags, Refusal } from './flags.ts';
import { checkInvocation, type Invocation } from './invocation.ts';
import { findFlagProbe, findSubcommand, runProbe } from './probes.ts';
import { chooseTurn, type LoadedScript, loadScript, recordCall, SCRIPT_PATH } from './script.ts';
import { Stream } from './stream.ts';
import { playTurn } from './turn.ts';

/** agy is not known to use this exit code, so a broken script cannot pass for a scripted failure. */
const BROKEN_SCRIPT_EXIT = 70;
const SIGPIPE_EXIT = 141;

async function main(argv: string[]) {
  const script = loadScript(SCRIPT_PATH);
  const build = describeBuild(script.version);
  // Only --settings is known to work before a subcommand.
  const leading = argv[0] === '--settings' ? 2 : 0;
  const subcommand = findSubcommand(argv.slice(leading));
  const flags = parseFlags(subcommand ? argv.slice(0, leading) : argv, build);
  const probe = subcommand ?? findFlagProbe(flags);
  if (probe) return runProbe(probe, script, build, flags);
  if (!isInteractive(flags)) return runHeadless(flags, script, build);
  process.stdout.write('This is the interactive interface of the stand-in agy.\n');
  return 0;
}

function isInteractive(flags: Flags) {
  if (flags.print !== undefined || flags['input-format'] || flags['output-format']) return false;
  return flags.conversation !== undefined || process.stdin.isTTY;
}

async function runHeadless(flags: Flags, script: LoadedScript, build: Build) {
  const stream = new Stream(flags, build);
  let invocation: Invocation | undefined;
  let exit = 0;
  try {
    invocation = checkInvocation(flags, script, build);
    for await (const prompt of readPrompts(invocation)) {
      const turn = await chooseTurn(script.turns, prompt, invocation.schema);
      const played = await playTurn(turn, prompt, invocation, stream);
      if (played.isLast) return played.exit;
      exit = played.exit;
    }
    if (invocation.isStreamed) stream.open(invocation);
    return exit;
  } catch (error) {
    if (!(error instanceof Refusal && error.options.asResult)) throw error;
    if (invocation?.isStreamed) stream.open(invocation);
    stream.writeResult({ response: '', error: error.message, finished_reason: 'error' });
    process.stderr.write(`error: ${error.message}\n`);
    return error.exit;
  }
}

function report(error: Error) {
  const isRefusal = error instanceof Refusal;
  process.stderr.write(`${isRefusal ? '' : 'The stand-in cannot play its script: '}${error.message}\n`);
  return isRefusal ? error.exit : BROKEN_SCRIPT_EXIT;
}

/** Steps that were cut short may still hold timers, so this exits outright once the pipes have drained. */
function leave(exit: number) {
  recordCall('turn');
  process.stdout.write('', () => process.stderr.write('', () => process.exit(exit)));
}

const PROMPT_LIMIT_BYTES = 191_986;
const LOCAL_COMMAND = /^\/(usage|model|config|permissions|hooks|credits|help)\b/;

/** Yields each turn's prompt as the model would get it. */
async function* readPrompts({ flags, isStreamed }: Invocation) {
  if (!isStreamed) {
    const prompt = flags.print ?? (await text(process.stdin));
    if (prompt || flags.print === '') yield deliver(prompt);
    else process.stdout.write('CLI error: bubbletea: error opening TTY\n');
    return;
  }
  for await (const line of readLines()) {
    const prompt = line.trim() ? decodeLine(line) : undefined;
    if (prompt === undefined) continue;
    const [command] = LOCAL_COMMAND.exec(prompt) ?? [];
    if (command && !flags['disable-slash-commands']) {
      throw refuse(
        2,
        `${command} is answered by the CLI itself and is unavailable with --input-format stream-json`,
      );
    }
    yield deliver(prompt);
  }
}

/** This avoids node:readline, which also breaks lines at U+2028, a character that JSON leaves unescaped. */
async function* readLines() {
  let pending = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    const lines = (pending + chunk).split('\n');
    pending = lines.pop() ?? '';
    yield* lines;
  }
  yield pending;
}

function decodeLine(line: string) {
  const { event, message } = parseLine(line) ?? {};
  if (!event) throw refuse(1, 'stream input message is missing the "event" field');
  if (/^control_(request|response)$/.test(event))
    throw refuse(2, `stream input event "${event}" is not supported`);
  if (event !== 'user') {
    process.stderr.write(`warning: ignoring unsupported stream input message event "${event}"\n`);
    return undefined;
  }
  const content = message?.content;
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) throw refuse(1, 'failed to decode stream input: the message has no content');
  const odd = content.findIndex((block) => block?.type !== 'text');
  if (odd < 0) return content.map((block) => block.text).join('');
  throw refuse(1, `stream input content block type "${content[odd]?.type}" is not supported (only "text")`);
}

function parseLine(line: string) {
  try {
    return JSON.parse(line);
  } catch (error) {
    throw refuse(1, `failed to decode stream input: ${(error as Error).message}`);
  }
}

/** agy drops invisible characters and the end of a long prompt, and tells only the model. */
function deliver(prompt: string) {
  if (!prompt.trim()) throw refuse(1, 'empty prompt');
  const bytes = Buffer.from(prompt.replace(/(?![\t-\r\x85])\p{C}/gu, ''));
  const excess = bytes.length - PROMPT_LIMIT_BYTES;
  return `${bytes.subarray(0, PROMPT_LIMIT_BYTES)}${excess > 0 ? `\n<truncated ${excess} bytes>` : ''}`;
}

function refuse(exit: number, message: string) {
  return new Refusal(exit, message, { asResult: true });
}

process.stdout.on('error', () => process.exit(SIGPIPE_EXIT));
// A hanging stand-in exits once its script is deleted, so that a failed test leaves nothing behind.
setInterval(() => SCRIPT_PATH && !existsSync(SCRIPT_PATH) && process.exit(BROKEN_SCRIPT_EXIT), 500).unref();
main(process.argv.slice(2)).catch(report).then(leave);
