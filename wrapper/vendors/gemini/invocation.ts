import { randomUUID } from 'node:crypto';
import { UsageError } from '../../../base/errors.ts';
import { temporaryVariables } from '../../../base/os/conventions.ts';
import { hasDrive } from '../../../base/os/drives.ts';
import { join } from '../../../base/os/path.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { viewOfCall } from '../../workspace/view.ts';
import { hostPrompt, IMAGE_TYPES, mediaOf } from '../prompt.ts';
import { refuseNotKept } from '../settings.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { readLastReply } from './errors.ts';
import { conversationFolder, makeHome, pruneFolders } from './home.ts';
import { GeminiReader } from './reader.ts';
import { rulesOf } from './rules.ts';
import { readCarried } from './settings.ts';
import { offeredTools } from './tools.ts';

/** Variables that would add an editor's folders, replace the system prompt, log the prompt or start a container. */
const UNSET =
  /^(GEMINI_(CLI_(IDE_|ACTIVITY_|EXP_)|(WRITE_)?SYSTEM_MD|SANDBOX|DEBUG_|CONTEXT_TRACE)|SANDBOX$|DEBUG(_MODE)?$)/;

export const prepare = (request: AttemptRequest): Promise<Invocation | Halt> =>
  carry(request).catch(refuseNotKept);

async function carry(request: AttemptRequest): Promise<Invocation | Halt> {
  const { cwd, model, conversation } = request;
  const prompt = promptOf(request);
  const carried = await readCarried(cwd);
  const tools = offeredTools(request.profile);
  const rules = rulesOf(request.view ?? (await viewOfCall(request)), cwd, tools, request.trustWorkspace);
  if ('cause' in rules) return rules;

  await bookkeep("remove gemini's old folders", () => pruneFolders(conversation));
  const id = conversation ?? randomUUID();
  // A project could define a command whose name it can guess.
  const command = `task-${randomUUID().slice(0, 8)}`;
  const chats = request.briefStore ?? conversationFolder(id);
  const home = makeHome(request, { carried, rules, command, chats });
  const replies = join(home, 'replies.ndjson');
  const unwanted = Object.keys(process.env).filter((name) => UNSET.test(name));
  return {
    args: [
      ...['--output-format', 'stream-json', '--record-responses', replies],
      ...[conversation ? '--resume' : '--session-id', id],
      ...(model ? ['--model', model] : []),
    ],
    // In a plain prompt, `@name` pulls in any file with that in its name. A command's arguments stay text.
    stdin: `/${command} ${prompt}`,
    env: {
      ...Object.fromEntries(unwanted.map((name) => [name, undefined])),
      ...carried.env,
      GEMINI_CLI_HOME: home,
      // An untrusted project's settings, hooks, MCP servers, skills and GEMINI.md are not loaded.
      GEMINI_CLI_TRUST_WORKSPACE: 'false',
      // After an API error, it leaves the whole prompt in a temporary file that anyone may read.
      ...temporaryVariables(home),
      // A telemetry file holds the prompt too, and a relative path would put it in the workspace.
      GEMINI_TELEMETRY_OUTFILE: process.env.GEMINI_TELEMETRY_OUTFILE && join(home, 'telemetry.log'),
      // Without a sign-in, it then fails at once, and does not wait for a browser.
      NO_BROWSER: 'true',
      NO_COLOR: '1',
    },
    reader: new GeminiReader({
      tools,
      lastReply: () => readLastReply(replies),
    }),
  };
}

function promptOf(request: AttemptRequest): string {
  const { attachments = [], readFolders = [], schema } = request;
  const expanded = readFolders.find((folder) => /\$[\w{]/.test(folder));
  if (expanded)
    throw new UsageError(
      `gemini cannot take the folder ${JSON.stringify(expanded)}, because it reads "$" as the start of a variable`,
      'Nothing was sent. Rename the folder, or use another vendor.',
    );
  mediaOf(request, [...IMAGE_TYPES.filter((type) => type !== 'image/gif'), 'application/pdf']);
  // Its read_file opens images and PDFs too, so the prompt names them as it does a text.
  const named = attachments.map((file) => ({ ...file, mediaType: 'text/plain' }));
  const hint =
    (request.profile === 'edit' ? 'Give the replace tool absolute paths.\n' : '') +
    (hasDrive(request.cwd) ? 'Write every path with forward slashes.\n' : '');
  return hostPrompt({ ...request, prompt: hint + request.prompt, attachments: named }, schema?.json);
}
