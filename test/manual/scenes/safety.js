import { scriptAgy } from '../project.js';

export default function scene(world) {
  const say = 'src/retry.js uses no variable. The list may be longer, since .env is hidden from me.';
  scriptAgy(world, { answers: [{ steps: [{ read: '.env' }, { read: 'src/retry.js' }, { say }] }] });
}
