// Searches items by label or code, and filters the page by the matches.

const MAX_LISTED_MATCHES = 6;
// Letters that NFKD normalization does not decompose into a base letter and a combining mark.
const LETTER_REPLACEMENTS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

const normalizeText = (text) =>
  text
    .replace(/[‘’ʼ´`]/g, "'")
    .replace(/[“”]/g, '"')
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[ßæœøłđıς]/g, (letter) => LETTER_REPLACEMENTS[letter])
    .replace(/\s+/g, " ")
    .trim();

const containsAllWords = (text, query) => query.split(" ").every((word) => text.includes(word));
const getSearchKeys = (item) => (item.searchKeys ??= [normalizeText(item.label), normalizeText(item.code)]);

// Return the search result for `searchText`:
//   wordMatches: the items whose label and code contain every word of it, in any order.
//   matches: the items whose label or code equals it, or `wordMatches` if there are none.
//   filterRows: a function that keeps the rows that contain one of `matches`.
function searchItems(group, searchText) {
  const query = normalizeText(searchText ?? "");
  if (!query) return { isActive: false, wordMatches: group.items, filterRows: (rows) => rows };
  const wordMatches = group.allItems.filter((item) => containsAllWords(getSearchKeys(item).join(" "), query));
  const exactMatches = wordMatches.filter((item) => getSearchKeys(item).includes(query));
  const matches = new Set(exactMatches.length ? exactMatches : wordMatches);
  const filterRows = (rows) => rows.filter((row) => row.items.some((item) => matches.has(item)));
  return { isActive: true, wordMatches, matches: [...matches], filterRows };
}

function renderMatches(group, { isActive, matches }) {
  if (!isActive) return null;
  const clearButton = renderButton("Clear the search", () => {
    updateViewState({ search: null });
    getElement("search").focus();
  });
  if (!matches.length) return renderNotice("No item on this page matches. ", explainNoMatch(group), " ", clearButton);
  const unlistedCount = matches.length - MAX_LISTED_MATCHES;
  return renderNotice(
    "Showing only what holds ",
    matches.length > 1 && "any of ",
    renderChips(matches.slice(0, MAX_LISTED_MATCHES)),
    unlistedCount > 0 && `and ${formatInteger(unlistedCount)} more `,
    clearButton,
  );
}

function explainNoMatch(group) {
  const query = normalizeText(viewState.search);
  const excludedItem = run.excludedItems.find((name) => containsAllWords(normalizeText(name), query));
  if (excludedItem !== undefined) return [renderName(excludedItem), " was left out on purpose, by --exclude."];
  return [describeItemFilters(), explainMissingItem(group, hasItemFilters ? "Any other item" : "An item")];
}

const explainMissingItem = (group, subject = "An item") => [
  describeItemTruncation(group),
  describeListTruncation(group),
  `${subject} has to be in at least ${formatCount(group.minCount, "transaction")}`,
  run.hasRelated ? ", or in one of this page’s lists of related items, to be shown." : " to be studied.",
];
