// What the element shows when there is no cluster to show: before it has loaded, and after a failure.
import { create, styleSheet } from "./dom.js";
import placeholderText from "./placeholder.css";

export const placeholder = styleSheet(placeholderText);

export function waitingNotice() {
  return create("div", { className: "notice waiting", role: "status", textContent: "Starting the cluster" });
}

/**
 * @param {string} headline
 * @param {unknown} cause
 * @param {string} script everything that was run
 * @param {() => void} restart
 */
export function failureNotice(headline, cause, script, restart) {
  const notice = create("div", { className: "notice", role: "alert" });
  notice.append(create("strong", { textContent: headline }), create("p", { textContent: String(cause) }));
  if (script) {
    notice.append(
      create("p", { textContent: "Here is everything that was run, to copy:" }),
      create("textarea", { readOnly: true, ariaLabel: "Script of the run", value: script }),
    );
  }
  notice.append(create("button", { textContent: "Start again", onclick: restart }));
  return notice;
}
