import { generateContent } from '../../../wrapper/vendors/agy/rehearsal.ts';
import { messages } from '../../../wrapper/vendors/claude/rehearsal.ts';
import { responses } from '../../../wrapper/vendors/codex/rehearsal.ts';
import { textOf } from '../../../wrapper/vendors/rehearsal.ts';

const ANSWER_TOOL = 'StructuredOutput';

const textFrom = (items, ...roles) =>
  items
    .filter((item) => roles.includes(item.role))
    .map((item) => textOf(item.content))
    .join('\n');

const asTool = (reply) => ('structured' in reply ? { tool: ANSWER_TOOL, input: reply.structured } : reply);
const asText = (reply) => ('structured' in reply ? { text: JSON.stringify(reply.structured) } : reply);

/** The rehearsal's wire formats, with what only tests need: a request's prompts and schema, and more kinds of reply. */
export const APIS = [
  {
    name: 'messages',
    format: messages,
    readPrompt: (body) => ({
      system: [textOf(body.system), textFrom(body.messages, 'system')].join('\n'),
      user: textFrom(body.messages, 'user'),
      schema: body.tools?.find((tool) => tool.name === ANSWER_TOOL)?.input_schema ?? null,
    }),
    write: (reply, id, body) => messages.write(asTool(reply), id, body),
  },
  {
    name: 'responses',
    format: responses,
    readPrompt: ({ instructions, input, text }) => ({
      system: [textOf(instructions), textFrom(input, 'system', 'developer')].join('\n'),
      user: textFrom(input, 'user'),
      schema: text?.format?.schema ?? null,
    }),
    write: (reply, id, body) => responses.write(asText(reply), id, body),
  },
  {
    name: 'generate',
    format: generateContent,
    readPrompt: ({ systemInstruction, contents }) => ({
      system: textOf(systemInstruction?.parts),
      user: textOf(contents.filter(({ role }) => role === 'user').flatMap(({ parts }) => parts)),
      schema: null,
    }),
    /** Here a reply may have both a text and a tool call, or neither, and may give its `finish` reason. */
    write({ finish = 'STOP', ...reply }, id, body) {
      const { text, tool } = asText(reply);
      const [event] = generateContent.write(reply, id, body);
      const [candidate] = event.candidates;
      candidate.content.parts = [...(text ? [{ text }] : []), ...(tool ? candidate.content.parts : [])];
      candidate.finishReason = finish ?? undefined;
      return [event];
    },
  },
];
