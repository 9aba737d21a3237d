// What the element shows when there is no cluster to show: before it has loaded, and after a failure.
import { create, styleSheet } from "./dom.js";
import { say } from "./language.js";
import placeholderText from "./placeholder.css";

export const placeholder = styleSheet(placeholderText);

/** @param {import("./language.js").Language} language */
export function waitingNotice(language) {
  const textContent = say(language, "Starting the cluster");
  return create("div", { className: "notice waiting", role: "status", lang: language, textContent });
}

/**
 * @param {import("./language.js").Language} language
 * @param {string} headline
 * @param {unknown} cause
 * @param {string} script a recording of the run
 * @param {() => void} resume
 * @param {() => void} restart
 */
export function failureNotice(language, headline, cause, script, resume, restart) {
  const notice = create("div", { className: "notice", role: "alert", lang: language });
  notice.append(create("strong", { textContent: say(language, headline) }), create("p", { textContent: String(cause) }));
  if (script) {
    notice.append(
      create("p", { textContent: say(language, "Here is everything that was run, to copy:") }),
      create("textarea", { readOnly: true, ariaLabel: say(language, "Script of the run"), value: script }),
      create("button", { textContent: say(language, "Go back to just before it"), onclick: resume }),
    );
  }
  notice.append(create("button", { textContent: say(language, "Start again"), onclick: restart }));
  return notice;
}
