// The entry point: renders the sections whose state has changed, and registers the page's event listeners.

// Each entry is an element id, its render function, and the state keys that it depends on in addition to "group".
// A section is hidden if its function returns no nodes.
const SECTIONS = [
  ["totals", renderTotals, []],
  ["thresholds", renderThresholds, []],
  ["url-warnings", renderUrlWarnings, ["item"]],
  ["matches", renderMatches, ["search"]],
  ["related", renderRelatedLists, ["search"]],
  ["bundles", renderBundles, ["search", "bundleOrder"]],
  ["items", renderItems, ["search"]],
  ["item-panel", renderItemPanel, ["item", "bundleOrder", "linkOrder"]],
  ["network", renderNetwork, ["search", "width"]],
  ["links", renderLinks, ["search", "linkOrder"]],
  ["scatter", renderScatterPlot, ["search", "item", "width"]],
  ["rules", renderRules, ["search", "item", "box", "sort", "all"]],
];

const searchInput = getElement("search");
const itemPanel = getElement("item-panel");

// The state of the last render, with the unpacked `group` and the `search` result that were computed from it.
let lastRender = { state: {} };
// The element that opened the item panel, and its section. It gets the focus back when the panel closes.
let panelTrigger = null;
// True while consecutive keystrokes in the search box share one history entry.
let isTyping = false;
// True if the last single click selected an item.
let hasClickSelectedItem = false;

// The URL fragment may name a group or an item that this report does not contain.
function renderUrlWarnings(group) {
  const quoteName = (name) => ["“", renderName(name), "”"];
  const isUnknownGroup = viewState.group !== null && viewState.group !== group.name;
  const isUnknownItem = viewState.item !== null && !getSelectedItemEntry();
  const fallbackNote = run.groupColumns.length > 0 && [" It shows ", quoteName(group.name), "."];
  return [
    isUnknownGroup && renderNotice("This page has no group ", quoteName(viewState.group), ".", fallbackNote),
    isUnknownItem && renderNotice("This page has no item ", quoteName(viewState.item), "."),
  ];
}

function renderPage() {
  const state = { ...viewState, width: innerWidth };
  // A change of group invalidates everything.
  const hasChanged = (...keys) => ["group", ...keys].some((key) => state[key] !== lastRender.state[key]);
  const group = hasChanged("group") ? loadGroup(viewState.group) : lastRender.group;
  const search = hasChanged("search") ? searchItems(group, viewState.search) : lastRender.search;
  const focusedId = document.activeElement.id;
  const wasPanelFocused = itemPanel.contains(document.activeElement);
  for (const [id, renderSection, stateKeys] of SECTIONS) {
    if (!hasChanged(...stateKeys)) continue;
    const section = setChildren(getElement(id), renderSection(group, search));
    section.hidden = !section.hasChildNodes();
  }
  if (hasChanged("search", "item", "width", "box")) updateScatterSelection();
  if (hasChanged("item")) itemPanel.scrollTop = 0;
  highlightSelectedLinks();
  updateControls(group);
  // If the focused control was re-rendered, focus its replacement, which has the same id.
  if (focusedId) getElement(focusedId)?.focus({ preventScroll: true });
  const hasPanelClosed = viewState.item === null && lastRender.state.item != null;
  if (hasPanelClosed && wasPanelFocused) findPanelTrigger()?.focus({ preventScroll: true });
  lastRender = { state, group, search };
}

function updateControls(group) {
  for (const chip of document.querySelectorAll(".chip")) chip.ariaCurrent = chip.dataset.code === viewState.item;
  const searchText = viewState.search ?? "";
  if (searchInput.value !== searchText) searchInput.value = searchText;
  searchInput.hidden = !itemDictionary.length;
  if (run.groupColumns.length) getElement("group").value = group.name;
}

// If the trigger's section has been rendered again, return the first chip of the same item in that section.
function findPanelTrigger() {
  if (!panelTrigger) return null;
  const { element, section } = panelTrigger;
  return element.isConnected ? element : findChip(element.dataset.code, [section]);
}

// Open and focus the panel of the item `code`, and keep the `trigger` element in view.
function selectItem(code, trigger) {
  const isPanelChip = itemPanel.contains(trigger);
  if (!isPanelChip) panelTrigger = { element: trigger, section: trigger.closest("section, search, #matches") };
  updateViewState({ item: code });
  itemPanel.focus({ preventScroll: true });
  if (!isPanelChip && trigger !== searchInput) revealElement(findPanelTrigger());
}

function renderFromUrl() {
  isTyping = false;
  readViewState();
  renderPage();
  if (history.state?.isVisited) return;
  writeHistoryEntry("replaceState", location.href);
  revealSelection();
}

// Selecting an item changes the layout, so the second click of a double click may hit another control. Discard it.
function discardRepeatedClick(event) {
  if (event.detail <= 1) hasClickSelectedItem = false;
  if (!hasClickSelectedItem) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const type of ["mousedown", "click"]) document.addEventListener(type, discardRepeatedClick, { capture: true });

document.addEventListener("click", ({ target }) => {
  const chip = target.closest(".chip") ?? target.closest(".graph li, .item-supports li")?.querySelector(".chip");
  if (!chip) return;
  hasClickSelectedItem = true;
  selectItem(chip.dataset.code, chip);
});

document.addEventListener("keydown", ({ key, target }) => {
  if (target === searchInput) {
    const firstMatch = lastRender.search.matches?.[0];
    if (key === "Enter" && firstMatch) selectItem(firstMatch.code, target);
  } else if (key === "Escape") {
    updateViewState(viewState.item === null ? { box: null } : { item: null });
  }
});

searchInput.oninput = () => {
  const hasText = searchInput.value !== "";
  const changes = { search: searchInput.value || null, item: null, box: null };
  updateViewState(changes, { replaceHistory: isTyping && hasText });
  isTyping = hasText;
};
searchInput.onblur = () => (isTyping = false);

if (run.groupColumns.length) {
  const renderOption = (group) => createElement("option", { value: group.name }, describeGroupOption(group));
  const groupSelect = setChildren(getElement("group"), run.groups.map(renderOption));
  groupSelect.onchange = () => updateViewState({ group: groupSelect.value, box: null });
}

addEventListener("popstate", renderFromUrl);
addEventListener("resize", renderPage);

renderFromUrl();
