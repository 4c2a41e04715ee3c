import { isDeepStrictEqual } from 'node:util';
import { maskDeep } from '../../base/secrets/scrub.ts';
import type { Turn } from './formats.ts';
import { kindOf } from './kinds/index.ts';

/** The parts of a turn that hold a secret, as they were given. They pass from process to process, and are never stored. */
export interface Unmasked {
  request?: object;
  config?: object;
}

/** Splits a turn into what may be stored, and what only its run needs. Attached files have been masked already. */
export function maskTurn(turn: Turn): { stored: Turn; unmasked: Unmasked } {
  const { options } = kindOf(turn.task);
  const { delegate, roles } = turn.config ?? {};
  const texts = Object.entries(turn.task.request).filter(([key]) =>
    ['string', 'list', 'schema'].includes(options[key]?.type ?? ''),
  );
  const unmasked = { request: withSecrets(texts), config: withSecrets(Object.entries({ delegate, roles })) };
  return { stored: overlay(turn, maskDeep(unmasked)), unmasked };
}

export const overlay = (turn: Turn, { request, config }: Unmasked): Turn =>
  ({
    ...turn,
    task: { ...turn.task, request: { ...turn.task.request, ...request } },
    config: turn.config && { ...turn.config, ...config },
  }) as Turn;

const withSecrets = (entries: [string, unknown][]) =>
  Object.fromEntries(
    entries.filter(([, value]) => value !== undefined && !isDeepStrictEqual(value, maskDeep(value))),
  );
