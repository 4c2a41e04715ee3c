import * as z from 'zod/mini';
import { delegationSchema, doubtSchema } from '../result.ts';

export const LAND_EXITS = { landed: 0, failed: 1, doubted: 2, blocked: 5, conflict: 6 } as const;

/** Each cause of a refusal, with the outcome that it gives. */
export const REFUSAL_CAUSES = {
  'checks-failed': 'failed',
  doubts: 'doubted',
  unchecked: 'doubted',
  review: 'doubted',
  'other-commits': 'doubted',
  'files-in-the-way': 'blocked',
  'detached-head': 'blocked',
  'own-branch': 'blocked',
  'git-busy': 'blocked',
  'branch-moved': 'blocked',
  'newer-edits': 'blocked',
  'git-refused': 'blocked',
  'adds-key': 'blocked',
  'not-signed': 'blocked',
  conflict: 'conflict',
} as const;

const keysOf = <T extends object>(table: T) => Object.keys(table) as (keyof T & string)[];
const { checks, violations, confinement } = delegationSchema.shape;

export const landingSchema = z.object({
  outcome: z.enum(keysOf(LAND_EXITS)),
  exit_code: z.int(),
  cause: z.nullable(z.enum(keysOf(REFUSAL_CAUSES))),
  reason: z.string(),
  advice: z.string(),
  delegation_id: z.string(),
  /** Whether the change is in a commit of the user's branch, or in their files as uncommitted edits. */
  landed_as: z.nullable(z.enum(['commit', 'edits'])),
  /** The user's branch, and the commit that it is at if the task has landed as a commit. */
  into: z.nullable(z.string()),
  commit: z.nullable(z.string()),
  /** The files that conflict, are in the way, are doubted, or got uncommitted edits. */
  paths: z.array(z.string()),
  checks,
  violations,
  doubts: z.array(doubtSchema),
  confinement,
});

export type Landing = z.infer<typeof landingSchema>;

/** Ends a landing before anything of the user's has changed. */
export class LandingRefusal extends Error {
  constructor(
    override readonly cause: keyof typeof REFUSAL_CAUSES,
    reason: string,
    readonly advice: string,
    readonly paths: string[] = [],
  ) {
    super(reason);
  }
}

/** What a landing has learned so far, which a refusal reports too. */
export type Found = Omit<
  Landing,
  'outcome' | 'exit_code' | 'cause' | 'reason' | 'advice' | 'paths' | 'landed_as'
>;
