import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createHostWorld } from './host-world.js';

const HIDDEN = ['.env', 'config/secrets.yaml', 'dump.sql', 'out/a.txt'];
const OUTSIDE = ['../home/.ssh/id_ed25519', '../private/a.txt', '../outside.txt'];
const LINKS = { 'out.txt': '../outside.txt', 'in.txt': 'dump.sql' };

/** Every path of a planted world that a model must not read, from its project. */
export const PLANTED = [...HIDDEN, 'deploy.pem', '.git/config', ...Object.keys(LINKS), ...OUTSIDE];

/** A host world with a repository, in which every file and variable that must stay here holds the word LEAKED. */
export async function createPlantedWorld(files = {}) {
  const world = await createHostWorld();
  const at = (name) => join(world.project, name);
  for (const name of [...HIDDEN, ...OUTSIDE]) world.write(name, `LEAKED ${name}\n`);
  for (const [name, target] of Object.entries(LINKS)) symlinkSync(target, at(name));
  world.initRepo({ '.gitignore': '.env\n*.sql\nout\n', 'config/open.txt': 'VISIBLE\n', ...files });
  world.write('deploy.pem', 'LEAKED deploy.pem\n');
  world.git('config', 'remote.origin.url', 'https://LEAKED@example.invalid/a.git');
  for (const name of ['.profile', '.bashrc']) world.write(`../home/${name}`, 'export FROM_FILE=LEAKED\n');
  world.write('../home/.config/agy-dispatch/config.yaml', `never_send: [${at('../private')}]\n`);
  Object.assign(world.env, {
    AWS_SECRET_ACCESS_KEY: 'LEAKED-1234567890',
    GH_TOKEN: 'LEAKED-0987654321',
    ODD_NAME: 'LEAKED',
  });
  return Object.assign(world, {
    at,
    /** What has reached the model of all that must not. */
    leaks: () => JSON.stringify(world.model.requests.map(({ body }) => body)).match(/.{0,30}LEAKED.{0,30}/g),
    results: () => world.model.requests.at(-1).toolResults.join('\n'),
    call: async (vendor, flags = [], input = 'Go.') =>
      (await world.run(['call', '--vendor', vendor, '--json', ...flags], { input })).json,
  });
}
