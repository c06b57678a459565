// The view state is stored in the URL fragment, so that the Back button and shared links restore it.

// Each value is a string, or null if unset. Shared links contain these keys, so they must not be renamed.
const VIEW_STATE_KEYS = [
  "group", // the name of the selected group
  "search", // the search text
  "item", // the code of the selected item
  "sort", // the key of the measure that sorts the rule table, with a leading "-" for ascending order
  "bundleOrder", // the key of the measure that sorts bundles
  "linkOrder", // the key of the measure that sorts links
  "all", // set if the rule table lists all rules, instead of one per itemset
  "box", // the selection box of the scatter plot
];
const viewState = {};

function readViewState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const key of VIEW_STATE_KEYS) viewState[key] = parameters.get(key);
}

// Apply `changes`, where null unsets a key, and render. Push a history entry, or replace the current one.
function updateViewState(changes, { replaceHistory = false } = {}) {
  if (Object.entries(changes).every(([key, value]) => viewState[key] === value)) return;
  Object.assign(viewState, changes);
  const fragment = `#${new URLSearchParams(Object.entries(viewState).filter(([, value]) => value !== null))}`;
  writeHistoryEntry(replaceHistory ? "replaceState" : "pushState", fragment);
  preserveScrollPosition(renderPage);
}

// An entry's state marks it as visited, in which case the browser restores its scroll position.
function writeHistoryEntry(method, url) {
  try {
    history[method]({ isVisited: true }, "", url);
  } catch {
    // A notebook iframe or an email preview may have no URL to update. The page works without one.
  }
}
