// Runnable code blocks. A block whose first line is `-- @run` gets a Run button, and the results beneath it. The mark
// is a comment because every site generator passes that on, and the block itself is never touched.
import blockStyles from "./blocks.css";
import { codeText, pageParsed } from "./code.js";
import { announce, create, keepKeys, styleSheet } from "./dom.js";
import { languageOf, say } from "./language.js";

const MARK = /^\s*-- @run(?:[ \t]+(\S+)|\s|$)/;
export const RUNNER = "ringside-run";

const styles = styleSheet(blockStyles);

/** @param {Element | null} element */
function isRunnable(element) {
  return (
    element?.localName === "pre" &&
    element.textContent.includes("@run") &&
    !element.closest("ringside-cluster") &&
    MARK.test(codeText(element))
  );
}

/**
 * The cluster with this id, else the nearest before the block, else the page's first.
 * @param {Element} block
 * @param {string | undefined} id
 */
function clusterFor(block, id) {
  const clusters = [...document.querySelectorAll("ringside-cluster")];
  if (id) return clusters.find((cluster) => cluster.id === id);
  const before = clusters.findLast((cluster) => block.compareDocumentPosition(cluster) & Node.DOCUMENT_POSITION_PRECEDING);
  return before ?? clusters[0];
}

/** Runs the block that it follows. */
export class RingsideRun extends HTMLElement {
  #button = create("button", { onclick: () => this.#run() });
  #output = create("div", { role: "log" });

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [styles];
    shadow.append(this.#button, this.#output);
    keepKeys(shadow);
  }

  connectedCallback() {
    this.#button.textContent = say(languageOf(this), "Run");
    this.#output.ariaLabel = say(languageOf(this), "Result");
  }

  async #run() {
    if (this.#button.ariaDisabled || !this.previousElementSibling) return;
    this.#button.ariaDisabled = "true";
    const results = await this.#results(codeText(this.previousElementSibling)).catch((error) => [
      { ok: false, text: String(error.message) },
    ]);
    const printed = results.filter(({ text }) => text.trim());
    this.#output.replaceChildren(
      ...(printed.length > 0 ? printed : [{ ok: true, text: say(languageOf(this), "Done.") }]).map(({ ok, text }) =>
        create("pre", { className: ok ? "" : "bad", tabIndex: 0, textContent: text.replace(/^\n+|\n+$/g, "") }),
      ),
    );
    this.#button.ariaDisabled = null;
  }

  /** @param {string} script */
  async #results(script) {
    const id = MARK.exec(script)?.[1];
    const cluster = clusterFor(this, id);
    if (!cluster) throw new Error(`The page has no <ringside-cluster${id ? ` id="${id}"` : ""}> to run this block on.`);
    const records = await cluster.exec(script);
    for (const detail of records) announce(cluster, "ringside-result", detail);
    return records;
  }
}

/** @param {Element} pre */
function equip(pre) {
  const runner = pre.nextElementSibling?.localName === RUNNER ? pre.nextElementSibling : undefined;
  if (!isRunnable(pre)) runner?.remove();
  else if (!runner) pre.after(document.createElement(RUNNER));
}

/** Equips the page's blocks, and those that come later, as on a site that turns pages without reloading. */
export async function watchBlocks() {
  await pageParsed();
  document.querySelectorAll("pre").forEach(equip);
  new MutationObserver((changes) => {
    const blocks = new Set();
    for (const { target, addedNodes, nextSibling } of changes) {
      blocks.add((target instanceof Element ? target : target.parentElement)?.closest("pre"));
      for (const node of addedNodes) {
        if (node instanceof Element) [node, ...node.querySelectorAll("pre")].forEach((element) => blocks.add(element));
      }
      if (nextSibling instanceof RingsideRun && !isRunnable(nextSibling.previousElementSibling)) nextSibling.remove();
    }
    for (const block of blocks) if (block?.localName === "pre" && block.isConnected) equip(block);
  }).observe(document.documentElement, { childList: true, characterData: true, subtree: true });
}
