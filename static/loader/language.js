// Chooses an element's language, and has the few sentences that are needed before or without the catalog.

/** @typedef {"en" | "zh"} Language */

/** The switch in the app stores its choice here: see src/view/course/mod.rs. */
const LANGUAGE_KEY = "ringside-language";

/** @type {Record<string, string>} */
const CHINESE = {
  "Starting the cluster": "正在启动集群",
  "Ringside could not start.": "Ringside 无法启动。",
  "This cluster has stopped, because of a fault in Ringside itself.": "由于 Ringside 自身的故障，此集群已停止。",
  "Here is everything that was run, to copy:": "以下是运行过的全部内容，可供复制：",
  "Script of the run": "本次运行的脚本",
  "Go back to just before it": "回到故障发生之前",
  "Start again": "重新开始",
  Run: "运行",
  Result: "结果",
  "Done.": "完成。",
};

/**
 * The first that Ringside speaks of: the visitor's choice in the app, the element's `lang`, a Chinese page's, and the
 * browser's. A page that says it is English is not asked, since most templates say so.
 * @param {Element} element
 * @param {Storage} [storage]
 * @returns {Language}
 */
export function languageOf(element, storage) {
  const page = element.closest("[lang]")?.getAttribute("lang")?.match(/^zh.*/i)?.[0];
  const wishes = [storage?.getItem(LANGUAGE_KEY), element.getAttribute("lang"), page, ...navigator.languages];
  return wishes.find((tag) => /^(en|zh)\b/i.test(tag ?? ""))?.toLowerCase().startsWith("zh") ? "zh" : "en";
}

/**
 * @param {Language} language
 * @param {string} english
 */
export const say = (language, english) => (language === "zh" && CHINESE[english]) || english;
