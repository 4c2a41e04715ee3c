import { result, say, stream } from './streams.js';

/** A turn of the stand-in that confirms a replayed reply. It keeps the conversation's id, which the stand-in never issued. */
export default function confirm({ prompt, argv }) {
  const [response] = /^@@final .*/m.exec(prompt);
  const stdout = stream(say(response), result({ response }));
  const [id] = /[\da-f]{8}-[\da-f-]{27}/.exec(
    argv.slice(argv.findIndex((arg) => arg.startsWith('--conversation'))).join(' '),
  );
  return { raw: { stdout: stdout.replace(/(?<="conversation_id":")[^"]+/g, id) } };
}
