// The moments in which the app is on screen, and the rest of its wasm still on the way.

/** These are held back, and delivered once there is code to answer them. */
const HELD = ["click", "input", "change", "keydown", "submit", "close"];
/** These say nothing that their successors will not say again. */
const PASSING = ["pointerenter", "pointerleave", "pointermove", "pointerdown", "pointerup", "dragover", "drop", "focus", "blur"];

/**
 * @param {ShadowRoot} shadow
 * @param {() => void} trapped told of a trap in code that the browser called, such as a render
 * @returns {() => void} ends the interim
 */
export function beginInterim(shadow, trapped) {
  const ending = new AbortController();
  const options = { capture: true, signal: ending.signal };
  /** Each with its target, which an event forgets if that is in a shadow root. @type {Map<Event, EventTarget | null>} */
  const held = new Map();
  /** @param {Event} event */
  const hold = (event) => {
    event.stopPropagation();
    if (!HELD.includes(event.type)) return;
    held.set(event, event.target);
    // The console would take it for a line break.
    if (event instanceof KeyboardEvent && event.key === "Enter" && event.target instanceof HTMLTextAreaElement) event.preventDefault();
    if (event.type === "click") shadow.firstElementChild?.classList.add("awaited");
  };
  for (const type of [...HELD, ...PASSING]) shadow.addEventListener(type, hold, options);
  addEventListener("error", (event) => event.error instanceof WebAssembly.RuntimeError && (event.preventDefault(), trapped()), options);
  return () => {
    ending.abort();
    shadow.firstElementChild?.classList.remove("awaited");
    for (const [event, target] of held) target?.dispatchEvent(Reflect.construct(event.constructor, [event.type, event]));
    held.clear();
  };
}
