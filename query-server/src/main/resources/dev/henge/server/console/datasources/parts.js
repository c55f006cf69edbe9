// What the pages of datasources share.

import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { address } from "../core/route.js";
import { empty, linkButton } from "../core/widgets.js";

export const SUPERVISORS = "druid/indexer/v1/supervisor";

/** @type {Record<string, [text: string, tone: string]>} */
const STATES = {
  PENDING: ["Waiting for its topic", "warning"],
  RUNNING: ["Running", "good"],
  FAILED: ["Failed", "bad"],
  STOPPING: ["Stopping", ""],
  SUSPENDED: ["Suspended", "warning"],
  TERMINATED: ["Not reading", ""],
};

/** @param {{state: string, problems: string[]}} datasource */
export function stateBadge({ state, problems }) {
  const [text, tone] =
    problems.length && state !== "PENDING"
      ? ["Needs attention", "bad"]
      : (STATES[state] ?? [state, ""]);
  return badge(text, tone);
}

/**
 * @param {string} text
 * @param {string} tone
 */
export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, text);
}

export function connectButton() {
  return linkButton([icon("plus"), "Connect a topic"], address("connect"));
}

/** @param {import("../core/api.js").Caller} caller */
export function noDatasources(caller) {
  return caller.role === "admin"
    ? empty(
        "No datasources yet",
        ["Connect a Kafka topic, or load a file with ", h("code", {}, "henge load"), "."],
        connectButton(),
      )
    : empty(
        "No datasources to show",
        "None exists that you may read. An admin can give you access.",
      );
}

/**
 * @param {import("../core/dom.js").Content} title
 * @param {import("../core/dom.js").Content[]} beside
 */
export function subpageHead(title, ...beside) {
  const up = h("a", { href: address("datasources") }, "Datasources");
  return h(
    "div",
    { class: "page-head" },
    h("div", { class: "trail" }, up, h("h1", {}, title)),
    beside,
  );
}
