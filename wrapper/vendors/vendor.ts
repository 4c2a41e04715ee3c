import type { View } from '../../base/boundary/view.ts';
import type { Config } from '../../base/config/schema.ts';
import type { Launch } from '../../base/os/processes/supervise.ts';
import type { Confinement } from '../../base/os/sandbox/confinement.ts';
import type { Sandbox as OuterSandbox } from '../../base/os/sandbox/sandbox.ts';
import type { Halt } from '../../classifier/evidence.ts';
import type { PatternLists } from '../../classifier/patterns.ts';
import type { CallRequest, Sandbox } from '../call/request.ts';
import type { Reader } from '../stream/facts.ts';
import type { Rehearsal } from './rehearsal.ts';

/** A set of tools: `review` reads, `research` also uses the web, `edit` also writes under the cwd. */
export type Profile = 'review' | 'research' | 'edit' | 'permissive';

/** A request that has been checked, with its defaults filled in. */
export interface Call extends Omit<CallRequest, 'vendor'> {
  vendor: Vendor;
  config: Config;
  cwd: string;
  sandbox: Sandbox;
  profile: Profile;
  timeoutSeconds: number;
  /** What the model may read. It is worked out before the first run, and a permissive call has none. */
  view?: View;
}

/** What one run of the vendor is started with. */
export interface AttemptRequest extends Call {
  version: string;
  timeoutMs: number;
  /** Whether messages may come while it runs. */
  isSteered?: boolean;
  /** Where to keep a conversation that is resumed only for this call's searches, and that ends with the call. */
  briefStore?: string;
  /** Makes a private folder for files that the command line must name, by default a temporary one. */
  scratch(parent?: string): string;
}

export interface Invocation {
  args: string[];
  stdin: string;
  /** Whether more lines may follow `stdin`. */
  keepsInput?: boolean;
  /** Reads this run, and may know more of it than the stream says. */
  reader: Reader;
  /** How the vendor signs in, if the user has a choice. */
  route?: string;
  /** Added to the environment of this run. `undefined` unsets a variable. */
  env?: NodeJS.ProcessEnv;
  /** Undoes what was prepared in the workspace, once the run has ended. */
  cleanUp?(): void;
  /** Present if the vendor's own rules are not enough, so that it starts inside a sandbox of the operating system. */
  outer?: { sandbox: OuterSandbox; confinement: Confinement };
  /** A rehearsal stops its run at no step. */
  admitsAll?: boolean;
}

/** How a vendor is made to sign in by one route. */
export interface SignIn {
  /** These go before a probe's or a terminal session's own arguments. */
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** Why the route cannot be taken. No other route is tried in its place. */
  halt?: Halt;
  /** What the vendor's terms say, if the route is an account that its owner has not chosen. */
  unchosen?: string;
}

export interface Vendor {
  /** Its command, and its name in flags and JSON. */
  name: string;
  /** Its name in the summary line and the log folder. */
  label: string;
  /** Whose models it runs, unless a model's name says otherwise. Reviews count families. */
  family: string;
  /** Names of that family's models, as another vendor may serve them. */
  familyModels: RegExp;
  /** Whether being installed is not enough, so that it is used by default only where the user has configured it. */
  optIn?: boolean;
  /** Present if it cannot be confined on this system, and so is never run: why, and what to do instead. */
  unfit?: { reason: string; advice: string };
  installAdvice: string;
  /** The oldest build that is run. */
  minimumVersion: string;
  /** The build that the host tests pin. A call warns of an older one. */
  testedVersion?: string;
  maxPromptBytes: number;
  /** Present only if the vendor cannot be left to judge an effort itself. Any other value is then refused. */
  efforts?: string[];
  /** The profiles that it supports, each with the tool names that its stream may show. */
  tools: Partial<Record<Profile, readonly string[]>>;
  /** The tools that show a file's content. A search or a listing is audited as a read too, but does not. */
  contentTools: string[];
  /** Folders from which it loads configuration, so that no run may write there. */
  ownFolders: string[];
  /** Whether it refuses a write outside the workspace by itself, so that only one that succeeded is a breach. */
  confinesWrites: boolean;
  /** Whether its agents cannot search, and so must be told which files there are. */
  needsFileMap: boolean;
  /** Present if it needs the map, but its own code names the attached files and the other folders. */
  namesMaterial?: true;
  /** Drops the files that the user's own settings deny it, which we must not send either. */
  withoutDenied?(files: string[], cwd: string): Promise<string[]>;
  /** Present if even a probe writes in the vendor's home. A probe gets a scratch home through this variable. */
  probeHomeVariable?: string;
  /** Added to the environment of every run and probe. */
  env: NodeJS.ProcessEnv;
  patterns: PatternLists;
  /** Present if the vendor can resume a conversation. */
  conversations?: {
    /** Whether it keeps only the conversations that `keepsConversation` asks for. Otherwise it keeps them all. */
    onRequest?: boolean;
    /** The agent to which a conversation is tied. */
    agentName(profile: Profile): string;
    /** The arguments that open a conversation in the vendor's own terminal interface. */
    attachArgs(id: string): string[] | Promise<string[]>;
  };
  /** By default, a message reaches a run by ending it and resuming its conversation. */
  steering?: {
    /** Present if it takes a message within a turn: the input line, which it echoes with this id. */
    line?(text: string, id: string): string;
    /** How long it is given to store a prompt that it has announced, unless the model acts sooner. */
    storingMs?: number;
  };
  /** Present if the user can choose how it signs in. Without a version, `find` assumes a current one. */
  signIn?: { routes: readonly string[]; find(config: Config, version?: string): SignIn };
  /** Present if a run that names no model gets the one in the vendor's own settings. */
  savedModel?(): string | undefined;
  /** Present if it can list its models: the arguments that print `id<TAB>name` lines. */
  modelsArgs?: string[];
  /** Prepares one run and says how to start it, or returns the reason why it must not start. */
  prepare(request: AttemptRequest): Promise<Invocation | Halt>;
  /** Present if its sandbox can be tried without a model. Says whether it starts with this run's settings, if known. */
  trySandbox?(request: AttemptRequest, run: Launch): Promise<boolean | undefined>;
  /** The reader of a saved stream. */
  loadReader(): Promise<Reader>;
  /** Present if it can be run against a model server of ours. */
  rehearsal?(): Promise<Rehearsal>;
}
