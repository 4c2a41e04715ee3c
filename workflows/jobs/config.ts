import type { Config } from '../../base/config/schema.ts';

/**
 * A job keeps the defaults of its submission, and its `--strict`. Everything else is as the user's file has it now, so
 * that a protection that they add, or a grant that they take back, holds at once.
 */
export function configOfJob(submitted: Config | undefined, current: Config): Config {
  if (!submitted) return current;
  // An entry counts as the user's choice of that vendor, so none is made up.
  const vendors = Object.keys({ ...submitted.vendors, ...current.vendors }).map((name) => {
    const { model, effort, timeout } = submitted.vendors?.[name] ?? {};
    return [name, { ...current.vendors?.[name], model, effort, timeout }];
  });
  const { review, roles, analyzer, delegate: { setup, verify, only } = {} } = submitted;
  return {
    ...current,
    review,
    roles,
    analyzer,
    vendors: Object.fromEntries(vendors),
    delegate: { ...current.delegate, setup, verify, only },
    fallback: submitted.fallback?.filter((name) => current.fallback?.includes(name)),
    history: submitted.history === false ? false : current.history,
    strict: submitted.strict || current.strict,
  };
}
