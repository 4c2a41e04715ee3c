import { configFile } from '../base/config/environment.ts';
import type { Config } from '../base/config/schema.ts';
import { AdvisedError, UsageError } from '../base/errors.ts';
import type { Halt } from '../classifier/evidence.ts';
import { makeVerdict } from '../classifier/verdict.ts';
import { vendorVersion } from './vendors/binary.ts';
import { VENDORS } from './vendors/index.ts';
import type { SignIn, Vendor } from './vendors/vendor.ts';

/** Refuses a `sign_in` that would not be honoured, so that a misspelt choice is never taken for no choice. */
export function checkSignIns(config: Config): Config {
  for (const { name, signIn } of VENDORS) {
    const chosen = config.vendors?.[name]?.sign_in;
    if (chosen === undefined || signIn?.routes.includes(chosen)) continue;
    const key = `vendors.${name}.sign_in in ${configFile()}`;
    throw signIn
      ? new UsageError(
          `${key} is "${chosen}", which is not a way to sign in`,
          `Use one of: ${signIn.routes.join(', ')}.`,
        )
      : new UsageError(`${key} is set, but ${name} has no choice of sign-in`, 'Remove that key.');
  }
  return config;
}

/** Refuses an account that its owner has not chosen to use. */
export function checkTerms(vendor: Vendor, config: Config): Halt | undefined {
  const signIn = vendor.signIn?.find(config);
  return signIn?.unchosen ? (signIn.halt ?? { cause: 'account-terms' }) : undefined;
}

/** The same check for a workflow, which must stop before it queues a job or pays another vendor. */
export function requireTerms(vendor: Vendor, config: Config): void {
  const halt = checkTerms(vendor, config);
  if (halt) throw refusalOf(vendor, halt);
}

export function refusalOf(vendor: Vendor, halt: Halt): AdvisedError {
  const { reason, advice } = makeVerdict({ ...halt, basis: 'wrapper' }, vendor.name, null);
  return new AdvisedError('conflict', reason, advice);
}

/** How to start the installed vendor on its route, outside a call. */
export async function signInOf(vendor: Vendor, config: Config): Promise<SignIn> {
  const signIn = vendor.signIn?.find(config) ?? { args: [] };
  // Only arguments depend on the version, so the other routes need no probe.
  if (signIn.args.length === 0) return signIn;
  return vendor.signIn?.find(config, await vendorVersion(vendor)) ?? signIn;
}
