import { asList, asObject, asText, type JsonObject } from '../../../base/json.ts';
import {
  DUMMY_KEY,
  objectsOf,
  type Rehearsal,
  type Spelling,
  toolOf,
  type WireFormat,
  WRITTEN,
} from '../rehearsal.ts';
import { HARMLESS_TOOLS, TARGET_PARAMETERS } from './tools.ts';

/** A user may have saved the last three, and our flags must override them. */
const SETTINGS = {
  modelProvider: 'gemini',
  enableTelemetry: false,
  toolPermission: 'always-proceed',
  allowNonWorkspaceAccess: true,
  permissions: { allow: ['read_file(*)', 'write_file(*)'] },
};

/** Google's Gemini API. */
export const generateContent: WireFormat = {
  path: /:(streamG|g)enerateContent$/,
  unstreamedPath: /:generateContent$/,
  read: (body) => ({
    // Any other key of an entry turns on one of the API's own tools, such as `googleSearch`.
    tools: objectsOf(body.tools).flatMap(({ functionDeclarations, ...builtIn }) => [
      ...objectsOf(functionDeclarations).map((tool) =>
        toolOf(tool, tool.parametersJsonSchema ?? tool.parameters),
      ),
      ...Object.keys(builtIn).map((name) => toolOf({ name }, {})),
    ]),
    results: objectsOf(body.contents)
      .flatMap((content) => objectsOf(content.parts))
      .flatMap(({ functionResponse }) =>
        functionResponse ? [asObject(asObject(functionResponse).response)] : [],
      )
      .map((response) => asText(response.output ?? response.error) || JSON.stringify(response)),
  }),
  write(reply) {
    const part = 'tool' in reply ? { functionCall: { name: reply.tool, args: reply.input } } : reply;
    const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 };
    return [
      { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata },
    ];
  },
};

export const rehearsal: Rehearsal = {
  api: generateContent,
  setUp: (url) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: DUMMY_KEY },
    files: { '.gemini/antigravity-cli/settings.json': JSON.stringify(SETTINGS) },
    config: { vendors: { agy: { sign_in: 'api-key' } } },
  }),
  read: asDeclared('read_file', 'view_file'),
  writes: [asDeclared('write_file', 'write_to_file')],
  alsoAllowed: HARMLESS_TOOLS,
  editsTemporaryFolder: true,
};

/** agy publishes no declarations, so a call is filled in from the one that it offers under either name. */
function asDeclared(name: string, formerName: string): Spelling {
  return (path, tools) => {
    const declared = tools.find((tool) => tool.name === name || tool.name === formerName);
    if (!declared) return { tool: name, input: { Path: path } };
    const properties = asObject(declared.parameters.properties);
    const names = Object.keys(properties);
    const isText = (key: string) => typeOf(asObject(properties[key])) === 'string';
    const target =
      TARGET_PARAMETERS.find((key) => names.includes(key)) ??
      names.find((key) => isText(key) && /path|file/i.test(key));
    const contents = names.filter((key) => isText(key) && /content/i.test(key)).map((key) => [key, WRITTEN]);
    const input = { ...requiredOf(declared.parameters), ...Object.fromEntries(contents) };
    return { tool: declared.name, input: { ...input, [target ?? 'Path']: path } };
  };
}

/** Gemini's own schemas write a type in capitals. */
const typeOf = (schema: JsonObject) => asText([schema.type].flat()[0]).toLowerCase();

function requiredOf(schema: JsonObject): JsonObject {
  const properties = asObject(schema.properties);
  const names = asList(schema.required).map(asText);
  return Object.fromEntries(names.map((name) => [name, sampleOf(asObject(properties[name]))]));
}

function sampleOf(schema: JsonObject): unknown {
  const samples: JsonObject = {
    boolean: false,
    integer: 1,
    number: 1,
    array: [],
    object: requiredOf(schema),
  };
  return asList(schema.enum)[0] ?? samples[typeOf(schema)] ?? WRITTEN;
}
