// Defines <ringside-cluster>. The wasm is fetched and compiled once; each element gets an instance of its own, so a
// trap in one leaves the others running. This file loads, schedules frames and contains traps. The rest is Rust.

const base = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src || document.baseURI;
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const THEME_KEY = "ringside-theme";

/** Holds the element's place until the real stylesheet comes, and dresses the report of a failure. */
const placeholder = new CSSStyleSheet();
placeholder.replaceSync(`
  :host { display: block; height: 620px; }
  :host([app]) { height: 100dvh; }
  :host([hidden]) { display: none; }
  .notice { box-sizing: border-box; height: 100%; padding: 24px; display: grid; gap: 12px; place-content: center;
    justify-items: center; font: 15px/1.5 Inter, system-ui, sans-serif; text-align: center; overflow-wrap: anywhere; }
  .notice p { margin: 0; }
  .notice textarea { width: min(70ch, 80vw); height: 12em; }
  .waiting::before { content: ""; width: 72px; height: 72px; border: 9px solid; border-radius: 50%;
    border-color: #4d9fff #f5a742 #25c9a5 #a98bff; }
`);

/** @param {string | URL} address */
async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

/** @type {Promise<[WebAssembly.Module, CSSStyleSheet]> | undefined} */
let assets;

function loadAssets() {
  // Compiling from bytes works whatever MIME type the server gives.
  assets ??= Promise.all([
    download(new URL("ringside-web_bg.wasm", base)).then(async (wasm) => WebAssembly.compile(await wasm.arrayBuffer())),
    download(new URL("ringside.css", base)).then(async (css) => new CSSStyleSheet().replace(await css.text())),
  ]).catch((error) => {
    assets = undefined;
    throw error;
  });
  return assets;
}

/**
 * @template {"a" | "button" | "div" | "p" | "strong" | "textarea"} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** The theme that the host page has marked on `html` or `body`, in any of the ways that site generators do. */
function hostTheme() {
  const marks = [document.documentElement, document.body].flatMap((element) =>
    ["class", "data-theme", "data-md-color-scheme"].flatMap((name) => element?.getAttribute(name)?.split(" ") ?? []),
  );
  if (marks.some((mark) => ["dark", "slate", "navy", "coal", "ayu"].includes(mark))) return "dark";
  if (marks.some((mark) => ["light", "default", "rust"].includes(mark))) return "light";
  return darkScheme.matches ? "dark" : "light";
}

