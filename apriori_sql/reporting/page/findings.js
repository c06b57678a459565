// Components that bundles and links share: their measures, their sort order and their cards.

// page.css defines --bundle-1 to --bundle-8. Later bundles have the neutral color, so that no color is reused.
const BUNDLE_COLOR_COUNT = 8;
const hasBundleColor = (bundle) => bundle.rank <= BUNDLE_COLOR_COUNT;
const getBundleColorStyle = (bundle) =>
  bundle && hasBundleColor(bundle) ? `--series-color: var(--bundle-${bundle.rank})` : "";

// `key` is a property of a bundle or link and also a value in the URL fragment, so it must not be renamed.
const LINK_ORDERS = [
  { key: "strength", title: "Evidence" },
  { key: "adjustedLift", title: "Times expected" },
  { key: "count", title: "Transactions" },
  run.hasCustomers && { key: "customerCount", title: "Known customers" },
  run.hasValue && { key: "value", title: "Value" },
  run.hasValue && { key: "excessValue", title: "Extra value" },
].filter(Boolean);
// The available orders, by the view state key that stores the selected one. The first is the default.
const ORDERS_BY_STATE_KEY = {
  bundleOrder: LINK_ORDERS.filter(({ key }) => key !== "excessValue"),
  linkOrder: LINK_ORDERS,
};

function getOrderKey(stateKey) {
  const orders = ORDERS_BY_STATE_KEY[stateKey];
  return (orders.find(({ key }) => key === viewState[stateKey]) ?? orders[0]).key;
}

const sortFindings = (findings, stateKey) => findings.toSorted(compareDescending(getOrderKey(stateKey)));

function renderOrderSelect(id, stateKey) {
  const options = ORDERS_BY_STATE_KEY[stateKey].map(({ key, title }) => createElement("option", { value: key }, title));
  const onchange = () => updateViewState({ [stateKey]: select.value });
  const select = createElement("select", { id, onchange }, options);
  select.value = getOrderKey(stateKey);
  return createElement("label", { class: "order" }, "Order by ", select);
}

// Render the measures that a bundle, link or other pair has. Those of an option that the run did not use are undefined.
function renderMeasures({ strength, customerCount, topCustomerShare, value, excessValue }) {
  const renderMeasure = (key, title, number, formatValue) =>
    number != null &&
    createElement("span", { "data-measure": key }, `${title} `, renderBold(formatValue(number)));
  return createElement(
    "p",
    { class: "measures" },
    renderMeasure("strength", "Evidence", strength, formatInteger),
    renderMeasure("customerCount", "Known customers", customerCount, formatInteger),
    renderMeasure("topCustomerShare", "Top customer", topCustomerShare, formatPercentFloor),
    renderMeasure("value", "Value", value, formatAmount),
    renderMeasure("excessValue", "Extra value", excessValue, formatAmount),
  );
}

const describeCustomersAndValue = () => [
  run.hasCustomers && [renderBold("Top customer"), " is the largest share of the transactions that one customer has. "],
  run.hasValue && [renderBold("Value"), " is the total for these items in the transactions that have them all. "],
];

// Render a bundle, or a link, which has no `rank`. With `isCompact`, omit the adjusted lift.
function renderFindingCard(finding, { isCompact = false } = {}) {
  const { items, count, support, rank } = finding;
  const description = createElement(
    "p",
    { class: "counts" },
    items.length > 2 ? `All ${items.length} are together in ` : "Together in ",
    renderBold(formatInteger(count)),
    ` ${count === 1 ? "transaction" : "transactions"} (${formatPercent(support)}). `,
    !isCompact && describeAdjustedLift(finding),
  );
  return createElement(
    "li",
    { style: getBundleColorStyle(finding) },
    createElement("div", {}, rank != null && createElement("small", {}, `Bundle ${rank}`), renderChips(items)),
    description,
    renderMeasures(finding),
  );
}

const renderFindingCards = (findings, pageSize, options) =>
  renderPaginatedList("finding-cards", findings, pageSize, (finding) => renderFindingCard(finding, options));

// The adjusted lift of a bundle is that of its `weakestPair`: the lowest among its pairs.
function describeAdjustedLift({ items, adjustedLift, expectedCount, weakestPair }) {
  const expectedText = formatExpectedCount(weakestPair?.expectedCount ?? expectedCount);
  if (items.length === 2) return ["That is ", renderBold(formatRatio(adjustedLift)), ` the ${expectedText} expected.`];
  const [nameA, nameB] = weakestPair.items.map((item) => renderName(item.label));
  return [
    ["Any two meet at least ", renderBold(formatRatioFloor(adjustedLift)), " as often as expected: "],
    [nameA, " and ", nameB, ` meet ${formatInteger(weakestPair.count)} times, against ${expectedText}.`],
  ];
}

const dependsOnOneCustomer = (pair) => pair.topCustomerShare >= TOP_CUSTOMER_SHARE_LIMIT;
const CUSTOMER_CONDITION = `one customer has ${formatPercent(TOP_CUSTOMER_SHARE_LIMIT)} or more of`;

function explainNonLink(pair) {
  if (dependsOnOneCustomer(pair)) return `Not a link, because ${CUSTOMER_CONDITION} these transactions.`;
  if (pair.adjustedLift < MIN_LINK_LIFT) return `Not a link: that is under ${MIN_LINK_LIFT} times the expected count.`;
  return "Not a link: among so many pairs, this difference could be chance.";
}

// Explain why none of `totalCount` pairs is a link, of which the report includes `pairs`. Return null if the customer
// condition is known to exclude none of them.
function explainCustomerExclusions(pairs, totalCount) {
  if (!run.hasCustomers) return null;
  const reason = `${CUSTOMER_CONDITION} the pair’s transactions`;
  if (pairs.length < totalCount) return `Either ${reason}, or the pair is not clearly more common than expected.`;
  const excludedCount = pairs.filter(dependsOnOneCustomer).length;
  if (!excludedCount) return null;
  if (excludedCount === totalCount) return `That is because ${reason}.`;
  return `For ${formatInteger(excludedCount)} of them, ${reason}. The rest are not clearly more common than expected.`;
}

// The graph has no space for customers and value, so a run that has either also lists its links.
function renderLinks(group, search) {
  const links = search.filterRows(group.links);
  if (!links.length || !(run.hasCustomers || run.hasValue)) return null;
  return [
    renderHeadingRow(renderHeading("Links: pairs that belong together"), renderOrderSelect("link-order", "linkOrder")),
    renderFindingCards(sortFindings(links, "linkOrder"), innerWidth < 600 ? 3 : 6),
    renderMutedText(
      describeCustomersAndValue(),
      run.hasValue && [renderBold("Extra value"), " is the part of it from transactions beyond the expected count. "],
      describeTruncation(group.links.length, group.totals.links, "link"),
    ),
  ];
}
