// Reads script text out of a page. src/runner/html.rs reads it in the same way, for `ringside check`.

/**
 * The text of a code block, whatever a highlighter has made of it.
 * @param {Element} pre
 */
export function codeText(pre) {
  const copy = /** @type {Element} */ ((pre.querySelector("code") ?? pre).cloneNode(true));
  for (const number of copy.querySelectorAll(".linenos, .lineno")) number.remove();
  for (const lineBreak of copy.querySelectorAll("br")) lineBreak.replaceWith("\n");
  return copy.textContent ?? "";
}

/**
 * The script written inside an element: in a `<script>`, in a code block, or as plain text.
 * @param {Element} element
 */
export function inlineScript(element) {
  const script = element.querySelector("script");
  // The last, because a table of line numbers comes first.
  const pre = [...element.querySelectorAll("pre")].at(-1);
  return (!script && pre ? codeText(pre) : (script ?? element).textContent) ?? "";
}

/**
 * Python's Markdown, and so MkDocs, puts each of the element's tags in a paragraph of its own. That leaves the element
 * empty, with its script after it and then an empty paragraph. This puts the script back.
 * @param {Element} element
 */
export function reclaimScript(element) {
  const script = element.matches("p > :only-child") && !element.innerHTML.trim() && element.parentElement?.nextElementSibling;
  const isCode = script && (script.matches("pre, script[type='text/plain']") || script.querySelector("pre"));
  if (isCode && script.nextElementSibling?.matches("p:empty")) element.append(script);
}

/** Resolves once the parser has read the whole page, and so each element's text. */
export async function pageParsed() {
  if (document.readyState !== "loading") return;
  await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
}
