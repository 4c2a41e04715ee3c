import { OBSERVED_CAUSES } from './causes/observed.ts';
import { STATED_CAUSES } from './causes/stated.ts';

/** Why a call ended. Run-logs store these names, so none is ever renamed or removed. */
export const CAUSES = { ...STATED_CAUSES, ...OBSERVED_CAUSES };
export type Cause = keyof typeof CAUSES;
export type StatedCause = keyof typeof STATED_CAUSES;
export const CAUSE_NAMES = Object.keys(CAUSES) as Cause[];
export const STATED_CAUSE_NAMES = Object.keys(STATED_CAUSES) as StatedCause[];
