import type { ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';

/** A program that has been started, with whatever it starts. */
export interface Family {
  child: ChildProcess;
  /** Its descriptors from 1 on. */
  pipes: (Duplex | null)[];
  terminate(): void;
  kill(): void;
  /** Ends what the program has left behind, and says whether it is all gone. */
  sweep(): Promise<boolean>;
}
