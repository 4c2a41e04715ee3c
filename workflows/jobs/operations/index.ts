import * as z from 'zod/mini';
import type { Report } from '../../../wrapper/call/report-schema.ts';
import type { Ending, Operation } from '../../operation.ts';
import { callOperation } from './call.ts';
import { delegateOperation } from './delegate.ts';
import { reviewOperation } from './review.ts';

/** Only this folder knows one kind of job from another. */
export const OPERATIONS = { call: callOperation, review: reviewOperation, delegate: delegateOperation };

const { call, review, delegate } = OPERATIONS;
export const workSchema = z.discriminatedUnion('kind', [
  call.workSchema,
  review.workSchema,
  delegate.workSchema,
]);
export const outputSchema = z.discriminatedUnion('kind', [
  call.outputSchema,
  review.outputSchema,
  delegate.outputSchema,
]);

export type Work = z.infer<typeof workSchema>;
export type Output = z.infer<typeof outputSchema>;
export type WorkOf<Kind> = Extract<Work, { kind: Kind }>;
export type OutputOf<Kind> = Extract<Output, { kind: Kind }>;

export const operationOf = ({ kind }: Work | Output): Operation<Work, Output> => OPERATIONS[kind];
export const endingOf = (output: Output): Ending => operationOf(output).endingOf(output);

/** Whether an output holds a model's work, and not only the news of a failure. */
export function holdsWork(output: Output | undefined): boolean {
  const ending = output && endingOf(output);
  return Boolean(ending?.succeeded || ending?.isPartial);
}

/** Work of any kind that ends without an output of its own is reported like a call that failed. */
export const failureOutput = (report: Report): Output => ({ kind: 'call', report, answer: null });
