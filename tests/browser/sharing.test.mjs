// Links, files and the run that the app keeps, each opened as a visitor would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { button, cluster, exec, node, ready, start } from "./harness.mjs";

let site;
before(async () => (site = await start()));
after(() => site.stop());

const digest = (page) => cluster(page).evaluate((element) => element.digest());
const link = (page) => cluster(page).evaluate((element) => element.link());
const transcript = (page) => page.getByRole("log", { name: "Transcript" });
const cities = async (page) => (await exec(page, "SELECT city FROM users WHERE login = 'mine';"))[0].rows.flat();
const put = (page, city) => exec(page, `INSERT INTO users (login, city) VALUES ('mine', '${city}');`);
const saved = (name) => readFileSync(`tests/saved/format-1/${name}`, "utf8");

async function visit(page, address = site.address) {
  await page.goto("about:blank");
  await page.goto(address);
  await ready(page);
  return page;
}

async function reload(page) {
  await page.reload();
  await ready(page);
}

/** A paused run made by clicks, typing and time passing. */
async function busyApp() {
  const { page, errors } = await site.app();
  await button(page, "Add node").click();
  await node(page, "n2").click();
  await button(page, "Crash").click();
  await put(page, "</script> & 环");
  await exec(page, "run 2s\nSELECT * FROM users WHERE login = 'mine';");
  await button(page, "Pause").click();
  await button(page, "Play").waitFor();
  return { page, errors };
}

test("a link gives a fresh profile the same results and state, paused", async () => {
  const { page, errors } = await busyApp();
  await button(page, "Share").click();
  await page.getByText("holds everything typed").waitFor();
  const address = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.keyboard.press("Escape");
  assert.equal(address, await link(page));

  const other = await site.blank();
  await visit(other.page, address);
  await button(other.page, "Play").waitFor();
  assert.equal(await digest(other.page), await digest(page));
  assert.equal(await transcript(other.page).innerText(), await transcript(page).innerText());
  // The join that was under way goes on in both.
  const future = "run 90s\nnodetool status\nSELECT * FROM users;";
  assert.deepEqual(await exec(other.page, future), await exec(page, future));
  assert.deepEqual([...errors, ...other.errors], []);
  await Promise.all([page.close(), other.page.close()]);
});

test("seeking back and playing forward gives the same digest", async () => {
  const { page } = await busyApp();
  const [before, timeline] = [await digest(page), page.getByRole("slider", { name: "Timeline" })];
  await timeline.fill("5");
  await page.getByText("This is the past").waitFor();
  const [past, address] = [await digest(page), await link(page)];
  assert.notEqual(past, before);
  await button(page, "Play").click();
  await page.waitForTimeout(300);
  await button(page, "Pause").click();
  await timeline.fill("1000");
  assert.equal(await digest(page), before);

  await visit(page, address);
  assert.equal(await digest(page), past);
  await page.close();
});

test("a saved file opens again, and so do the links, files and kept runs of format 1", async () => {
  const { page } = await busyApp();
  await button(page, "Share").click();
  const file = await site.downloaded(() => button(page, "Save as a file").click());
  const before = await digest(page);
  await page.keyboard.press("Escape");
  await put(page, "later");
  await button(page, "Share").click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Open a file").click()]);
  await chooser.setFiles(file);
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  assert.equal(await digest(page), before);

  await visit(page, `${site.address}#${saved("link.txt").trim()}`);
  assert.deepEqual(await cities(page), ["it's\\n环"]);
  await page.close();
  const other = await site.blank();
  await other.page.addInitScript((text) => localStorage.setItem("ringside-run-3", text), saved("kept.txt"));
  assert.deepEqual(await cities(await visit(other.page)), ["it's\\n环"]);
  await other.page.close();
});

test("the run outlives a reload, a link, a damaged link and a second tab", async () => {
  const context = await site.profile();
  const first = await visit(await context.newPage());
  await put(first, "for the link");
  const address = await link(first);
  await put(first, "first");
  await reload(first);
  assert.deepEqual(await cities(first), ["first"]);

  const guest = await visit(await context.newPage(), address);
  await put(guest, "guest");
  await reload(guest);
  assert.deepEqual(await cities(guest), ["guest"]);
  assert.deepEqual(await cities(await visit(guest)), ["first"]);

  for (const damaged of [address.slice(0, -40), address.replace(/(run=.{60})..../, "$1zzzz")]) {
    await visit(guest, damaged);
    await guest.getByRole("alert").getByText("cut off or damaged").waitFor();
    assert.deepEqual(await cities(guest), ["first"]);
  }

  // Pasted into a tab that has a run of its own.
  await put(first, "first");
  await first.goto(address);
  await reload(first);
  assert.deepEqual(await cities(first), ["for the link"]);
  await first.evaluate(() => new Promise((resolve) => (addEventListener("hashchange", () => resolve()), history.back())));
  await reload(first);

  await put(await visit(guest), "second tab");
  await reload(first);
  assert.deepEqual(await cities(first), ["first"]);
  await reload(guest);
  assert.deepEqual(await cities(guest), ["second tab"]);
  await context.close();
});

test("storage that is full or denied is reported, and a long run is offered as a file", async () => {
  const full = () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  };
  const denied = () => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("", "SecurityError");
      },
    });
  };
  for (const fault of [full, denied]) {
    const { page } = await site.blank();
    await page.addInitScript(fault);
    await put(await visit(page), "unkept");
    await page.getByRole("alert").getByText("storage is full or denied").waitFor();
    if (fault === denied) {
      await put(page, Array.from({ length: 4000 }, () => crypto.randomUUID()).join(""));
      await assert.rejects(link(page), /A link holds at most/);
      await button(page, "Share").click();
      await page.getByText("too long for a link").waitFor();
    }
    await page.close();
  }
});

test("why leads to the fault, what if leaves it out, and undo and redo go both ways", async () => {
  const { page, errors } = await site.app();
  await button(page, "Pause").click();
  await exec(page, "CONSISTENCY ALL\nstop n2\nSELECT * FROM users WHERE login = 'alice';");
  // The app shows a result some frames after `exec` has given it.
  await transcript(page).getByText("Cannot achieve consistency level ALL").waitFor();
  await transcript(page).getByRole("button", { name: "Why?" }).last().click();
  const why = page.getByRole("region", { name: "Why did I get this?" });
  await why.getByText("believed n2 down").waitFor();
  await why.getByRole("button", { name: "Without stop n2" }).click();
  await page.getByRole("row", { name: /SELECT.*Unavailable.*alice/ }).waitFor();
  await button(page, "Go on from the changed run").click();
  await node(page, "n2, up").waitFor();
  await button(page, "Undo").click();
  await node(page, "n2, down").waitFor();
  await button(page, "Undo").click();
  await node(page, "n2, up").waitFor();
  await button(page, "Redo").click();
  await node(page, "n2, down").waitFor();
  assert.deepEqual(errors, []);
  await page.close();
});
