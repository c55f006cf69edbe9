const SVG = "http://www.w3.org/2000/svg";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  alert: "M8 2.5 14 13H2zM8 6.5v3M8 11.2v.1",
  check: "m3 8.5 3.2 3L13 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  code: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
  compare: "M2 5.5h10.5M10 3l2.5 2.5L10 8M14 10.5H3.5M6 8l-2.5 2.5L6 13",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  download: "M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M3 13.5h10",
  exclude: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M4.2 4.2l7.6 7.6",
  info: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.5V11M8 5.2v.1",
  leave: "M6.5 2.5H3v11h3.5M10.5 5l3 3-3 3M13.5 8H6.5",
  moon: "M13.3 9.7A5.6 5.6 0 0 1 6.3 2.7a5.7 5.7 0 1 0 7 7",
  play: "M4.5 3v10l8-5z",
  plus: "M8 3v10M3 8h10",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.4 10.4l3.1 3.1",
  sliders: "M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4",
  split: "M2 8h3.5L9 4h5M5.5 8 9 12h5",
  stop: "M4 4h8v8H4z",
  sun: "M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @type {Map<IconName, SVGElement>} */
const originals = new Map();

/** @param {IconName} name */
export function icon(name) {
  const original = originals.get(name) ?? draw(name);
  originals.set(name, original);
  return original.cloneNode(true);
}

/** @param {IconName} name */
function draw(name) {
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("viewBox", "0 0 16 16");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", "true");
  picture.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return picture;
}
