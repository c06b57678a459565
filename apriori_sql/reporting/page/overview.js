// The totals in the page header, the bundles, and the thresholds in the last section.

function renderTotals(group) {
  const { transactionCount, totals } = group;
  return [
    renderTotal(transactionCount, "transaction"),
    renderTotal(totals.items, "frequent item"),
    totals.categories > 0 && renderTotal(totals.categories, "category", "categories"),
    hasPairAnalysis &&
      (hasReachedBundleLimit(group)
        ? renderTotal(totals.bundles, "bundle or more", "bundles or more")
        : renderTotal(totals.bundles, "bundle")),
    run.minConfidence && renderTotal(totals.rules, "rule"),
    run.hasRelated && renderTotal(totals.lists, "item with a list", "items with a list"),
  ];
}

function describeGroupOption(group) {
  const { name, transactionCount, totals } = group;
  const counts = [
    hasPairAnalysis && formatCount(totals.bundles ?? 0, "bundle") + (hasReachedBundleLimit(group) ? " or more" : ""),
    run.minConfidence && formatCount(totals.rules ?? 0, "rule"),
    run.isRelatedOnly && formatCount(totals.lists ?? 0, "list"),
    formatCount(transactionCount, "transaction"),
  ];
  return `${name} (${counts.filter(Boolean).join(", ")})`;
}

function renderBundles(group, search) {
  const { items, bundles, totals } = group;
  if (run.isRelatedOnly) return null;
  if (!totals.bundles) {
    const isEmpty = !items.length && !totals.lists;
    const title = isEmpty ? "Nothing to show" : hasPairAnalysis ? "No bundles" : "Bundles were not looked for";
    return [renderHeading(title), renderNotice(explainNoBundles(group)), !items.length && renderHint(group)];
  }
  const matchingBundles = sortFindings(search.filterRows(bundles), "bundleOrder");
  return [
    renderHeadingRow(
      renderHeading("Bundles: items that belong together"),
      renderOrderSelect("bundle-order", "bundleOrder"),
    ),
    renderMutedText(
      "Large transactions hold more of everything, and “expected” allows for that. ",
      hasReachedBundleLimit(group) &&
        `The analysis stopped at ${formatCount(run.maxBundles, "bundle")} (--max-bundles), so there may be more. `,
      describeTruncation(bundles.length, totals.bundles, "bundle"),
      "Choose an item to see what goes with it.",
    ),
    matchingBundles.length
      ? renderFindingCards(matchingBundles, innerWidth < 600 ? 4 : 9)
      : renderNotice("No bundle here matches the search."),
    renderMutedText(
      [renderBold("Evidence"), " scores how hard a bundle is to explain by chance, summed over its pairs. "],
      describeCustomersAndValue(),
    ),
  ];
}

function explainNoBundles({ items, pairs, totals, minCount }) {
  const thresholdText = `at least ${formatCount(minCount, "transaction")}`;
  if (!items.length) {
    return [describeItemFilters(), `No ${hasItemFilters ? "other " : ""}item was found in ${thresholdText}.`];
  }
  if (!hasPairAnalysis) return run.missingPairsReason;
  if (!totals.pairs) {
    const sentence = `No ${hasPairFilters ? "other " : ""}pair of items was found together in ${thresholdText}.`;
    return [describePairFilters(), sentence];
  }
  const customerExplanation = explainCustomerExclusions(pairs, totals.pairs);
  if (customerExplanation) {
    const sentence = `Of the ${formatCount(totals.pairs, "pair")} studied, each in ${thresholdText}, none is a link. `;
    return [describePairFilters(), sentence, customerExplanation];
  }
  return [
    describePairFilters(),
    `Nothing ${hasPairFilters ? "that was studied " : ""}stands out from chance. `,
    `Of the ${formatCount(totals.pairs, "pair")} studied, each in ${thresholdText}, `,
    "none meets clearly more often than the items’ popularity and the transactions’ sizes would explain.",
  ];
}

const renderHint = (group) =>
  renderMutedText("For whoever runs the analysis: ", group.hint ?? "Try lower thresholds for this group.");

function renderThresholds(group) {
  const { name, minCount, transactionCount, totals } = group;
  const [numerator, denominator] = run.minConfidence ?? [];
  return [
    run.groupColumns.length > 0 && renderGroupNote(name),
    createElement(
      "p",
      {},
      `An item, or a set of items, is frequent if it is in at least ${formatInteger(minCount)} of the `,
      `${formatCount(transactionCount, "transaction")}. `,
      `The analysis kept ${formatCount(totals.itemsets, "such set")}. `,
      describePairFilters(),
      run.minConfidence &&
        `A rule had to come true at least ${formatPercentFloor(numerator / denominator)} of the time. `,
      hasPairAnalysis &&
        totals.pairs + totals.links > 0 &&
        `“Clearly more often” means at least ${MIN_LINK_LIFT} times as often, and by too much to be luck. `,
      run.hasCustomers && `A pair is not a link if ${CUSTOMER_CONDITION} its transactions. `,
      run.hasRelated && [
        "An item need not be frequent to have a list of related items. ",
        `Each item in its list shares at least ${formatCount(MIN_RELATED_PAIR_COUNT, "transaction")} with it, `,
        "and is not tested against chance. ",
        describeListTruncation(group),
      ],
      totals.itemsets + totals.lists > 0 && "That items go together does not show that one causes the other.",
    ),
  ];
}

function renderGroupNote(groupName) {
  return createElement(
    "p",
    {},
    `Each ${run.groupColumns.join(", ")} was studied on its own, and the figures here are those of `,
    [renderName(groupName), ". "],
    run.groups.length < run.groupCount &&
      `This page holds the largest ${formatInteger(run.groups.length)} of the ${formatCount(run.groupCount, "group")}.`,
  );
}
