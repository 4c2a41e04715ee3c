import { maskSecrets } from '../base/secrets/find.ts';
import { maskDeep } from '../base/secrets/scrub.ts';
import { warn } from '../base/warnings.ts';
import type { Inbox } from './call/inbox.ts';
import type { CallRequest } from './call/request.ts';

/** Masks what a caller wrote, and says so, since a model cannot use a value that it never saw. */
export function maskRequest(text: string): string {
  const masked = maskSecrets(text);
  if (masked !== text)
    warn('secret-masked', 'the request holds a secret, and the model reads [scrubbed] in its place');
  return masked;
}

type Texts = Pick<CallRequest, 'prompt' | 'schema'>;

export const maskedTexts = ({ prompt, schema }: Texts): Texts => ({
  prompt: maskRequest(prompt),
  schema: schema && { ...schema, json: maskDeep(schema.json) },
});

export const maskedInbox = (inbox: Inbox): Inbox => ({
  waiting: () => inbox.waiting().map((message) => ({ ...message, text: maskRequest(message.text) })),
  watch: (listener) => inbox.watch(listener),
  take: (message) => inbox.take(message),
});
