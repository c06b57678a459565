// The entry point of a comparison's page: draws each contrast as a pair of bars on a scale from 0% to 100%.

// The threshold of a contrast, which docs/compare.md defines.
const MIN_CONTRAST_RATIO = 1.2;
const comparison = JSON.parse(getElement("data").textContent);
const { targetSize, otherSize, contrasts, hasReachedLimit } = comparison;

const renderComparisonTotals = () => [
  renderTotal(targetSize, "transaction in the target", "transactions in the target"),
  renderTotal(otherSize, "other"),
  renderTotal(contrasts.length, "contrast"),
];

function renderSide(side, title, count, size) {
  const share = count / size;
  const barClass = [side === "other" && "baseline", count === 0 && "zero"].filter(Boolean).join(" ");
  return [
    createElement("span", { class: "muted" }, title),
    createElement(
      "div",
      { "data-side": side },
      renderMutedText(renderBold(formatPercent(share)), ` (${formatInteger(count)} of ${formatInteger(size)})`),
      createElement("div", { class: "bar-track" }, renderBar(share, barClass)),
    ),
  ];
}

// The ratio is computed here, because it is infinite if `otherCount` is 0, and JSON has no infinity.
function describeContrastRatio(targetCount, otherCount) {
  if (!otherCount) return [renderBold("Only in the target"), ": the ratio is infinite."];
  const ratio = targetCount / targetSize / (otherCount / otherSize);
  const ratioText = ratio >= 1000 ? `${formatInteger(ratio)}×` : formatRatio(ratio);
  return [
    [renderBold(ratioText), " as common in the target."],
    ratio < MIN_CONTRAST_RATIO && " It stands out only among the transactions that no earlier contrast covers.",
  ];
}

function renderContrast([labels, targetCount, otherCount, cumulativeCoverage], index) {
  const renderLabel = (label) => createElement("span", { class: "chip", dir: "auto" }, label);
  return createElement(
    "li",
    {},
    createElement("small", {}, `Contrast ${index + 1}`),
    labels.map((label, labelIndex) => [labelIndex > 0 && " and ", renderLabel(label)]),
    createElement(
      "div",
      { class: "paired-bars" },
      renderSide("target", "Target", targetCount, targetSize),
      renderSide("other", "Others", otherCount, otherSize),
    ),
    createElement(
      "p",
      { class: "measures" },
      createElement("span", { "data-measure": "ratio" }, describeContrastRatio(targetCount, otherCount)),
      createElement(
        "span",
        { "data-measure": "coverage" },
        ["Covered so far: ", renderBold(formatPercent(cumulativeCoverage)), " of the target."],
      ),
    ),
  );
}

function renderContrasts() {
  if (!contrasts.length) {
    const sentence = "No set of items that was studied is clearly more common in the target than in the others.";
    return [renderHeading("No contrasts"), renderNotice(sentence)];
  }
  return [
    renderHeading("Contrasts: what is more common in the target"),
    renderMutedText(
      "The bars are the shares of the target and of the others that have all of a contrast’s items, from 0% to 100%. ",
      [renderBold("Covered so far"), " is the share of the target that has this contrast or an earlier one. "],
      "A contrast is an association, not a cause.",
    ),
    hasReachedLimit &&
      renderNotice(
        `The list stopped at ${formatCount(contrasts.length, "contrast")} (--max-contrasts). There are more.`,
      ),
    createElement("ul", { class: "contrasts" }, contrasts.map(renderContrast)),
  ];
}

const renderComparisonThresholds = () =>
  createElement(
    "p",
    {},
    `A set of items was studied if it has at most ${formatCount(comparison.maxSize, "item")} and is in at least `,
    `${formatPercentFloor(comparison.minSupport)} of the target, and in at least 2 of its transactions. `,
    `A contrast is at least ${MIN_CONTRAST_RATIO} times as common in the target, and by too much to be `,
    "luck, among the transactions that no earlier contrast covers. That test takes transactions to be independent. ",
    comparison.weight !== null && ["Each count is a sum of the weight ", renderName(comparison.weight), "."],
  );

setChildren(getElement("totals"), renderComparisonTotals());
setChildren(getElement("contrasts"), renderContrasts());
setChildren(getElement("thresholds"), renderComparisonThresholds());
