// How a page uses the declarations. tsc checks it here, and again against the installed package.
import "ringside-cluster";
import type { RingsideRecord } from "ringside-cluster";

const cluster = document.createElement("ringside-cluster");
await cluster.ready;
const records: RingsideRecord[] = await cluster.exec("SELECT * FROM system.local;");
export const cell: string | null | undefined = records[0].rows?.[0][0];
export const address: string = await cluster.link();

cluster.addEventListener("ringside-step", ({ detail }) => detail.number < detail.count && cluster.next());
document.addEventListener("ringside-result", ({ detail }) => detail.error?.kind === "Unavailable" && cluster.pause());

// @ts-expect-error A script is text.
await cluster.exec(["add"]);
// @ts-expect-error A step has no rows.
cluster.addEventListener("ringside-step", ({ detail }) => detail.rows);
