import { scriptAgy } from '../project.js';

/** The snapshot is taken, and then an update of agy removes a model. */
export default async function scene(world) {
  scriptAgy(world, { version: '1.5.17', models: ['gemini-3.1-pro-high', 'gemini-3-flash'] });
  await world.run(['drift']);
  scriptAgy(world, { version: '1.5.18', models: ['gemini-3.1-pro-high'] });
}
