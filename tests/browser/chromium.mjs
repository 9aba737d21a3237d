// Which Chromium to start, and how.

/** Without these, Chromium calls home as it starts. */
export const chromiumFlags = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function chromiumPath() {
  if (!process.env.CHROMIUM) throw new Error("Set CHROMIUM to the browser's path, or run this through scripts/test.");
  return process.env.CHROMIUM;
}
