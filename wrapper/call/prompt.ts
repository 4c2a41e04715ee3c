import { readFileSync } from 'node:fs';
import { HOW_TO_SEARCH, searchedFolders } from '../search/request.ts';
import type { Call } from '../vendors/vendor.ts';
import { mapWorkspace, type WorkspaceMap } from '../workspace/map.ts';

const MAX_PREAMBLE_BYTES = 24_000;
const REQUEST = '\nThe request:\n\n';
const HOW_TO_READ =
  'read_file takes text, images and PDFs. One text read returns at most 800 lines or 46,080 bytes, so read on.\n';

/** Names the other folders and the attached files. A model that is not told of them would answer without them. */
export function describeMaterial({ readFolders = [], attachments = [], vendor }: Call): string {
  // The other vendors take some files in the message itself, so their own code names them.
  if (!vendor.needsFileMap || vendor.namesMaterial) return '';
  const quote = (text: string) => JSON.stringify(text);
  return [
    ...readFolders.map((folder) => `You may also read, but never change, the folder ${quote(folder)}.\n`),
    ...attachments.map(
      ({ path, name, mediaType }) =>
        `The attached file ${quote(name)} (${mediaType}) is at ${quote(path)}.\n`,
    ),
    attachments.length > 0 ? HOW_TO_READ : '',
  ].join('');
}

const describePlaces = (call: Call) =>
  `The workspace root is ${JSON.stringify(call.cwd)}.\n${describeMaterial(call)}`;
const introduce = (call: Call) =>
  [
    describePlaces(call),
    call.situation ?? '',
    searchedFolders(call).length > 0 ? HOW_TO_SEARCH : '',
    ...(call.services ?? []).map(({ howTo }) => howTo),
  ].join('');

/** The map of the call's workspace, in the room that its prompt leaves. */
export function mapFor(call: Call, files: string[], scratch: () => string): Promise<WorkspaceMap> {
  const { prompt, cwd, vendor } = call;
  const room = Math.min(MAX_PREAMBLE_BYTES, vendor.maxPromptBytes - Buffer.byteLength(prompt));
  const maxBytes = room - Buffer.byteLength(introduce(call) + REQUEST);
  return mapWorkspace({ cwd, files, question: withAttachedText(call), maxBytes, scratch });
}

/** A long log is attached as a file, and its words say which files matter as much as the prompt's do. */
function withAttachedText({ prompt, attachments = [] }: Call): string {
  const texts = attachments.filter(({ mediaType }) => mediaType === 'text/plain');
  return [prompt, ...texts.map(({ path }) => readFileSync(path, 'utf8'))].join('\n\n');
}

/** Puts our preamble before the caller's prompt, shortened or dropped to fit the vendor's limit. */
export function withPreamble(call: Call, map = ''): string {
  const introduction = introduce(call);
  const fits = (text: string) => Buffer.byteLength(text) <= call.vendor.maxPromptBytes;
  const prompts = [introduction + map, introduction, describePlaces(call)].map(
    (start) => start + REQUEST + call.prompt,
  );
  return prompts.find(fits) ?? describeMaterial(call) + call.prompt;
}
