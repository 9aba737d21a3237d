// The types of <ringside-cluster>. Importing the package, or loading ringside.js, defines the element.

/** What one statement came to: a line of `ringside run --json`. */
export interface RingsideRecord {
  /** Where the statement begins in the text that was run, from 1. */
  line: number;
  input: string;
  /** The simulated time at its end, in microseconds. */
  time_us: number;
  ok: boolean;
  /** As the console prints it. */
  text: string;
  /** These three are null where there is no result set. Cells are as cqlsh prints them. */
  columns: string[] | null;
  types: string[] | null;
  rows: (string | null)[][] | null;
  warnings: string[];
  /** `kind` is the server's, such as `Unavailable`, or one of Ringside's, such as `Usage`. */
  error: { kind: string; message: string } | null;
}

/** A `-- @step` of the element's script that has run to its end. */
export interface RingsideStep {
  /** From 1. */
  number: number;
  count: number;
  /** The words after the mark. */
  text: string;
  /** False after a failed `expect`, or an error that no `expect error` followed. */
  ok: boolean;
}

/** These bubble. */
export interface RingsideEventMap {
  /** A statement has finished that the reader typed, clicked, stepped to or ran from a code block. */
  "ringside-result": CustomEvent<RingsideRecord>;
  "ringside-step": CustomEvent<RingsideStep>;
}

export interface RingsideCluster extends HTMLElement {
  /** Resolves when the set-up has run, and rejects if loading fails. Reading it loads an element that is off screen. */
  readonly ready: Promise<void>;
  /** Runs statements without pacing, after any that were given before. Rejects if the memory budget runs out. */
  exec(text: string): Promise<RingsideRecord[]>;
  /** The fingerprint that `ringside run --digest` prints for the same run. */
  digest(): Promise<string>;
  /** An address of the app that replays the run. Rejects if the run is too long for one. */
  link(): Promise<string>;
  play(): void;
  pause(): void;
  /** Plays the next step of the script, or hurries the one under way to its end. */
  next(): void;
  /** Runs the element's script again on a new cluster. */
  reset(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "ringside-cluster": RingsideCluster;
  }

  interface GlobalEventHandlersEventMap extends RingsideEventMap {}
}
