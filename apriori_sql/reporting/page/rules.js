// The rule table, and rules as sentences.

const formatExtraCount = (extra) => (extra >= 0.5 ? "+" : "") + formatInteger(extra);

// `key` is a property of a rule and also a value of `sort` in the URL fragment, so it must not be renamed.
const MEASURES = [
  { key: "confidence", title: "How often", technicalTerm: "confidence", formatValue: formatPercent },
  { key: "lift", title: "Times the usual", technicalTerm: "lift", formatValue: formatRatio },
  { key: "count", title: "Transactions", technicalTerm: "support", formatValue: formatInteger },
  { key: "extra", title: "Extra", technicalTerm: "leverage", formatValue: formatExtraCount },
];

function keepFirstRulePerItemset(rules) {
  const rulesByItemset = Map.groupBy(rules, (rule) => rule.itemsetKey);
  return Array.from(rulesByItemset.values(), ([firstRule]) => firstRule);
}

function getSortOrder() {
  const requestedKey = viewState.sort?.replace(/^-/, "");
  const sortKey = MEASURES.some(({ key }) => key === requestedKey) ? requestedKey : "extra";
  return { sortKey, isAscending: viewState.sort === `-${sortKey}` };
}

const getSelectedItemEntry = () => itemDictionary.find(({ code }) => code === viewState.item);

// Return the rules that match the search and contain the selected item. The scatter plot draws these.
function filterRulesByItems(group, search) {
  const rules = search.filterRows(group.rules);
  if (!getSelectedItemEntry()) return rules;
  return rules.filter((rule) => rule.items.some(({ code }) => code === viewState.item));
}

// State which selections narrow the table, each with a button that clears it.
function renderRuleFilters(search) {
  const itemEntry = getSelectedItemEntry();
  const renderFilter = (description, stateKey) => {
    const clearButton = renderButton("Clear", () => {
      updateViewState({ [stateKey]: null });
      getElement("one-per-itemset").focus({ preventScroll: true });
    });
    const text = createElement("span", {}, "Only rules ", description);
    return createElement("p", { class: "notice row", "data-filter": stateKey }, text, clearButton);
  };
  return [
    search.isActive && renderFilter(["that match “", renderName(viewState.search), "”."], "search"),
    itemEntry && renderFilter(["with ", renderBold(renderName(itemEntry.label)), "."], "item"),
    getSelectedBox() !== null && renderFilter("that are chosen in the plot.", "box"),
  ];
}

function renderRules(group, search) {
  if (!group.items.length || !run.minConfidence) return null;
  if (!group.totals.rules) {
    const notice = renderNotice("No rule met the thresholds and options given below.");
    return [renderHeading("No rules"), notice, renderHint(group)];
  }
  const { sortKey, isAscending } = getSortOrder();
  const matchingRules = filterRulesByBox(filterRulesByItems(group, search)).toSorted(compareDescending(sortKey));
  if (isAscending) matchingRules.reverse();
  const listedRules = viewState.all ? matchingRules : keepFirstRulePerItemset(matchingRules);
  const ruleCount = createElement(
    "span",
    { id: "rule-count" },
    formatCount(matchingRules.length, matchingRules.length < group.rules.length ? "matching rule" : "rule"),
    listedRules.length < matchingRules.length && ` on ${formatCount(listedRules.length, "set")} of items`,
  );
  return [
    renderHeading("Rules: what comes with what"),
    renderMutedText(
      ["A rule says ", renderBold("how often"), " transactions with some items also have others, and how many "],
      [renderBold("times the usual"), " rate that is. "],
      [renderBold("Extra"), " is how many more transactions have them all than would at the usual rate. "],
      "These figures do not allow for large transactions holding more of everything.",
    ),
    group.rules.length < group.totals.rules &&
      renderNotice(
        describeTruncation(group.rules.length, group.totals.rules, "rule"),
        `It keeps the best in each column${run.listsAllItems ? ", and the best of every item" : ""}. `,
        "The rest are in the database.",
      ),
    renderRuleFilters(search),
    createElement("p", { class: "row heading-row" }, ruleCount, renderOnePerItemsetCheckbox()),
    listedRules.length > 0 && renderRuleTable(listedRules, sortKey, isAscending),
  ];
}

function renderOnePerItemsetCheckbox() {
  const onchange = () => updateViewState({ all: viewState.all ? null : "1" });
  const checkbox = createElement("input", { id: "one-per-itemset", type: "checkbox", onchange });
  checkbox.checked = !viewState.all;
  return createElement("label", {}, checkbox, " One rule for each set of items");
}

function renderRuleTable(rules, sortKey, isAscending) {
  const headerRow = createElement(
    "tr",
    {},
    createElement("th", { class: "rule-side" }, "Transactions with"),
    createElement("th", { class: "rule-side" }, "also have"),
    MEASURES.map((measure) => renderSortHeader(measure, measure.key === sortKey, isAscending)),
  );
  const tableBody = createElement("tbody");
  const moreButton = paginateRows(tableBody, rules, innerWidth < 600 ? 6 : 12, renderRuleRow);
  return [createElement("table", {}, createElement("thead", {}, headerRow), tableBody), moreButton];
}

function renderSortHeader({ key, title, technicalTerm }, isSorted, isAscending) {
  const onclick = () => updateViewState({ sort: isSorted && !isAscending ? `-${key}` : key });
  const label = [createElement("span", {}, title), createElement("small", {}, technicalTerm)];
  return createElement(
    "th",
    isSorted ? { "aria-sort": isAscending ? "ascending" : "descending" } : {},
    createElement("button", { id: `sort-${key}`, onclick }, label),
  );
}

function renderRuleRow(rule) {
  const renderMeasureCell = ({ key, title, formatValue }) =>
    createElement(
      "td",
      { "data-title": title },
      createElement("span", {}, formatValue(rule[key])),
      key === "count" && createElement("small", {}, formatPercent(rule.support)),
    );
  return createElement(
    "tr",
    {},
    createElement("td", { class: "rule-side", "data-title": "With" }, renderChips(rule.antecedent)),
    createElement("td", { class: "rule-side", "data-title": "Also" }, renderChips(rule.consequent)),
    MEASURES.map(renderMeasureCell),
  );
}

const renderRuleSentences = (rules) => renderPaginatedList("rule-sentences", rules, 4, renderRuleSentence);

function renderRuleSentence({ antecedent, consequent, confidence, consequentSupport, count }) {
  return createElement(
    "li",
    {},
    [renderBold(formatPercent(confidence)), " of transactions with ", renderChips(antecedent, "and ")],
    ["also have ", renderChips(consequent, "and ")],
    renderMutedText(
      `Against ${formatPercent(consequentSupport)} of all. `,
      `True of ${formatCount(count, "transaction")}.`,
    ),
  );
}
