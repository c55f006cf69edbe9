import { bar } from "../charts/bar.js";
import { h, update } from "../core/dom.js";
import { compact, exact } from "../core/format.js";
import {
  cardHead,
  eventText,
  eventValue,
  failure,
  iconButton,
  loading,
  toggle,
} from "../core/widgets.js";
import { change } from "./change.js";
import { chooseValues } from "./choosers.js";
import { measured } from "./measures.js";
import { topQuery } from "./queries.js";
import { showQueries } from "./query-dialog.js";
import { loadTop } from "./top-values.js";
import { filteredValues, toggleValue } from "./view.js";

/** @import { Scene } from "./scene.js" */
/** @import { Value, View } from "./view.js" */

const ROWS = 7;

/** The top values of one dimension. */
export class TopPanel {
  #body = h("div", { class: "top-body" }, loading());
  /** @type {import("./query-dialog.js").Queries} */
  #asked = [];
  #scene;
  #splitter;
  #dimension;
  #change;

  /**
   * @param {string} dimension
   * @param {Scene} scene
   * @param {(changes: Partial<View> | ((view: View) => Partial<View>)) => void} changeView
   */
  constructor(dimension, scene, changeView) {
    this.#dimension = dimension;
    this.#scene = scene;
    this.#change = changeView;
    this.#splitter = iconButton("split", `Split the charts by ${dimension}`, () =>
      changeView((view) => ({ split: view.split === dimension ? "" : dimension })),
    );
    const head = cardHead(
      dimension,
      this.#splitter,
      iconButton("search", `Find values of ${dimension}`, () =>
        chooseValues(this.#scene, dimension, changeView),
      ),
      iconButton("code", `Show the query of ${dimension}`, () => showQueries(this.#asked)),
    );
    const attributes = { class: "card top-values", "aria-label": dimension };
    this.element = h("section", attributes, head, this.#body);
  }

  /**
   * Returns what draws the answers.
   * @param {Scene} scene
   * @param {AbortSignal} signal
   */
  async load(scene, signal) {
    const { view, period, rank } = scene;
    this.#scene = scene;
    /** @type {import("./query-dialog.js").Queries} */
    const asked = [];
    /** @type {(title: string, request: object) => Promise<Map<Value, Record<string, unknown>>>} */
    const ask = (title, request) => {
      asked.push([title, request]);
      return loadTop(request, signal);
    };
    this.#asked = asked;
    const top = await ask("This period", topQuery(scene, period.current, this.#dimension, ROWS));
    const among = [...top.keys()];
    const before =
      view.compares && top.size
        ? await ask(
            "Previous period",
            topQuery(scene, period.previous, this.#dimension, 100 * ROWS, { among }),
          )
        : null;
    const amounts = [...top.values()].map((row) => measured(rank, row));
    const kept = filteredValues(view, this.#dimension, false);
    const rows = among.map((value, index) => {
      const amount = amounts[index] ?? null;
      return this.#row(value, kept.includes(value), [
        bar(amount, amounts),
        h("span", { class: "name" }, eventValue(value)),
        h("span", { class: "amount", title: exact(amount) }, compact(amount)),
        before && change(amount, measured(rank, before.get(value))),
      ]);
    });
    return () =>
      this.#show(
        rows.length
          ? h("ul", { class: kept.length > 0 && "narrowed" }, rows)
          : h("p", { class: "muted" }, "No values"),
      );
  }

  /** @param {unknown} error */
  fail(error) {
    this.#show(failure(error));
  }

  /** @param {HTMLElement} content */
  #show(content) {
    this.#splitter.ariaPressed = String(this.#scene.view.split === this.#dimension);
    update(this.#body, content);
  }

  /**
   * @param {Value} value
   * @param {boolean} isKept
   * @param {import("../core/dom.js").Content} content
   */
  #row(value, isKept, content) {
    const choose = (/** @type {boolean} */ excludes) => () =>
      this.#change((view) => ({ filters: toggleValue(view, this.#dimension, excludes, value) }));
    return h(
      "li",
      {},
      toggle(content, isKept, choose(false), { class: "value", title: eventText(value) }),
      iconButton("exclude", `Exclude ${eventText(value)}`, choose(true)),
    );
  }
}
