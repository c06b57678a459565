// DOM helpers and shared components. Strings are always inserted as text nodes and never parsed as markup.

const getElement = (id) => document.getElementById(id);

// Replace the children of `parent`. Nested arrays are flattened, and false, null and undefined are skipped.
function setChildren(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return parent;
}

// An attribute whose name starts with "on" is added as an event listener.
function configureElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return setChildren(element, children);
}

const createElement = (tag, attributes = {}, ...children) =>
  configureElement(document.createElement(tag), attributes, children);

const createSvgElement = (tag, attributes = {}, ...children) =>
  configureElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const renderHeading = (text) => createElement("h2", { dir: "auto" }, text);
const renderHeadingRow = (heading, control) => createElement("div", { class: "row heading-row" }, heading, control);
const renderMutedText = (...children) => createElement("p", { class: "muted" }, children);
const renderNotice = (...children) => createElement("p", { class: "notice" }, children);
const renderBold = (text) => createElement("b", {}, text);
const renderButton = (text, onclick) => createElement("button", { class: "link-button", onclick }, text);
const renderBar = (fraction, className = "") =>
  createElement("span", { class: `bar ${className}`, style: `--fraction: ${fraction}` });
const renderTotal = (count, noun, plural = `${noun}s`) =>
  createElement("li", {}, renderBold(formatInteger(count)), " ", count === 1 ? noun : plural);

// <bdi> stops a right-to-left `name` from reordering the sentence around it.
const renderName = (name) => createElement("bdi", {}, name);

// A chip is the button of one item. Its outline shows that a label such as "salt + vinegar" is a single item.
function renderChip(item) {
  const attributes = {
    class: item.isCategory ? "chip category" : "chip",
    dir: "auto",
    "data-code": item.code,
    "aria-current": item.code === viewState.item,
  };
  return createElement("button", attributes, item.label);
}

const renderChips = (items, separator = "") =>
  items.map((item, index) => [index > 0 && separator, renderChip(item), " "]);

// Append the first `pageSize` of `rows` to `container`, and return the button that appends the next page.
function paginateRows(container, rows, pageSize, renderRow) {
  const moreButton = renderButton("", () => {
    const firstNewIndex = container.children.length;
    appendPage();
    if (moreButton.hidden) container.children[firstNewIndex].querySelector("button").focus({ preventScroll: true });
  });
  function appendPage() {
    const offset = container.children.length;
    container.append(...rows.slice(offset, offset + pageSize).map(renderRow));
    const remainingCount = rows.length - container.children.length;
    moreButton.hidden = remainingCount === 0;
    moreButton.textContent = `Show more (${formatInteger(remainingCount)} left)`;
  }
  appendPage();
  return moreButton;
}

function renderPaginatedList(className, rows, pageSize, renderRow) {
  const list = createElement("ul", { class: className });
  return [list, paginateRows(list, rows, pageSize, renderRow)];
}
