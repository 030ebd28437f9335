// @ts-check
// Views describe what they show with `h`, and `render` makes the page match. Text reaches the page through text nodes
// alone. Elements are kept and updated, so a refresh leaves focus, selection and scrolling as they were.

/**
 * An attribute that is false or undefined is left out. A function handles the event that its name gives.
 * `key` tells siblings apart, and `checked` sets the property.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Props
 * @typedef {{tag: string, props: Props, children: (Tag | string)[]}} Tag
 * @typedef {Tag | string | number | false | null | undefined} Child
 * @typedef {Child | Content[]} Content
 */

const svgNamespace = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Tag>} What each element was last made to match. */
const shown = new WeakMap();

/**
 * @param {string} selector A tag name, with any classes: "p.note.bad".
 * @param {Props} props
 * @param {Content[]} content
 * @returns {Tag}
 */
export function h(selector, props = {}, ...content) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || undefined }, children: flatten(content) };
}

/**
 * @param {Content} content
 * @returns {(Tag | string)[]}
 */
function flatten(content) {
  if (Array.isArray(content)) return content.flatMap(flatten);
  if (typeof content === "number") return [String(content)];
  return content ? [content] : [];
}

/**
 * @param {Element} parent
 * @param {Content} content
 */
export function render(parent, content) {
  const children = flatten(content);
  const spare = Map.groupBy([...parent.childNodes], (node) => identity(shown.get(node) ?? ""));
  const nodes = children.map((child) => spare.get(identity(child))?.shift() ?? create(parent, child));
  for (const node of [...spare.values()].flat()) node.remove();

  let next = parent.firstChild;
  nodes.forEach((node, i) => {
    update(node, children[i]);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  });
}

/** @param {Tag | string} child */
function identity(child) {
  return typeof child === "string" ? "" : `${child.tag} ${child.props.key ?? ""}`;
}

/**
 * @param {Element} parent
 * @param {Tag | string} child
 */
function create(parent, child) {
  if (typeof child === "string") return document.createTextNode(child);
  return document.createElementNS(child.tag === "svg" ? svgNamespace : parent.namespaceURI, child.tag);
}

/**
 * @param {Node} node
 * @param {Tag | string} child
 */
function update(node, child) {
  if (typeof child === "string") {
    if (node.nodeValue !== child) node.nodeValue = child;
    return;
  }
  const element = /** @type {Element} */ (node);
  const before = shown.get(element)?.props ?? {};
  for (const name of Object.keys({ ...before, ...child.props })) {
    const value = child.props[name];
    if (name.startsWith("on") || name === "checked") Reflect.set(element, name, value ?? null);
    else if (name === "key" || value === before[name]) continue;
    else if (value === false || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  shown.set(element, child);
  render(element, child.children);
}
