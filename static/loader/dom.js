// Small helpers for the few nodes that the loader makes itself.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * A sheet to adopt. A strict content-security policy refuses `<style>`, but not this.
 * @param {string} text
 */
export function styleSheet(text) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  return sheet;
}

/** Lets the page breathe. Unlike a timer, a message is not delayed in a hidden tab. */
export function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

/**
 * Keeps the keys pressed in a shadow root from the page. Documentation sites turn pages and open search on single keys.
 * @param {ShadowRoot} shadow
 */
export function keepKeys(shadow) {
  for (const type of ["keydown", "keyup", "keypress"]) shadow.addEventListener(type, (event) => event.stopPropagation());
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {unknown} detail
 */
export function announce(element, name, detail) {
  element.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
}
