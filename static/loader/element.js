// <ringside-cluster>: loads an instance, schedules its frames and contains its traps. The rest is Rust.
import { inlineScript, pageParsed, reclaimScript } from "./code.js";
import { announce, create, keepKeys, nextTask, styleSheet } from "./dom.js";
import { planFigure } from "./figure.js";
import { appAddress, download, ownFile, shared } from "./files.js";
import { beginInterim } from "./interim.js";
import { languageOf } from "./language.js";
import { failureNotice, placeholder, waitingNotice } from "./notice.js";
import { hostTheme, reducedMotion, watchTheme } from "./theme.js";
import { instantiate, instantiateFirst } from "./wasm.js";

const THEME_KEY = "ringside-theme";

const loadStyles = shared(async () => styleSheet(await (await ownFile("ringside.css")).text()));

/** @typedef {import("../ringside.js").RingsideCluster} Declared */

/** @implements {Declared} */
export class RingsideCluster extends HTMLElement {
  static observedAttributes = ["theme", "view", "controls", "lang"];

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
  /** The run as a recording, kept outside the wasm so that it outlives a trap. */
  #backup = "";
  /** The files that the instance has asked for and not yet been given. @type {Set<Promise<void>>} */
  #fetching = new Set();
  #frame = 0;
  /** A load has begun and not ended. If it was a link or a kept run that trapped, the next must leave that alone. */
  #afresh = false;
  /** Only the first part of the wasm is there. */
  #early = false;
  /** Until the rest is. @type {Promise<void> | undefined} */
  #completion;
  #visible = false;
  /** The script that the element was loaded with. @type {string | undefined} */
  #script;
  #sizes = new CSSStyleSheet();
  /** @type {boolean | undefined} */
  #playing;

