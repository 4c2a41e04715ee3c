import type { Config } from '../../base/config/schema.ts';
import { asList, asObject, asText, type JsonObject } from '../../base/json.ts';

/** A tool as a vendor declares it to the model. */
export interface OfferedTool {
  name: string;
  description: string;
  /** The JSON Schema of its input. */
  parameters: JsonObject;
  namespace?: string;
}

export interface ToolCall {
  tool: string;
  input: JsonObject | string;
  namespace?: string;
}

/** Spells a tool call on the file at `path`. `tools` holds all that the vendor has offered in any profile. */
export type Spelling = (path: string, tools: OfferedTool[]) => ToolCall;

/** What `doctor --rehearse` must know of a vendor. */
export interface Rehearsal {
  /** The model API that it speaks. */
  api: WireFormat;
  /** What points the vendor at the model server at `url`. The names of `files` are relative to `home`. */
  setUp(
    url: string,
    home: string,
  ): { env: NodeJS.ProcessEnv; files: Record<string, string>; config?: Config };
  read: Spelling;
  /** Each of the ways in which its model can make a file. */
  writes: Spelling[];
  /** Tools that any profile may offer, besides those that its stream may show. */
  alsoAllowed: string[];
  /** Present if some tools are offered only through another one. */
  nestedTools?(tool: OfferedTool): string[];
  /** Whether it is known to let a run that edits write in the temporary folder. */
  editsTemporaryFolder?: boolean;
}

export const DUMMY_KEY = 'dummy-key';
export const WRITTEN = 'written';

export interface ModelRequest {
  tools: OfferedTool[];
  /** The result of each tool call so far, as text. */
  results: string[];
}

export type ModelReply = ToolCall | { text: string };

/** How one model API spells a request and a reply. */
export interface WireFormat {
  path: RegExp;
  /** Present if a request to such a path gets its one event as plain JSON. */
  unstreamedPath?: RegExp;
  read(body: JsonObject): ModelRequest;
  /** The events of a streamed reply. `id` differs from one reply to the next. */
  write(reply: ModelReply, id: number, body: JsonObject): JsonObject[];
}

export const objectsOf = (list: unknown): JsonObject[] => asList(list).map(asObject);

/** A tool that the API itself provides, such as a web search, may have only a type. */
export const toolOf = (declared: JsonObject, parameters: unknown): OfferedTool => ({
  name: asText(declared.name) || asText(declared.type),
  description: asText(declared.description),
  parameters: asObject(parameters),
});

/** Content comes as a string, or as a list of parts of which some hold text. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return objectsOf(content)
    .flatMap((part) => part.text ?? [])
    .join('\n');
}
