// The entry of embed.js, which makes embed.html's element from the address. That address may come from anyone, so it
// sets only these attributes, and names no file outside this folder.
import { create, styleSheet } from "./dom.js";
import { isOwnName } from "./files.js";

const SETTINGS = ["view", "seed", "theme", "lang", "autoplay", "controls", "run"];
const FILES = ["src", "lesson"];

function show() {
  const options = new Map([location.search, location.hash].flatMap((part) => [...new URLSearchParams(part.slice(1))]));
  const stranger = FILES.find((name) => options.has(name) && !isOwnName(options.get(name)?.replace(/&step=\d+$/, "") ?? ""));
  if (stranger) {
    const textContent = `In an iframe, ${stranger} must name a file in the folder of embed.html.`;
    return document.body.replaceChildren(create("p", { role: "alert", textContent }));
  }
  const element = create("ringside-cluster", { textContent: options.get("script") ?? "" });
  for (const [name, value] of options) if ([...SETTINGS, ...FILES].includes(name)) element.setAttribute(name, value);
  document.body.replaceChildren(element);
}

document.adoptedStyleSheets = [styleSheet("body, ringside-cluster { margin: 0; font-family: system-ui; --ringside-height: 100dvh; }")];
addEventListener("hashchange", show);
show();
