import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../../base/config/schema.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { operationOf } from '../operations/index.ts';
import type { Turn } from './turns.ts';

// A turn remembers its submission with two exceptions: it stores no secret, and the user's protections are read anew.

/** The parts of a turn that hold a secret, as they were given. They pass from process to process, and are never stored. */
export interface Unmasked {
  request?: object;
  config?: object;
}

/** Splits a turn into what may be stored, and what only its run needs. Attached files have been masked already. */
export function maskTurn(turn: Turn): { stored: Turn; unmasked: Unmasked } {
  const { options } = operationOf(turn.work);
  const { delegate, roles } = turn.config;
  const texts = Object.entries(turn.work.request).filter(([key]) =>
    ['string', 'list', 'schema'].includes(options[key]?.type ?? ''),
  );
  const unmasked = { request: withSecrets(texts), config: withSecrets(Object.entries({ delegate, roles })) };
  return { stored: overlay(turn, maskDeep(unmasked)), unmasked };
}

export const overlay = (turn: Turn, { request, config }: Unmasked): Turn =>
  ({
    ...turn,
    work: { ...turn.work, request: { ...turn.work.request, ...request } },
    config: { ...turn.config, ...config },
  }) as Turn;

const withSecrets = (entries: [string, unknown][]) =>
  Object.fromEntries(
    entries.filter(([, value]) => value !== undefined && !isDeepStrictEqual(value, maskDeep(value))),
  );

/**
 * A job keeps the defaults of its submission, and its `--strict`. Everything else is as the user's file has it now, so
 * that a protection that they add, or a grant that they take back, holds at once.
 */
export function configOfJob(submitted: Config, current: Config): Config {
  // An entry counts as the user's choice of that vendor, so none is made up.
  const vendors = Object.keys({ ...submitted.vendors, ...current.vendors }).map((name) => {
    const { model, effort, timeout } = submitted.vendors?.[name] ?? {};
    return [name, { ...current.vendors?.[name], model, effort, timeout }];
  });
  const { review, roles, analyzer } = submitted;
  return {
    ...current,
    review,
    roles,
    analyzer,
    vendors: Object.fromEntries(vendors),
    delegate: { ...submitted.delegate, confine: current.delegate?.confine },
    fallback: submitted.fallback?.filter((name) => current.fallback?.includes(name)),
    history: submitted.history === false ? false : current.history,
    strict: submitted.strict || current.strict,
  };
}
