import { environmentWithout } from '../../base/config/environment.ts';
import { LOCATION } from '../../base/git/git.ts';

/** Variables that load code into a program, and those that are meant for this call alone. */
const WITHHELD =
  /^(LD_(PRELOAD|LIBRARY_PATH|AUDIT|DEBUG)|DYLD_(INSERT_LIBRARIES|LIBRARY_PATH|FRAMEWORK_PATH)|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP)|BASH_ENV|ENV|PERL5LIB|RUBY(OPT|LIB)|(AGY_DISPATCH|TRIAD)_READ_AUDIT_FILE|CODEX_SANDBOX_NETWORK_DISABLED)$/;

export const vendorEnvironment = (): NodeJS.ProcessEnv =>
  environmentWithout(new RegExp(`${WITHHELD.source}|${LOCATION.source}`));
