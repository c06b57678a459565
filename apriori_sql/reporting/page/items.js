// The list of frequent items, and the panel of the selected item.

function renderItems(group, { wordMatches, isActive }) {
  if (!wordMatches.length) return null;
  const items = wordMatches.filter((item) => !item.isCategory);
  const categories = wordMatches.filter((item) => item.isCategory);
  const maxCount = group.allItems[0].count;
  const renderRow = (item) => {
    const support = createElement("span", {}, formatPercent(item.count / group.transactionCount));
    return createElement("li", {}, renderChip(item), support, renderBar(item.count / maxCount));
  };
  const renderList = (title, rows, pageSize) =>
    rows.length > 0 && [renderHeading(title), renderPaginatedList("item-supports", rows, pageSize, renderRow)];
  return [
    renderList(isActive ? "Items like your search" : "The commonest items", items, innerWidth < 600 ? 6 : 14),
    renderList("Categories", categories, 6),
    renderMutedText("The share of transactions that have each. ", describeItemFilters(), describeItemTruncation(group)),
  ];
}

function renderItemPanel(group) {
  const dictionaryEntry = getSelectedItemEntry();
  if (!dictionaryEntry) return null;
  const closeButton = renderButton("Close", () => updateViewState({ item: null }));
  const header = createElement("div", { class: "row panel-header" }, renderHeading(dictionaryEntry.label), closeButton);
  const item = group.allItems.find(({ code }) => code === viewState.item);
  if (!item) {
    const groupName = renderName(group.name);
    return [header, renderNotice("There are no figures for it in ", groupName, ". ", explainMissingItem(group))];
  }

  // Render the rows of `rowType` that contain `item`, or nothing if the run has none.
  function renderSubsection({ rowType, noun, title, description, renderRows }) {
    const totalCount = item.totals[rowType];
    if (!totalCount) return null;
    const rows = group[rowType].filter((row) => row.items.includes(item));
    return createElement(
      "div",
      { "data-row-type": rowType },
      createElement("h3", {}, title),
      renderMutedText(description, describeTruncation(rows.length, totalCount, noun)),
      renderRows(rows),
    );
  }
  const renderPairs = (pairs) => renderPaginatedList("item-pairs", pairs, 5, (pair) => renderPair(group, item, pair));
  const summary = [
    header,
    renderItemSupport(group, item),
    run.hasRelated && renderRelatedList(group, item, renderPairs),
  ];
  if (run.isRelatedOnly) return summary;
  if (!item.isFrequent) {
    const thresholdText = formatCount(group.minCount, "transaction");
    return [summary, renderNotice(`It is in fewer than ${thresholdText}, so only related items were looked for.`)];
  }
  return [
    summary,
    hasPairAnalysis && !item.totals.links && renderNotice(explainNoLinks(group, item)),
    renderSubsection({
      rowType: "bundles",
      noun: "bundle",
      title: `It is in ${formatCount(item.totals.bundles, "bundle")}`,
      renderRows: (bundles) => renderFindingCards(sortFindings(bundles, "bundleOrder"), 2, { isCompact: true }),
    }),
    renderSubsection({
      rowType: "links",
      noun: "link",
      title: "What goes with it",
      description: "“Expected” allows for the size of transactions. ",
      renderRows: (links) => [
        links.length > 1 && renderOrderSelect("panel-link-order", "linkOrder"),
        renderPairs(sortFindings(links, "linkOrder")),
      ],
    }),
    renderSubsection({
      rowType: "rules",
      noun: "rule",
      title: `It is in ${formatCount(item.totals.rules, "rule")}`,
      renderRows: renderItemRules,
    }),
    run.minConfidence && !item.totals.rules && createElement("h3", {}, "It is in no rule"),
    renderSubsection({
      rowType: "pairs",
      noun: "pair",
      title: hasPairAnalysis ? "Also found with it" : "Found with it",
      description: describePairList(),
      renderRows: renderPairs,
    }),
  ];
}

function renderItemSupport({ transactionCount }, item) {
  return createElement(
    "p",
    { id: "item-count" },
    item.code !== item.label && ["Code ", renderName(item.code), ". "],
    item.isCategory ? "A category, in " : "In ",
    renderBold(formatInteger(item.count)),
    ` of ${formatCount(transactionCount, "transaction")} (${formatPercent(item.count / transactionCount)}).`,
  );
}

function explainNoLinks(group, item) {
  if (item.totals.pairs) {
    const pairs = group.pairs.filter((pair) => pair.items.includes(item));
    const customerExplanation = explainCustomerExclusions(pairs, item.totals.pairs);
    return customerExplanation
      ? ["None of the items often found with it is linked to it. ", customerExplanation]
      : "Of the items often found with it, none is there clearly more often than expected.";
  }
  return [
    describePairFilters(),
    hasPairFilters ? "Of the rest, no item " : "No other item ",
    `was found with it in at least ${formatCount(group.minCount, "transaction")}.`,
  ];
}

function describePairList() {
  if (hasPairAnalysis) return "The commonest come first. ";
  return [
    "Those furthest above their usual count are first. ",
    run.hasPairBlockingOption && "The analysis kept only some pairs. ",
  ];
}

function renderItemRules(rules) {
  const listedRules = keepFirstRulePerItemset(rules);
  return [
    renderRuleSentences(listedRules),
    listedRules.length < rules.length && renderMutedText("One rule is listed for each set of items."),
  ];
}

// The two bars are shares of the transactions of `selectedItem`: the observed one, and the baseline that it is tested
// against. A related item, or a pair of a run without pair analysis, has no `expectedCount`, so its baseline is the
// other item's support.
function renderPair(group, selectedItem, pair) {
  const { items, count, expectedCount, adjustedLift, strength } = pair;
  const otherItem = items.find((item) => item !== selectedItem);
  const confidence = count / selectedItem.count;
  const isTested = expectedCount !== undefined;
  const baseline = isTested ? expectedCount / selectedItem.count : otherItem.count / group.transactionCount;
  const liftLabel = isTested && createElement("span", {}, renderBold(formatRatio(adjustedLift)), " expected");
  return createElement(
    "li",
    {},
    createElement("div", { class: "row" }, renderChip(otherItem), liftLabel),
    renderBar(confidence),
    renderBar(Math.min(1, baseline), "baseline"),
    renderMutedText(
      ["Together ", renderBold(formatCount(count, "time")), ` (${formatPercent(confidence)} of its transactions), `],
      isTested
        ? `where ${formatExpectedCount(expectedCount)} would be expected.`
        : `against ${formatPercent(baseline)} of all.`,
    ),
    renderMeasures(pair),
    isTested && strength === undefined && createElement("p", { class: "muted reason" }, explainNonLink(pair)),
  );
}
