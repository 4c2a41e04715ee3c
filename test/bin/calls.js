import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const ASK = ['--prompt', 'Why?'];
export const ASK_JSON = [...ASK, '--json'];
export const OVERLOAD = { error: 'The model is overloaded.', code: 503 };
export const QUOTA = { error: 'Individual quota reached. Resets in 2h39m52s.', code: 429 };

export const says = (text) => ({ steps: [{ say: text }] });
export const turns = (...list) => ({ turns: list });
export const flagOf = ({ argv }, flag) => argv.join('\n').match(new RegExp(`^${flag}[=\n](.*)$`, 'm'))?.[1];
export const writeConfig = (world, text) =>
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), text);
export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
