/* exported element, shape, byId, list, table, titled, tone */

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (child) {
      node.append(child);
    }
  }
  return node;
}

/** @type {(tag: string, attributes?: Record<string, string | number>, children?: Child[]) => HTMLElement} */
const element = (tag, attributes = {}, children = []) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Record<string, string | number>, children?: Child[]) => SVGElement} */
const shape = (tag, attributes, children = []) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(items: string[]) => HTMLElement} */
const list = (items) => element('ul', {}, items.map((item) => element('li', {}, [item])));

/** @type {(heading: string, content: Child) => HTMLElement} */
const titled = (heading, content) => element('div', {}, [element('h3', {}, [heading]), content]);

/** @type {(row: Row) => string} */
const tone = (row) => (row.fails ? 'fails' : row.verdict);

/**
 * @param {Record<string, string>} columns Each heading, with the class of its cells.
 * @param {Child[][]} rows
 * @returns {HTMLElement}
 */
function table(columns, rows) {
  const classes = Object.values(columns);
  const headings = Object.entries(columns).map(([name, kind]) =>
    element('th', {class: kind === 'number' ? kind : ''}, [name]));
  const lines = rows.map((cells) =>
    element('tr', {}, cells.map((cell, index) => element('td', {class: classes[index]}, [cell]))));
  return element('div', {class: 'scroll'}, [element('table', {}, [element('tr', {}, headings), ...lines])]);
}
