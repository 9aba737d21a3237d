// What the loader and src/ui/element.rs know of each other.

/** The loader's services to one wasm instance. */
interface Host {
  /** Asks for a frame. */
  wake(): void;
  /** Keeps a copy of the run, in place of the last. */
  record(recording: string): void;
  /** Reports a panic, just before the instance traps. */
  fail(message: string): void;
  /** Fetches one of Ringside's own files. The answer goes to `receive`. */
  fetch(name: string): void;
  /** Dispatches an event on the element. */
  announce(name: string, json: string): void;
  /** Offers a file as a download. */
  save(name: string, text: string): void;
  toggleTheme(): void;
}

interface Cluster {
  /** Simulates and draws one frame. Says whether another is wanted. */
  frame(time: number): boolean;
  /** Starts running text without pacing, unless other work must be finished first. */
  begin(text: string): boolean;
  /** Works for a few milliseconds. Once the text has finished, gives JSON: its records, or why it was stopped. */
  work(): string | undefined;
  /** Takes the text of a file that was asked for, or the reason why there is none. */
  receive(name: string, ok: boolean, text: string): void;
  play(playing: boolean): void;
  next(): void;
  reset(): void;
  /** Changes to `en` or `zh`. */
  speak(language: string): void;
  /** Reads the theme's colours again. */
  restyle(calm: boolean): void;
  digest(): string;
  /** An address that replays the run. Throws if the run is too long for one. */
  link(): string;
  /** Stores the app's run, because the page may be about to go. */
  keep(): void;
}

interface Bindings {
  (source: { module_or_path: WebAssembly.Module }): Promise<WebAssembly.Exports>;
  /** `options` has the element's attributes and its `script`. src/view/options.rs reads them. */
  Cluster: new (root: HTMLElement, host: Host, options: Record<string, string>) => Cluster;
}

/** Each of Ringside's files by name, which scripts/bundle.mjs puts before static/loader/listed.js. */
declare const ringsideFiles: Record<string, string | URL>;

/** wasm-bindgen's glue, which scripts/bundle.mjs wraps in a function. */
declare module "ringside-glue" {
  export function createBindings(): Bindings;
}

/** A stylesheet that the loader imports is its minified text. */
declare module "*.css" {
  const text: string;
  export default text;
}