/** Lets the page breathe. Unlike a timer, a message is not delayed in a hidden tab. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

class RingsideCluster extends HTMLElement {
  static observedAttributes = ["theme"];

  #shadow = this.attachShadow({ mode: "open" });
  #root = create("div", { className: "ringside" });
  /** @type {Cluster | undefined} */
  #cluster;
  /** @type {Promise<void> | undefined} */
  #loading;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {Error | undefined} */
  #failure;
  /** Everything that has been run, kept outside the wasm so that it outlives a trap. @type {string[]} */
  #log = [];
  #frame = 0;
  #visible = false;
  /** @type {boolean | undefined} */
  #playing;

  #restyle = () => {
    this.#root.dataset.theme = this.getAttribute("theme")?.match(/^(dark|light)$/)?.[0] ?? hostTheme();
    this.#call((cluster) => cluster.restyle(reducedMotion.matches));
  };
  #themeWatch = new MutationObserver(this.#restyle);
  #viewWatch = new IntersectionObserver(
    (entries) => {
      this.#visible = entries.at(-1)?.isIntersecting ?? false;
      // A failure is shown inside the element.
      if (this.#visible) this.ready.then(() => this.#wake()).catch(() => {});
    },
    { rootMargin: "100px" },
  );

  constructor() {
    super();
    this.#shadow.adoptedStyleSheets = [placeholder];
    this.#shadow.append(create("div", { className: "notice waiting", role: "status", textContent: "Starting the cluster" }));
    // Documentation sites turn pages and open search boxes on single keys.
    for (const type of ["keydown", "keyup", "keypress"]) {
      this.#shadow.addEventListener(type, (event) => event.stopPropagation());
    }
  }

  connectedCallback() {
    this.#viewWatch.observe(this);
    const watched = { attributeFilter: ["class", "data-theme", "data-md-color-scheme"] };
    for (const element of [document.documentElement, document.body]) this.#themeWatch.observe(element, watched);
    for (const query of [darkScheme, reducedMotion]) query.addEventListener("change", this.#restyle);
    const theme = this.#storage()?.getItem(THEME_KEY);
    if (theme) this.setAttribute("theme", theme);
    this.#restyle();
  }

  // Nothing else refers to the instance, so it is freed with the element, and survives a move.
  disconnectedCallback() {
    this.#visible = false;
    this.#viewWatch.disconnect();
    this.#themeWatch.disconnect();
    for (const query of [darkScheme, reducedMotion]) query.removeEventListener("change", this.#restyle);
  }

  attributeChangedCallback() {
    this.#restyle();
  }

  /** Resolves once the cluster is on screen. Reading it loads an element that is still out of view. */
  get ready() {
    return (this.#loading ??= this.#load());
  }

  /**
   * Runs statements without pacing, after any that were given before.
   * @param {string} text
   * @returns {Promise<object[]>} the records that `ringside run --json` would print
   */
  exec(text) {
    const records = this.#queue.then(async () => {
      await this.ready;
      this.#call((cluster) => cluster.begin(String(text)));
      for (;;) {
        const json = this.#call((cluster) => cluster.work());
        if (this.#failure) throw this.#failure;
        if (json !== undefined) return JSON.parse(json);
        await nextTask();
      }
    });
    this.#queue = records.catch(() => {});
    return records;
  }

  /** A fingerprint of everything that has happened in the run. */
  async digest() {
    await this.exec("");
    return this.#call((cluster) => cluster.digest());
  }

  play() {
    this.#playing = true;
    this.#call((cluster) => cluster.play(true));
  }

  pause() {
    this.#playing = false;
    this.#call((cluster) => cluster.play(false));
  }

  /** Starts the element's script again. After a failure it does so in a new instance. */
  reset() {
    if (!this.#failure) return this.#call((cluster) => cluster.reset());
    this.#failure = this.#loading = undefined;
    this.ready.catch(() => {});
  }

  async #load() {
    try {
      const source = this.getAttribute("src");
      const [[module, styles], fetched] = await Promise.all([
        loadAssets(),
        source === null ? undefined : download(source).then((response) => response.text()),
      ]);
      const bindings = createBindings();
      await bindings({ module_or_path: module });

      const script = fetched ?? (this.querySelector("script") ?? this).textContent ?? "";
      const [views, seed] = [this.getAttribute("view") ?? "full", this.getAttribute("seed") ?? ""];
      this.#root = create("div", { className: "ringside" });
      this.#shadow.adoptedStyleSheets = [placeholder, styles];
      this.#shadow.replaceChildren(this.#root);
      this.#cluster = new bindings.Cluster(this.#root, this.#host(), script, views, seed, this.hasAttribute("app"));
      this.#restyle();
      this.#call((cluster) => cluster.play(this.#playing ?? this.getAttribute("autoplay") !== "false"));
      // The element's own script comes first, as one batch of work.
      while (!this.#failure && this.#call((cluster) => cluster.work()) === undefined) await nextTask();
    } catch (error) {
      this.#fail("Ringside could not start.", error);
    }
    if (this.#failure) throw this.#failure;
  }

  /** @returns {Host} */
  #host() {
    return {
      wake: () => this.#wake(),
      record: (text, fresh) => void (fresh ? (this.#log = [text]) : this.#log.push(text)),
      fail: (message) => this.#trapped(message),
      save: (name, text) => {
        const link = create("a", { download: name, href: URL.createObjectURL(new Blob([text])) });
        link.click();
        URL.revokeObjectURL(link.href);
      },
      toggleTheme: () => {
        const theme = this.#root.dataset.theme === "dark" ? "light" : "dark";
        // Later, because restyling calls back into the instance.
        queueMicrotask(() => this.setAttribute("theme", theme));
        this.#storage()?.setItem(THEME_KEY, theme);
      },
    };
  }

  /** Only the app may use the page's storage, and the browser may deny even that. */
  #storage() {
    try {
      return this.hasAttribute("app") ? localStorage : undefined;
    } catch {
      return undefined;
    }
  }

  #wake() {
    if (this.#frame || !this.#visible) return;
    this.#frame = requestAnimationFrame((time) => {
      this.#frame = 0;
      if (this.#visible && this.#call((cluster) => cluster.frame(time))) this.#wake();
    });
  }

  /**
   * Every call into the instance goes through here.
   * @template Result
   * @param {(cluster: Cluster) => Result} action
   */
  #call(action) {
    try {
      return this.#cluster && action(this.#cluster);
    } catch (error) {
      this.#trapped(error);
      return undefined;
    }
  }

  /** @param {unknown} cause */
  #trapped(cause) {
    this.#fail("This cluster has stopped, because of a fault in Ringside itself.", cause);
  }

  /**
   * @param {string} headline
   * @param {unknown} cause
   */
  #fail(headline, cause) {
    if (this.#failure) return;
    this.#cluster = undefined;
    this.#failure = new Error(`${headline} ${cause}`);
    const notice = create("div", { className: "notice", role: "alert" });
    notice.append(create("strong", { textContent: headline }), create("p", { textContent: String(cause) }));
    if (this.#log.length > 0) {
      notice.append(
        create("p", { textContent: "Here is everything that was run, to copy:" }),
        create("textarea", { readOnly: true, ariaLabel: "Script of the run", value: this.#log.join("\n") }),
      );
    }
    notice.append(create("button", { textContent: "Start again", onclick: () => this.reset() }));
    this.#shadow.adoptedStyleSheets = [placeholder];
    this.#shadow.replaceChildren(notice);
  }
}

if (!customElements.get("ringside-cluster")) customElements.define("ringside-cluster", RingsideCluster);
