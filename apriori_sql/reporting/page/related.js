// The "frequently bought together" lists of a run with --related.

const RELATED_TITLE = "Frequently bought together";
const PREVIEW_LENGTH = 3;
const RELATED_ORDER_NOTE = "The best come first: small transactions count for more, and best sellers for less. ";

const describeListFilters = () =>
  run.listFilterOptions.length > 0 && `The lists are restricted by ${run.listFilterOptions.join(" and ")}. `;

const describeListTruncation = ({ lists, totals }) =>
  lists.size < totals.lists &&
  `This page holds ${formatInteger(lists.size)} of the ${formatCount(totals.lists, "list")} of related items` +
    `${lists.size ? ", those of the commonest items" : ""}. The rest are in the database. `;

// `subject` is the pronoun that ends the sentence.
const explainNoList = (subject) => [
  describeListFilters(),
  run.listFilterOptions.length ? "Within that, no item " : "No item ",
  `shares ${MIN_RELATED_PAIR_COUNT} or more transactions with ${subject}.`,
];

// Preview the lists in a group that has no bundles to lead the page with.
function renderRelatedLists(group, search) {
  if (!run.hasRelated || group.totals.bundles) return null;
  if (!group.totals.lists) {
    return run.isRelatedOnly && [renderHeading("No related items"), renderNotice(explainNoList("another"))];
  }
  const items = (search.isActive ? search.wordMatches : group.allItems).filter((item) => group.lists.has(item));
  const renderCard = (item) => {
    const relatedItems = group.lists.get(item).map((pair) => pair.items[1]);
    return createElement(
      "li",
      {},
      createElement("div", { class: "list-owner" }, renderChip(item)),
      renderMutedText(`In ${formatCount(item.count, "transaction")}. Related:`),
      createElement("div", {}, renderChips(relatedItems.slice(0, PREVIEW_LENGTH))),
    );
  };
  return [
    renderHeading(RELATED_TITLE),
    renderMutedText(
      "Search for an item above, or choose one, to see its list. ",
      describeListFilters(),
      describeListTruncation(group),
    ),
    items.length
      ? renderPaginatedList("finding-cards", items, innerWidth < 600 ? 4 : 9, renderCard)
      : search.isActive && renderNotice("No item with a list on this page matches the search."),
  ];
}

// Render the list of `item` for its panel. `renderPairs` renders an array of pairs that contain `item`.
function renderRelatedList(group, item, renderPairs) {
  const pairs = group.lists.get(item);
  const totalCount = item.totals.related;
  function renderBody() {
    if (item.isCategory) return renderMutedText("A category has no list.");
    if (!totalCount) return renderMutedText("It has no list. ", explainNoList("it"));
    if (!pairs) {
      const sentence = `Its list of ${formatCount(totalCount, "item")} was left out. `;
      return renderNotice(sentence, describeListTruncation(group));
    }
    const truncationNote =
      pairs.length < totalCount && `This page holds the first ${pairs.length} of its ${totalCount} related items.`;
    return [renderMutedText(RELATED_ORDER_NOTE, describeListFilters(), truncationNote), renderPairs(pairs)];
  }
  return createElement("div", { "data-row-type": "related" }, createElement("h3", {}, RELATED_TITLE), renderBody());
}
