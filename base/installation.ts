import { version } from '../package.json';
import { join } from './os/path.ts';

export const VERSION: string = version;

/** All code runs from the bundles in the plugin's lib/ folder. */
export const LIB_FOLDER = import.meta.dirname;
export const EXECUTABLE = join(LIB_FOLDER, '..', 'bin', 'agy-dispatch');
