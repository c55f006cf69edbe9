import { h, update } from "../core/dom.js";
import { DAY, wallTime } from "../core/format.js";
import { onTheme, paint } from "../core/theme.js";
import { eventValue } from "../core/widgets.js";
import uPlot from "../vendor/uplot.js";

/** @import { Content } from "../core/dom.js" */
/** @import { Zone } from "../core/format.js" */

const FONT = "11px Inter, system-ui, sans-serif";

/**
 * What a picture over time adds to the axes, the tooltip and the resizing that all of them share.
 * @typedef {object} Drawing
 * @property {Zone} zone
 * @property {number} height
 * @property {boolean} [isSampled] whether it has values only at the times of its data
 * @property {(value: number) => string} format of the vertical axis
 * @property {(plot: uPlot) => Content} describe what is under the pointer
 * @property {Pick<uPlot.Options, "series" | "scales" | "cursor" | "hooks">} options
 */

/**
 * @param {HTMLElement} host
 * @param {Drawing} drawing
 * @param {uPlot.AlignedData} data
 * @param {AbortSignal} signal removes the plot
 */
export function createPlot(host, drawing, data, signal) {
  const { zone, height, isSampled, format, describe, options } = drawing;
  const tooltip = h("div", { class: "tooltip", hidden: true });
  const axis = {
    font: FONT,
    stroke: () => paint("--muted"),
    ticks: { show: false },
    grid: { stroke: () => paint("--grid"), width: 1 },
  };
  const plot = new uPlot(
    {
      ...options,
      width: host.clientWidth,
      height,
      ms: 1,
      padding: [10, 30, 0, 0],
      legend: { show: false },
      tzDate: (millis) =>
        zone === "utc" ? uPlot.tzDate(new Date(millis), "Etc/UTC") : new Date(millis),
      axes: [
        {
          ...axis,
          size: 28,
          // Among a few daily values, a tick at noon would suggest one that is not there.
          space: (self, _, __, ___, width) =>
            isSampled ? Math.max(76, (0.9 * width) / Math.max(3, self.data[0].length - 1)) : 76,
          grid: { show: false },
          values: (_, ticks, __, ___, step) => ticks.map((tick) => tickLabel(tick, step, zone)),
        },
        { ...axis, size: 56, space: 34, values: (_, ticks) => ticks.map(format) },
      ],
      hooks: { ...options.hooks, setCursor: [(self) => showTooltip(self, tooltip, describe)] },
    },
    data,
    host,
  );
  plot.over.append(tooltip);
  const resizing = new ResizeObserver(() => {
    if (host.clientWidth && host.clientWidth !== plot.width) {
      plot.setSize({ width: host.clientWidth, height });
    }
  });
  resizing.observe(host);
  onTheme(() => plot.redraw(), signal);
  signal.addEventListener("abort", () => {
    resizing.disconnect();
    plot.destroy();
  });
  return plot;
}

/**
 * @param {string} color a variable of the style sheet
 * @param {string | null} label
 * @param {string} value
 */
export function legendEntry(color, label, value = "") {
  return h(
    "div",
    { class: "entry" },
    h("i", { class: "swatch", style: { background: `var(${color})` } }),
    eventValue(label),
    value && h("b", {}, value),
  );
}

/**
 * @param {number} millis
 * @param {number} step between ticks
 * @param {Zone} zone
 */
function tickLabel(millis, step, zone) {
  const { year, day, clock } = wallTime(millis, zone);
  if (step >= 28 * DAY) {
    return `${day.split(" ")[1]} ${year}`;
  }
  return step >= DAY || clock === "00:00" ? day : clock;
}

/**
 * @param {uPlot} plot
 * @param {HTMLElement} tooltip
 * @param {Drawing["describe"]} describe
 */
function showTooltip(plot, tooltip, describe) {
  const { left = -1, top = 0 } = plot.cursor;
  // Charts share their cursor, but only the one in use explains it.
  const isInUse = left >= 0 && plot.root.parentElement?.matches(":hover, :focus-visible");
  const content = isInUse && describe(plot);
  tooltip.hidden = !content;
  if (content) {
    update(tooltip, content);
    const fitsRight = left + 14 + tooltip.offsetWidth < plot.over.clientWidth;
    const x = fitsRight ? left + 14 : Math.max(-48, left - 14 - tooltip.offsetWidth);
    const y = Math.max(0, Math.min(top, plot.over.clientHeight - tooltip.offsetHeight));
    tooltip.style.translate = `${x}px ${y}px`;
  }
}
