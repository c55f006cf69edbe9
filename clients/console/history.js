// Explores the datasource that SpecHistory.java has made: node history.js URL SCREENSHOT_FOLDER TOKEN

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch } from "./browser.js";

const [url, screenshots, token] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ extraHTTPHeaders: { Authorization: `Bearer ${token}` } });
page.setDefaultTimeout(60_000);
after(() => browser.close());

/** Shows the days of March from one to another, and returns each chart's total by its name. */
async function explore(first, last, ...measures) {
  const params = new URLSearchParams([
    ["datasource", "visits"],
    ["range", `2026-03-0${first}/2026-03-0${last + 1}`],
    ...measures.map((id) => ["measure", id]),
  ]);
  await page.goto("about:blank");
  await page.goto(`${url}/#/explore?${params}`);
  await page.locator("[aria-busy=false]").waitFor();
  assert.deepEqual(await page.getByRole("alert").allTextContents(), []);
  const heads = await page
    .locator(".series-cards .card-head")
    .evaluateAll((all) =>
      all.map((head) => [head.firstChild.firstChild.data, head.querySelector(".total").title]),
    );
  return Object.fromEntries(heads);
}

test("events are counted in raw rows and by the count of each spec", async () => {
  for (const [first, last, visits, mean] of [
    [2, 2, "6", "20"],
    [3, 3, "6", "30"],
    [4, 4, "6", "40"],
    [2, 3, "12", "25"],
    [2, 4, "18", "30"],
  ]) {
    assert.deepEqual(await explore(first, last, "sum(visits)", "mean(total)"), {
      visits,
      "total per event": mean,
    });
    assert.deepEqual(await page.locator(".amount").allTextContents(), [visits]);
  }
});

test("a mean leaves out the events from before its sum was stored", async () => {
  assert.deepEqual(await explore(2, 4, "mean(added)"), { "added per event": "40" });
});

test("rows that were rolled up without a count give no count of events and no mean", async () => {
  assert.deepEqual(await explore(1, 4, "count()", "sum(total)", "mean(total)"), {
    rows: "10",
    total: "600",
  });
  await page.getByText("were rolled up without a count").waitFor();
  await page.screenshot({ path: join(screenshots, "history.png") });
});

test("buckets are no shorter than the rows that compaction has coarsened", async () => {
  await explore(2, 4);
  assert.equal(await page.getByLabel("Bucket").inputValue(), "P1D");
  await explore(4, 4);
  assert.equal(await page.getByLabel("Bucket").inputValue(), "PT5M");
});
