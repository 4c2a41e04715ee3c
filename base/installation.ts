import { version } from '../package.json';
import { join, standardPath } from './os/path.ts';

export const VERSION: string = version;

/** All code runs from the bundles in the plugin's lib/ folder. */
export const LIB_FOLDER = standardPath(import.meta.dirname);
export const EXECUTABLE = join(LIB_FOLDER, '..', 'bin', 'agy-dispatch');
/** What npm links to, or makes its shims from. */
export const NPM_PROGRAM = join(LIB_FOLDER, '..', 'npm-bin.js');
