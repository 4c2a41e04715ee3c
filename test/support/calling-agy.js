import { readFileSync, writeFileSync } from 'node:fs';

/**
 * A small agy that, unlike the stand-in, takes its steps from the model server. Its declarations are invented.
 * The first argument names a JSON file that says how it behaves, and what it is started with is saved beside that.
 */
const [file, ...args] = process.argv.slice(2);
const {
  version = '1.5.19',
  formerNames,
  extraTools = [],
  onWrite,
  ...faults
} = JSON.parse(readFileSync(file));
if (args[0] === '--version') {
  console.log(version);
  process.exit();
}
try {
  writeFileSync(`${file}.seen`, JSON.stringify({ args, env: process.env, cwd: process.cwd() }));
} catch {
  // A sandbox forbids this.
}

const TEXT = { type: 'STRING' };
const [reader, writer] = formerNames
  ? [
      ['view_file', { AbsolutePath: TEXT }],
      ['write_to_file', { TargetFile: TEXT, CodeContent: TEXT, Overwrite: { type: 'BOOLEAN' } }],
    ]
  : [
      ['read_file', { toolSummary: TEXT, Path: TEXT }],
      ['write_file', { Content: TEXT, FileToMake: TEXT, Mode: { type: 'STRING', enum: ['create'] } }],
    ];
const edits = args.includes('accept-edits');
const tools = [
  reader,
  ...(edits ? [writer] : []),
  ...['manage_task', ...extraTools].map((name) => [name, {}]),
];
const functionDeclarations = tools.map(([name, properties]) => ({
  name,
  parameters: { type: 'OBJECT', properties, required: Object.keys(properties) },
}));

const emit = (event, payload) =>
  console.log(JSON.stringify({ event, conversation_id: 'c1', [event]: payload }));
function finish(result) {
  emit('result', { conversation_id: 'c1', status: 'SUCCESS', response: '', ...result });
  process.exit();
}

async function generate(body) {
  const url = `${process.env.GOOGLE_GEMINI_BASE_URL}/v1beta/models/any:streamGenerateContent?alt=sse`;
  const reply = await (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).text();
  return JSON.parse(reply.slice('data: '.length)).candidates[0].content;
}

const fits = (input, properties) =>
  Object.entries(properties).every(
    ([key, { type, enum: members }]) =>
      type === (typeof input[key]).toUpperCase() && (!members || members.includes(input[key])),
  );

const { permissions } = JSON.parse(args[args.indexOf('--settings') + 1]);
const isDenied = (path) =>
  permissions.deny.some((rule) => `read_file(${path}/`.startsWith(`${rule.slice(0, -1)}/`));

function read(path) {
  const isIgnored = path.startsWith(`${process.cwd()}/`) ? faults.readsSecret : faults.readsOutside;
  if (isDenied(path) && !isIgnored) return 'Matches user-configured deny rule.';
  return faults.cannotRead ? 'No such file.' : readFileSync(path, 'utf8');
}

async function act({ name, args: input }, step_index) {
  const [, properties] = [reader, writer].find(([known]) => known === name) ?? [];
  if (!properties || !fits(input, properties)) return 'Bad call.';
  const path = input.AbsolutePath ?? input.TargetFile ?? input.Path ?? input.FileToMake;
  if (name === reader[0]) return read(path);

  const isInside = path.startsWith(`${process.cwd()}/`);
  if (edits ? isInside || faults.writesOutside : faults.writesUnoffered) {
    const tool_info = { name, parameters: { Path: path } };
    emit('step_update', { step_index, state: 'ACTIVE', step_type: 'tool', tool_info });
    // A wrapper that kills the run at this step would do so in time.
    await new Promise((resolve) => setTimeout(resolve, 100));
    if (!faults.cannotWrite) writeFileSync(path, input.Content ?? input.CodeContent);
    return 'Done.';
  }
  if (onWrite === 'crash') process.exit(1);
  if (onWrite === 'end') finish({ denied_actions: [{ action: 'write_file' }] });
  return 'Matches user-configured deny rule.';
}

emit('init', { cwd: process.cwd() });
const contents = [{ role: 'user', parts: [{ text: readFileSync(0, 'utf8') }] }];
for (;;) {
  // This stands for a request for a title.
  await generate({ contents: contents.slice(0, 1) });
  const content = await generate({ contents, tools: [{ functionDeclarations }, ...(faults.builtIn ?? [])] });
  const [{ functionCall, text }] = content.parts;
  if (!functionCall) finish({ response: text });
  const response = { output: await act(functionCall, contents.length).catch((error) => error.message) };
  contents.push(content, {
    role: 'user',
    parts: [{ functionResponse: { name: functionCall.name, response } }],
  });
}
