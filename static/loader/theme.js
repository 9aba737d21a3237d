// Follows the host page's theme, and the visitor's wish for less motion.

/** Where site generators mark their theme, on `html` or `body`. */
const MARKS = ["class", "data-theme", "data-md-color-scheme", "data-bs-theme"];
const DARK = ["dark", "slate", "navy", "coal", "ayu"];
const LIGHT = ["light", "default", "rust"];

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export function hostTheme() {
  const marks = [document.documentElement, document.body].flatMap((element) =>
    MARKS.flatMap((name) => element?.getAttribute(name)?.split(" ") ?? []),
  );
  if (marks.some((mark) => DARK.includes(mark))) return "dark";
  if (marks.some((mark) => LIGHT.includes(mark))) return "light";
  return darkScheme.matches ? "dark" : "light";
}

/**
 * @param {() => void} changed
 * @returns {() => void} stops watching
 */
export function watchTheme(changed) {
  const observer = new MutationObserver(changed);
  for (const element of [document.documentElement, document.body]) {
    if (element) observer.observe(element, { attributeFilter: MARKS });
  }
  for (const query of [darkScheme, reducedMotion]) query.addEventListener("change", changed);
  return () => {
    observer.disconnect();
    for (const query of [darkScheme, reducedMotion]) query.removeEventListener("change", changed);
  };
}
