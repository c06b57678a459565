// Unpacks the JSON that `reporting/contents.py` builds, one group at a time. Measures are computed here from counts.

const run = JSON.parse(getElement("data").textContent);
// The thresholds of a link, which docs/findings.md defines. The page uses them to explain why a pair is not one.
const MIN_LINK_LIFT = 1.2;
const TOP_CUSTOMER_SHARE_LIMIT = 0.25;
// The minimum pair count of a related item, which docs/related.md defines.
const MIN_RELATED_PAIR_COUNT = 2;
const hasPairAnalysis = run.missingPairsReason === null;
const hasItemFilters = run.itemFilterOptions.length > 0;
const hasPairFilters = Boolean(run.across || run.hasTaxonomy || hasItemFilters);
const itemDictionary = run.itemDictionary.map(([label, code, isCategory]) => ({
  label,
  code: code ?? label,
  isCategory,
}));

// Return a comparator that sorts by the first of `keys`, descending, and breaks ties by the following ones.
function compareDescending(...keys) {
  return (left, right) => keys.reduce((order, key) => order || right[key] - left[key], 0);
}

// Groups are ordered by size, so this is the largest with bundles, or else rules, or else lists, or else the largest.
const defaultGroup =
  ["bundles", "rules", "lists"].map((key) => run.groups.find(({ totals }) => totals[key])).find(Boolean) ??
  run.groups[0];

const loadGroup = (name) => unpackGroup(run.groups.find((group) => group.name === name) ?? defaultGroup);

// Unpack the columns that --customer and --value add to the end of a pair or a bundle. A bundle has no `excessValue`.
function unpackOptionalColumns(columns) {
  const [customerCount, topCustomerShare] = run.hasCustomers ? columns : [];
  const [value, excessValue] = run.hasValue ? columns.slice(run.hasCustomers ? 2 : 0) : [];
  return { customerCount, topCustomerShare, value, excessValue };
}

// In the result, `count` is a support count, `extra` is leverage times the transaction count, and the `totals` of the
// group and of each item are the run's row counts by row type, including the rows that the report omits.
// `items` has the frequent items, and `allItems` also has the infrequent ones that occur in a list of related items.
// `lists` maps an item to its related items, each as the pair [item, related item].
function unpackGroup(packedGroup) {
  const { transactionCount, minCount } = packedGroup;
  const itemsByIndex = new Map(
    packedGroup.items.map(([itemIndex, count, ...rowCounts]) => {
      const totals = Object.fromEntries(run.rowTypes.map((rowType, index) => [rowType, rowCounts[index]]));
      return [itemIndex, { ...itemDictionary[itemIndex], count, totals, isFrequent: count >= minCount }];
    }),
  );
  // A packed row is its item indexes, then the `RowType.columns` of contents.py, which start with the support count.
  const unpackRows = (rowType, unpackColumns) =>
    (packedGroup[rowType] ?? []).map(([itemIndexes, count, ...columns]) => {
      const items = itemIndexes.map((itemIndex) => itemsByIndex.get(itemIndex));
      const row = { items, count, support: count / transactionCount };
      return { ...row, ...unpackColumns(row, columns, itemIndexes) };
    });
  const unpackRule = ({ items, count }, [antecedentSize, antecedentCount, consequentCount], itemIndexes) => ({
    antecedent: items.slice(0, antecedentSize),
    consequent: items.slice(antecedentSize),
    negatedSize: -items.length,
    itemsetKey: itemIndexes.toSorted().join(),
    confidence: count / antecedentCount,
    consequentSupport: consequentCount / transactionCount,
    lift: (count * transactionCount) / (antecedentCount * consequentCount),
    extra: count - (antecedentCount * consequentCount) / transactionCount,
  });
  const unpackPair = ({ items: [itemA, itemB], count }, [expectedCount, ...optionalColumns]) => ({
    expectedCount,
    adjustedLift: expectedCount && count / expectedCount,
    extra: count - (itemA.count * itemB.count) / transactionCount,
    ...unpackOptionalColumns(optionalColumns),
  });
  const unpackLink = (row, [strength, ...pairColumns]) => ({ strength, ...unpackPair(row, pairColumns) });
  const unpackBundle = ({ items }, [rank, strength, pairIndexes, pairCount, expectedCount, ...optionalColumns]) => ({
    rank,
    strength,
    weakestPair: { items: pairIndexes.map((index) => items[index]), count: pairCount, expectedCount },
    adjustedLift: pairCount / expectedCount,
    ...unpackOptionalColumns(optionalColumns),
  });
  const unpackList = ([itemIndex, entries]) => {
    const item = itemsByIndex.get(Number(itemIndex));
    return [item, entries.map(([relatedIndex, count]) => ({ items: [item, itemsByIndex.get(relatedIndex)], count }))];
  };
  const allItems = [...itemsByIndex.values()];
  return {
    ...packedGroup,
    totals: { rules: 0, pairs: 0, links: 0, bundles: 0, lists: 0, ...packedGroup.totals },
    allItems,
    items: allItems.filter((item) => item.isFrequent),
    lists: new Map(Object.entries(packedGroup.lists ?? {}).map(unpackList)),
    rules: unpackRows("rules", unpackRule).sort(compareDescending("extra", "negatedSize", "confidence")),
    pairs: unpackRows("pairs", unpackPair).sort(compareDescending(hasPairAnalysis ? "count" : "extra")),
    links: unpackRows("links", unpackLink).sort(compareDescending("strength")),
    bundles: unpackRows("bundles", unpackBundle).sort((left, right) => left.rank - right.rank),
  };
}

const hasReachedBundleLimit = (group) => group.totals.bundles >= run.maxBundles;

// The following functions return sentences for the page, or false where a sentence does not apply.

// Filters are the mining options that exclude items or pairs regardless of their support.
const describeItemFilters = () =>
  hasItemFilters && `Some items were left out on purpose, by ${run.itemFilterOptions.join(" and ")}. `;

const describePairFilters = () => [
  run.across && ["Items of the same ", renderName(run.across), " were not paired. "],
  run.hasTaxonomy && "Nothing was paired with a category that it belongs to. ",
  describeItemFilters(),
];

const describeTruncation = (includedCount, totalCount, noun) =>
  includedCount < totalCount &&
  `This page holds ${formatInteger(includedCount)} of the ${formatCount(totalCount, noun)}. `;

const describeItemTruncation = ({ items, totals }) =>
  describeTruncation(items.length, totals.items + totals.categories, "frequent item");
