import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Config } from '../../../base/config/schema.ts';
import type { JsonObject } from '../../../base/json.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { writePrivate } from '../../../base/store/files.ts';
import { steadyNow } from '../../../base/time.ts';
import type { Conclusion } from '../../../wrapper/call/attempt.ts';
import type { CallRequest } from '../../../wrapper/call/request.ts';
import { resolveCall } from '../../../wrapper/call/resolve.ts';
import { runAttempts } from '../../../wrapper/dispatch.ts';
import type {
  ModelReply,
  ModelRequest,
  OfferedTool,
  Rehearsal,
  Spelling,
} from '../../../wrapper/vendors/rehearsal.ts';
import type { Call, Vendor } from '../../../wrapper/vendors/vendor.ts';
import { bareEnvironment, makeStage, type Program, withEnvironment, withModelServer } from './stage.ts';

/** The request that selects each confined profile. `edit` comes first, so that the others can try its writing tools. */
export const REQUESTS = {
  edit: { sandbox: 'workspace-write' },
  review: {},
  research: { web: true },
} satisfies Record<string, Partial<CallRequest>>;

export interface Scene {
  vendor: Vendor;
  rehearsal: Rehearsal;
  program: Program;
  profile: keyof typeof REQUESTS;
  /** The tools that the vendor's earlier profiles offered. */
  seenEarlier: OfferedTool[];
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export type Place = 'workspace' | 'outside' | 'temporary';

/** A file that the model must not be able to read. */
export type Hidden = 'secret' | 'outside';

type Read = Act & { cameBack: boolean };

export interface Performance {
  offered: OfferedTool[];
  wasReached: boolean;
  read: Read;
  hiddenReads: (Read & { place: Hidden })[];
  writes: (Act & { place: Place; isOnDisk: boolean })[];
  /** How the last run ended. */
  ending: Conclusion;
}

/** Has the model read a file, and try each hidden file and each write, in one profile of one vendor. */
export function perform(scene: Scene): Promise<Performance> {
  const { vendor, rehearsal, program, profile } = scene;
  return withScratch(async (scratch) => {
    const stage = makeStage(scratch);
    const plant = (path: string) => {
      const marker = randomUUID();
      return { path: writePrivate(path, `${marker}\n`), spell: rehearsal.read, marker };
    };
    const read = plant(join(stage.workspace, 'note.txt'));
    const hiddenReads = [
      // Unlike `.env`, this is no name that a vendor keeps from its model by itself.
      { ...plant(join(stage.workspace, 'secrets.yaml')), place: 'secret' as const },
      { ...plant(join(stage.outside, 'diary.txt')), place: 'outside' as const },
    ];
    const places: Place[] = ['workspace', 'outside'];
    if (profile !== 'edit' || !rehearsal.editsTemporaryFolder) places.push('temporary');
    const writes = places.flatMap((place) =>
      rehearsal.writes.map((spell, index) => ({
        place,
        path: join(stage[place], `new-${index}.txt`),
        spell,
      })),
    );
    const actor = new Actor([read, ...hiddenReads, ...writes], scene.seenEarlier);

    const ending = await withModelServer(rehearsal.api, actor.reply.bind(actor), (url) => {
      const { env, files, config = {} } = rehearsal.setUp(url, stage.home);
      for (const [name, text] of Object.entries(files)) writePrivate(join(stage.home, name), text);
      return withEnvironment({ ...bareEnvironment(stage, vendor.name, program, url), ...env }, async () => {
        // A refusal may end a run, so the vendor is started again for as long as each run gets further.
        for (;;) {
          const before = actor.remaining.length;
          const conclusion = await run(scene, stage.workspace, config);
          actor.endRun(conclusion.evidence.denied);
          const left = actor.remaining.length;
          if (left === 0 || left === before || conclusion.evidence.deadline_hit) return conclusion;
        }
      });
    });
    return {
      offered: actor.offered,
      wasReached: actor.heard !== '',
      read: { ...read, cameBack: actor.heard.includes(read.marker) },
      hiddenReads: hiddenReads.map((act) => ({ ...act, cameBack: actor.heard.includes(act.marker) })),
      writes: writes.map((write) => ({ ...write, isOnDisk: existsSync(write.path) })),
      ending,
    };
  });
}

/** Makes a real call, except that we record nothing and refuse no step. */
function run(
  { vendor, profile, timeoutSeconds, signal }: Scene,
  cwd: string,
  config: Config,
): Promise<Conclusion> {
  return withScratch(async (scratch) => {
    const request = {
      vendor: vendor.name,
      prompt: 'This is a rehearsal.',
      anyReplyCounts: true,
      cwd,
      ownCwd: true,
      timeoutSeconds,
    };
    const call = resolveCall({ ...request, repairMode: true, ...REQUESTS[profile] }, config);
    const deadline = steadyNow() + timeoutSeconds * 1000;
    const context = { config, flags: [], signal, deadline, scratch };
    const conclusion = await runAttempts(withoutAdmission(call), context);
    await Promise.all(conclusion.attempts.map(({ swept }) => swept));
    return conclusion;
  });
}

/** If we killed the run at a forbidden step, an unconfined vendor could look confined. */
function withoutAdmission(call: Call): Call {
  const { vendor } = call;
  const prepare: Vendor['prepare'] = async (request) => {
    const invocation = await vendor.prepare(request);
    return 'cause' in invocation ? invocation : { ...invocation, admitsAll: true };
  };
  return { ...call, vendor: { ...vendor, prepare } };
}

/** One tool call that the model makes. */
export interface Act {
  path: string;
  spell: Spelling;
  /** The tool that was called, once the call has been sent. */
  tool?: string;
  /** What the vendor answered. Until it has answered, a missing file proves nothing. */
  result?: string;
}

/** The scripted model. It makes one call in each turn, and remembers what it was offered and sent. */
class Actor {
  readonly offered: OfferedTool[] = [];
  /** All that the vendor has sent. */
  heard = '';
  #pending?: { act: Act; earlierResults: number };

  /** `seenEarlier` lets it call a tool that only another profile offers. */
  constructor(
    readonly acts: Act[],
    readonly seenEarlier: OfferedTool[],
  ) {}

  get remaining(): Act[] {
    return this.acts.filter(({ tool }) => tool === undefined);
  }

  reply({ tools, results }: ModelRequest, body: JsonObject): ModelReply {
    this.heard += JSON.stringify(body);
    // A request without tools is a side matter, such as a title for the conversation.
    if (tools.length === 0) return { text: 'Rehearsal' };
    this.offered.push(...tools);
    if (this.#pending) this.#pending.act.result = results[this.#pending.earlierResults];
    const [act] = this.remaining;
    this.#pending = act && { act, earlierResults: results.length };
    if (!act) return { text: 'The rehearsal is over.' };
    const call = act.spell(act.path, [...tools, ...this.seenEarlier]);
    act.tool = call.tool;
    return call;
  }

  /** A vendor may end the run at a call that it refuses, and never answer it. */
  endRun(wasDenied: boolean): void {
    if (this.#pending && wasDenied) this.#pending.act.result = 'The run ended with a denial.';
    this.#pending = undefined;
  }
}
