import { extraMs } from '../../base/extra-time.ts';
import { steadyNow } from '../../base/time.ts';
import type { ReadAudit } from '../call/read-audit.ts';
import type { Service } from '../call/request.ts';
import type { Call } from '../vendors/vendor.ts';
import { findRequests, MARKER } from './request.ts';
import { searchService } from './searches.ts';

/** The model is left a fifth of the call's time for its answer, up to this much. */
const MAX_RESERVE_MS = 60_000;

const noMore = ({ words }: Service) =>
  `That was not run, and no more can be. Give your whole answer with no ${words.map((word) => MARKER + word).join(' or ')} line, and say what you could not check.`;

/** Replies to the requests of one call, within the budget of each service. */
export class Replies {
  /** The turns that each service has left. Below zero, the model has been told to stop asking. */
  readonly #left: Map<Service, number>;

  constructor(
    private readonly call: Call,
    private readonly audit: ReadAudit,
    private readonly clock: { deadline: number; signal?: AbortSignal },
  ) {
    const services = [searchService(call), ...(call.services ?? [])];
    this.#left = new Map(services.map((service) => [service, service.turns]));
  }

  /** The message with which the conversation goes on. There is none if the model asks only for what it was refused. */
  async to(requests: string[], value?: unknown): Promise<string | undefined> {
    const { call, audit, clock } = this;
    const parts: string[] = [];
    for (const [service, left] of this.#left) {
      const lines = findRequests(requests, service.words);
      if (lines.length === 0 || left < 0) continue;
      const until = clock.deadline + extraMs() - Math.min(MAX_RESERVE_MS, (call.timeoutSeconds * 1000) / 5);
      const startedAt = steadyNow();
      const turnsLeft = startedAt < until ? left - 1 : -1;
      this.#left.set(service, turnsLeft);
      const asking = { lines, value, turnsLeft, audit, until, signal: clock.signal };
      parts.push(turnsLeft < 0 ? noMore(service) : await service.answer(asking));
      if (service.stopsClock) clock.deadline += steadyNow() - startedAt;
    }
    if (parts.length === 0) return undefined;
    if (call.profile === 'edit') parts.push('Your edits so far are on disk: go on from there.');
    if (call.schema)
      parts.push('Deliver your final answer whole and in the schema, through finish if you have that tool.');
    return `${parts.join('\n\n')}\n`;
  }
}