  #restyle = () => {
    this.#root.dataset.theme = this.getAttribute("theme")?.match(/^(dark|light)$/)?.[0] ?? hostTheme();
    this.#call((cluster) => cluster.restyle(reducedMotion.matches));
  };
  #keep = () => this.#call((cluster) => cluster.keep());
  #unwatchTheme = () => {};
  /** The parser adds an element's script after it has connected the element. */
  #textWatch = new MutationObserver(() => this.#plan());
  // A failure is shown inside the element.
  #nearWatch = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && this.ready.catch(() => {}), {
    rootMargin: "300px",
  });
  #viewWatch = new IntersectionObserver((entries) => {
    this.#visible = entries.at(-1)?.isIntersecting ?? false;
    this.#wake();
  });

  constructor() {
    super();
    this.#shadow.adoptedStyleSheets = [placeholder, this.#sizes];
    keepKeys(this.#shadow);
    // styles/figure.css tells in this way that a colour has changed.
    this.#shadow.addEventListener("transitionend", (event) => event.target === this.#root && this.#restyle());
  }

  connectedCallback() {
    if (!this.#shadow.firstChild) this.#shadow.append(waitingNotice(this.#language()));
    reclaimScript(this);
    this.#plan();
    this.#textWatch.observe(this, { childList: true, characterData: true, subtree: true });
    for (const watch of [this.#nearWatch, this.#viewWatch]) watch.observe(this);
    this.#unwatchTheme = watchTheme(this.#restyle);
    if (this.hasAttribute("app")) document.addEventListener("visibilitychange", this.#keep);
    const theme = this.#storage()?.getItem(THEME_KEY);
    if (theme) this.setAttribute("theme", theme);
    this.#restyle();
  }

  // Nothing else refers to the instance, so it is freed with the element, and survives a move.
  disconnectedCallback() {
    this.#visible = false;
    for (const watch of [this.#textWatch, this.#nearWatch, this.#viewWatch]) watch.disconnect();
    this.#unwatchTheme();
    document.removeEventListener("visibilitychange", this.#keep);
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    if (name === "theme") this.#restyle();
    else if (name === "lang") this.#call((cluster) => cluster.speak(languageOf(this)));
    else if (name === "controls" || !this.#cluster) this.#plan();
  }

  /** Resolves once the cluster is on screen. Reading it loads an element that is still out of view. */
  get ready() {
    return (this.#loading ??= this.#load({}));
  }

  /**
   * Runs statements without pacing, after any that were given before.
   * @param {string} text
   * @returns {Promise<import("../ringside.js").RingsideRecord[]>} the records that `ringside run --json` would print
   */
  exec(text) {
    const records = this.#queue.then(async () => {
      await this.ready;
      await this.#completion;
      // Whatever is being opened comes first.
      while (!this.#call((cluster) => cluster.begin(String(text)))) await this.#work();
      const answer = JSON.parse(await this.#work());
      if (typeof answer === "string") throw new Error(answer);
      return answer;
    });
    this.#queue = records.catch(() => {});
    return records;
  }

  /** A fingerprint of everything that has happened in the run. */
  async digest() {
    await this.#caughtUp();
    return this.#call((cluster) => cluster.digest()) ?? Promise.reject(this.#failure);
  }

  /** An address of the app that replays the run, and opens paused at this moment. */
  async link() {
    await this.#caughtUp();
    // A run that is too long is refused, which is no trap.
    return this.#cluster?.link() ?? Promise.reject(this.#failure);
  }

  /** Waits for whatever was given before. A run that has stopped at the memory budget can still be asked about. */
  #caughtUp() {
    return this.exec("").catch(() => {});
  }

  play() {
    this.#playing = true;
    this.#call((cluster) => cluster.play(true));
  }

  pause() {
    this.#playing = false;
    this.#call((cluster) => cluster.play(false));
  }

  next() {
    this.ready.then(() => this.#call((cluster) => cluster.next())).catch(() => {});
  }

  /** Starts the element's script again. After a failure it does so in a new instance. */
  reset() {
    if (this.#failure) this.#restart({});
    else this.#call((cluster) => cluster.reset());
  }

  /** @param {Record<string, string>} overrides */
  #restart(overrides) {
    this.#failure = undefined;
    (this.#loading = this.#load(overrides)).catch(() => {});
  }

  #plan() {
    const script = inlineScript(this);
    this.#sizes.replaceSync(planFigure(this, script).sizes);
    // A script from `src` comes too late to change the height, but not the controls.
    const { controls } = planFigure(this, this.#script ?? script);
    if (controls === undefined) delete this.#root.dataset.controls;
    else this.#root.dataset.controls = controls;
  }

  /** @param {Record<string, string>} overrides in place of attributes */
  async #load(overrides) {
    try {
      const source = this.getAttribute("src");
      const [{ bindings, complete }, styles, fetched] = await Promise.all([
        this.hasAttribute("in-parts") ? instantiateFirst() : instantiate(),
        loadStyles(),
        source === null ? undefined : download(source).then((response) => response.text()),
        pageParsed().then(() => reclaimScript(this)),
      ]);
      const script = (this.#script = fetched ?? inlineScript(this));
      const options = { ...Object.fromEntries([...this.attributes].map(({ name, value }) => [name, value])), script };
      Object.assign(options, { home: appAddress(this.hasAttribute("app")), language: this.#language() }, this.#afresh && { afresh: "" }, overrides);
      this.#shadow.adoptedStyleSheets = [placeholder, this.#sizes, styles];
      await (complete ? this.#startEarly(bindings, complete, options) : this.#start(bindings, options));
    } catch (error) {
      this.#fail("Ringside could not start.", error);
    }
    if (this.#failure) throw this.#failure;
  }

  /**
   * @param {Bindings} bindings
   * @param {Record<string, string>} options
   */
  async #start(bindings, options) {
    this.#afresh = true;
    this.#root = create("div", { className: "ringside" });
    this.#plan();
    this.#shadow.replaceChildren(this.#root);
    this.#cluster = new bindings.Cluster(this.#root, this.#host(), options);
    this.#restyle();
    this.#call((cluster) => cluster.play(this.#playing ?? this.getAttribute("autoplay") !== "false"));
    // The element's own script comes first, as one batch of work.
    await this.#work();
    this.#wake();
    this.#afresh = false;
  }

  /**
   * Starts on the first part of the wasm. If that traps, as it does for a link or a lesson, it starts again on both.
   * @param {Bindings} bindings
   * @param {() => Promise<void>} complete
   * @param {Record<string, string>} options
   */
  async #startEarly(bindings, complete, options) {
    const endInterim = beginInterim(this.#shadow, () => (this.#cluster = undefined));
    this.#early = true;
    await this.#start(bindings, options).catch(() => (this.#cluster = undefined));
    if (!this.#cluster) this.#shadow.replaceChildren(waitingNotice(this.#language()));
    this.#completion = (async () => {
      await complete().finally(() => (this.#early = false));
      if (this.#cluster) return;
      const again = await instantiateFirst();
      await again.complete?.();
      // A link may take any time to open, and its Cancel button must be heard.
      endInterim();
      await this.#start(again.bindings, options);
    })()
      .catch((error) => this.#fail("Ringside could not start.", error))
      .finally(endInterim);
    if (!this.#cluster) await this.#completion;
  }

  /** Works until the text that was begun has finished and no file is awaited. Gives the records as JSON. */
  async #work() {
    let records;
    for (;;) {
      await Promise.all(this.#fetching);
      const json = this.#call((cluster) => cluster.work());
      if (this.#failure || !this.#cluster) throw this.#failure;
      records ??= json;
      if (json !== undefined && this.#fetching.size === 0) return records ?? json;
      await nextTask();
    }
  }

  /** @type {Host["fetch"]} */
  #fetch(name) {
    const asker = this.#cluster;
    const fetching = ownFile(name)
      .then((response) => response.text())
      .then(
        (text) => ({ ok: true, text }),
        (error) => ({ ok: false, text: String(error.message) }),
      )
      .then(({ ok, text }) => {
        this.#fetching.delete(fetching);
        if (this.#cluster === asker) this.#call((cluster) => cluster.receive(name, ok, text));
      });
    this.#fetching.add(fetching);
  }

  /** @returns {Host} */
  #host() {
    return {
      wake: () => this.#wake(),
      record: (recording) => void (this.#backup = recording),
      fail: (message) => this.#trapped(message),
      // Later, because a listener may call back into the instance.
      announce: (name, json) => queueMicrotask(() => announce(this, name, JSON.parse(json))),
      fetch: (name) => this.#fetch(name),
      save: (name, text) => {
        const link = create("a", { download: name, href: URL.createObjectURL(new Blob([text])) });
        link.click();
        URL.revokeObjectURL(link.href);
      },
      // Later, because restyling calls back into the instance.
      toggleTheme: () => queueMicrotask(() => this.#toggleTheme()),
    };
  }

  #toggleTheme() {
    const theme = this.#root.dataset.theme === "dark" ? "light" : "dark";
    this.setAttribute("theme", theme);
    try {
      this.#storage()?.setItem(THEME_KEY, theme);
    } catch {
      // With the storage full, the choice lasts until a reload.
    }
  }

  /** Only the app may use the page's storage, and the browser may deny even that. */
  #storage() {
    try {
      return this.hasAttribute("app") ? localStorage : undefined;
    } catch {
      return undefined;
    }
  }

  #language() {
    return languageOf(this, this.#storage());
  }

  #wake() {
    if (this.#frame || !this.#visible || !this.#cluster) return;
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
    if (this.#early) this.#cluster = undefined;
    else this.#fail("This cluster has stopped, because of a fault in Ringside itself.", cause);
  }

  /**
   * @param {string} headline
   * @param {unknown} cause
   */
  #fail(headline, cause) {
    if (this.#failure) return;
    this.#cluster = undefined;
    this.#failure = new Error(`${headline} ${cause}`);
    this.#shadow.adoptedStyleSheets = [placeholder, this.#sizes];
    const resume = () => {
      this.#playing = false;
      this.#restart({ script: this.#backup, src: "", run: "", lesson: "", afresh: "" });
    };
    this.#shadow.replaceChildren(failureNotice(this.#language(), headline, cause, this.#backup, resume, () => this.reset()));
  }
}
