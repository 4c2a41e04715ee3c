import { scriptAgy } from '../project.js';

export default function scene(world) {
  const say = 'I was not allowed to read .env, and src/retry.js uses no variable.';
  scriptAgy(world, { answers: [{ steps: [{ read: '.env' }, { read: 'src/retry.js' }, { say }] }] });
}
