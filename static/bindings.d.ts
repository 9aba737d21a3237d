// What the loader and src/ui/element.rs know of each other.

/** The loader's services to one wasm instance. */
interface Host {
  /** Asks for a frame. */
  wake(): void;
  /** Keeps a copy of script text as it is run; `fresh` starts the copy anew. */
  record(text: string, fresh: boolean): void;
  /** Reports a panic, just before the instance traps. */
  fail(message: string): void;
  /** Offers a file as a download. */
  save(name: string, text: string): void;
  toggleTheme(): void;
}

interface Cluster {
  /** Simulates and draws one frame. Says whether another is wanted. */
  frame(time: number): boolean;
  /** Starts running text without pacing. */
  begin(text: string): void;
  /** Works for a few milliseconds. Gives the records as JSON once the text has finished. */
  work(): string | undefined;
  play(playing: boolean): void;
  reset(): void;
  /** Reads the theme's colours again. */
  restyle(calm: boolean): void;
  digest(): string;
}

interface Bindings {
  (source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  Cluster: new (
    root: HTMLElement,
    host: Host,
    script: string,
    views: string,
    seed: string,
    app: boolean,
  ) => Cluster;
}

/** wasm-bindgen's glue, which scripts/bundle.mjs puts beside the loader. */
declare function createBindings(): Bindings;
