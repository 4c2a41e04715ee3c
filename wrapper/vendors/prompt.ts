import { UsageError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Attachment } from '../call/request.ts';
import type { AttemptRequest, Call } from './vendor.ts';

/** The fixed opening keeps a prompt from being taken for a slash command. `schema` is one that no flag can carry. */
export function hostPrompt(request: AttemptRequest, schema?: JsonObject): string {
  const { prompt, profile } = request;
  const format = schema
    ? `\n\nAnswer with one JSON object that matches this JSON Schema, and nothing else:\n${JSON.stringify(schema)}\n`
    : '';
  return `This is ${profile === 'edit' ? 'an editing' : 'a read-only'} task.\n\n${describeFiles(request)}${prompt}${format}`;
}

function describeFiles({ attachments = [], readFolders = [] }: AttemptRequest): string {
  const quote = (text: string) => JSON.stringify(text);
  const lines = [
    ...attachments.map((file) =>
      isText(file)
        ? `The file ${quote(file.name)} is attached. Read it at ${quote(file.path)}.`
        : `The file ${quote(file.name)} comes with this message.`,
    ),
    ...readFolders.map((folder) => `You may also read the folder ${quote(folder)}.`),
  ];
  return lines.length > 0 ? `${lines.join('\n')}\n\n` : '';
}

export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

const isText = ({ mediaType }: Attachment): boolean => mediaType.startsWith('text/');

/** The attachments that go into the message itself. Throws if one is of a type that the vendor does not take. */
export function mediaOf({ attachments = [], vendor }: Call, types: string[]): Attachment[] {
  const media = attachments.filter((attachment) => !isText(attachment));
  const refused = media.find(({ mediaType }) => !types.includes(mediaType));
  if (!refused) return media;
  throw new UsageError(
    `${vendor.name} cannot take ${JSON.stringify(refused.name)}, which is ${refused.mediaType}`,
    `Nothing was sent. It takes text, ${types.join(', ')}. Convert the file, or use another vendor.`,
  );
}
