// Pages are built from nodes and never from markup, so a value from an event can only be text.

/** @typedef {Node | string | number | null | undefined | false | Content[]} Content */
/** @typedef {(event: any) => unknown} Listener */
/** @typedef {Record<string, string | number | boolean | null | undefined | Listener | Record<string, string>>} Attributes */

/** The names of each element's listeners, such as "onclick". @type {WeakMap<Element, string[]>} */
const listeners = new WeakMap();

/**
 * Makes an element. A function becomes a listener, an object the style, and false no attribute.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      Reflect.set(element, name, value);
      listeners.set(element, [...(listeners.get(element) ?? []), name]);
    } else if (value && typeof value === "object") {
      for (const [property, setting] of Object.entries(value)) {
        element.style.setProperty(property, setting);
      }
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  for (const node of nodes(content)) {
    element.appendChild(node);
  }
  return element;
}

/**
 * Makes a region look like the content while keeping its elements, so that a live refresh loses
 * neither the focus, a selection nor a click. A listener must use the event's target, since the
 * element that it was made with may be dropped.
 * @param {HTMLElement} region
 * @param {Content[]} content
 */
export function update(region, ...content) {
  const hadFocus = region.contains(document.activeElement);
  patchChildren(region, nodes(content));
  if (hadFocus && !region.contains(document.activeElement)) {
    region.tabIndex = -1;
    region.focus({ preventScroll: true });
  }
}

/**
 * @param {Content} content
 * @param {Node[]} found
 */
function nodes(content, found = []) {
  if (Array.isArray(content)) {
    for (const part of content) {
      nodes(part, found);
    }
  } else if (content instanceof Node) {
    found.push(content);
  } else if (content || content === 0) {
    found.push(document.createTextNode(String(content)));
  }
  return found;
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  const present = children(parent);
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) {
      parent.append(node);
    } else if (old.nodeName !== node.nodeName) {
      old.replaceWith(node);
    } else if (old instanceof Element && node instanceof Element) {
      patchElement(old, node);
    } else if (old.nodeValue !== node.nodeValue) {
      old.nodeValue = node.nodeValue;
    }
  });
  for (const surplus of present.slice(wanted.length)) {
    surplus.remove();
  }
}

/**
 * Several times quicker than spreading childNodes.
 * @param {Element} parent
 */
function children(parent) {
  const all = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    all.push(child);
  }
  return all;
}

/**
 * @param {Element} old
 * @param {Element} wanted
 */
function patchElement(old, wanted) {
  // Icons are many, and have no listeners.
  if (old instanceof SVGElement && old.isEqualNode(wanted)) {
    return;
  }
  for (const name of old.getAttributeNames().concat(wanted.getAttributeNames())) {
    const value = wanted.getAttribute(name);
    // Whether a disclosure is open is the user's choice.
    if (value === old.getAttribute(name) || name === "open") {
      continue;
    }
    if (name === "style" && old instanceof HTMLElement) {
      // The content security policy allows this, but not the attribute.
      old.style.cssText = value ?? "";
    } else if (value === null) {
      old.removeAttribute(name);
    } else {
      old.setAttribute(name, value);
    }
  }
  const names = listeners.get(wanted) ?? [];
  for (const name of [...(listeners.get(old) ?? []), ...names]) {
    Reflect.set(old, name, Reflect.get(wanted, name));
  }
  listeners.set(old, names);
  const chosen = wanted instanceof HTMLSelectElement ? wanted.value : "";
  patchChildren(old, children(wanted));
  if (old instanceof HTMLSelectElement && old.value !== chosen) {
    old.value = chosen;
  } else if (old instanceof HTMLInputElement && wanted instanceof HTMLInputElement) {
    old.checked = wanted.checked;
  }
}
