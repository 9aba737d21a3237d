// Which browser to start, and how.
import { chromium, firefox } from "playwright-core";

/** Without these, Chromium calls home as it starts. */
export const chromiumFlags = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** @param {string} variable */
export function browserPath(variable) {
  const path = process.env[variable];
  if (!path) throw new Error(`Set ${variable} to the browser's path, or run this through scripts/test.`);
  return path;
}

/**
 * Chromium, or with `IN_FIREFOX` set a stock Firefox, through WebDriver BiDi. Playwright is pinned because 1.66 sends a
 * command that Firefox ESR lacks.
 * @param {string} downloadsPath
 */
export const launch = (downloadsPath) =>
  process.env.IN_FIREFOX
    ? firefox.launch({ executablePath: browserPath("FIREFOX"), channel: "moz-firefox", downloadsPath })
    : chromium.launch({ executablePath: browserPath("CHROMIUM"), args: chromiumFlags, downloadsPath });
