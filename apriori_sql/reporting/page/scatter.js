// The scatter plot of rules, with support on the x axis and confidence on the y axis. A click selects the nearest point
// and a mouse drag selects a rectangle. Both are a box: [minSupport, maxSupport, minConfidence, maxConfidence].

// Lengths are in SVG user units.
const PLOT_MARGIN = { left: 58, right: 22, top: 12, bottom: 44 };
const MAX_CLICK_DISTANCE = 24;
const MIN_DRAG_DISTANCE = 5;
const MIN_TICK_SPACING = 36;
const BOX_PADDING = 6;
// 1, 2 and 5 times each power of ten from 1e-11 to 1, ascending.
const ROUND_NUMBERS = Array.from({ length: 12 }, (_, index) => 10 ** (index - 11)).flatMap((power) => [
  power,
  2 * power,
  5 * power,
]);

// Map the range of `values` to the pixels from `startPixel` to `endPixel`. With `allowLogScale`, the scale is
// logarithmic if the values span more than a factor of ten.
function createAxis(values, startPixel, endPixel, { allowLogScale = false } = {}) {
  const minValue = values.reduce((left, right) => Math.min(left, right));
  const maxValue = values.reduce((left, right) => Math.max(left, right));
  const isLogScale = allowLogScale && maxValue > 10 * minValue;
  const [applyScale, invertScale] = isLogScale ? [Math.log, Math.exp] : [Number, Number];
  const valueSpan = applyScale(maxValue) - applyScale(minValue);
  const padding = (valueSpan || minValue) * 0.04;
  const domainStart = applyScale(minValue) - padding;
  const domainSpan = valueSpan + 2 * padding;
  const pixelSpan = endPixel - startPixel;
  const toPixel = (value) => startPixel + ((applyScale(value) - domainStart) / domainSpan) * pixelSpan;
  const toValue = (pixel) => invertScale(domainStart + ((pixel - startPixel) / pixelSpan) * domainSpan);

  const tickStep = ROUND_NUMBERS.find((step) => step >= domainSpan / 6);
  const tickCandidates = isLogScale
    ? ROUND_NUMBERS
    : Array.from({ length: 8 }, (_, index) => (Math.ceil(domainStart / tickStep) + index) * tickStep);
  const ticks = [];
  for (const tick of tickCandidates.map((candidate) => Number(candidate.toPrecision(12)))) {
    const isInRange = tick >= toValue(startPixel) && tick <= Math.min(1, toValue(endPixel));
    const hasSpacing = !ticks.length || Math.abs(toPixel(tick) - toPixel(ticks.at(-1))) > MIN_TICK_SPACING;
    if (isInRange && hasSpacing) ticks.push(tick);
  }
  return { toPixel, toValue, ticks };
}

// Split `rules` into at most four buckets: lift <= 1, and the approximate tertiles of the higher lifts.
function bucketRulesByLift(rules) {
  const lifts = rules.map((rule) => rule.lift).filter((lift) => lift > 1);
  lifts.sort((left, right) => left - right);
  const getTertile = (number) => Number(lifts[Math.floor((number * lifts.length) / 3)].toPrecision(2));
  const tertiles = lifts.length ? [getTertile(1), getTertile(2)] : [];
  const bounds = [0, ...new Set([1, ...tertiles]), Infinity];
  const buckets = bounds.slice(1).map((upper, index) => {
    const lower = bounds[index];
    return {
      className: `lift-bucket-${index}`,
      title: index === 0 ? "1× or less" : upper === Infinity ? `over ${lower}×` : `${lower}× to ${upper}×`,
      rules: rules.filter(({ lift }) => lift > lower && lift <= upper),
    };
  });
  return buckets.filter((bucket) => bucket.rules.length);
}

function getSelectedBox() {
  const box = viewState.box?.split("_").map(Number);
  return box?.length === 4 && box.every(Number.isFinite) ? box : null;
}

const selectBox = (box, historyOptions) => updateViewState({ box: box?.join("_") ?? null }, historyOptions);
const createPointBox = ({ support, confidence }) => [support, support, confidence, confidence];
const isInBox = ({ support, confidence }, [minSupport, maxSupport, minConfidence, maxConfidence]) =>
  support >= minSupport && support <= maxSupport && confidence >= minConfidence && confidence <= maxConfidence;

function filterRulesByBox(rules) {
  const box = getSelectedBox();
  return box ? rules.filter((rule) => isInBox(rule, box)) : rules;
}

// Show the selected box and its rule count without rendering the plot again. `renderScatterPlot` reassigns this.
let updateScatterSelection = () => {};

function renderScatterPlot(group, search) {
  const rules = filterRulesByItems(group, search);
  updateScatterSelection = () => {};
  if (rules.length < 2) return null;
  const buckets = bucketRulesByLift(rules);
  const { plot, xAxis, yAxis } = createPlot(rules, buckets);
  const outline = plot.appendChild(createSvgElement("rect", { class: "selection-box", rx: 4 }));
  function drawOutline(box) {
    outline.style.display = box ? "" : "none";
    if (!box) return;
    const [minSupport, maxSupport, minConfidence, maxConfidence] = box;
    const x = xAxis.toPixel(minSupport) - BOX_PADDING;
    const y = yAxis.toPixel(maxConfidence) - BOX_PADDING;
    const width = xAxis.toPixel(maxSupport) + BOX_PADDING - x;
    const height = yAxis.toPixel(minConfidence) + BOX_PADDING - y;
    if (width > 0 && height > 0) configureElement(outline, { x, y, width, height }, []);
  }
  const selectionStatus = createElement("div", { id: "selection-status", "aria-live": "polite" });
  updateScatterSelection = () => {
    const box = getSelectedBox();
    drawOutline(box);
    setChildren(selectionStatus, renderSelectionStatus(rules, box, plot));
  };
  addPointerListeners(plot, rules, xAxis, yAxis, drawOutline);
  addArrowKeyListener(plot, rules);
  const legend = renderMutedText(
    "Times the usual: ",
    buckets.map(({ className, title }) => createElement("span", { class: `legend-entry ${className}` }, title)),
  );
  const truncationNote = describeTruncation(group.rules.length, group.totals.rules, "rule");
  return [
    renderHeading("How common and how reliable the rules are"),
    renderMutedText("Each point is a rule of the table below. ", truncationNote),
    legend,
    plot,
    selectionStatus,
  ];
}

// Return the <svg> element, with its grid lines, labels and points, and its two axes.
function createPlot(rules, buckets) {
  // The plot's own section may be hidden at this point. The bundles section never is, and it has the same width.
  const width = Math.max(240, getElement("bundles").clientWidth - 36);
  const height = Math.min(280, Math.round(width * 0.85));
  const { left, top } = PLOT_MARGIN;
  const [right, bottom] = [width - PLOT_MARGIN.right, height - PLOT_MARGIN.bottom];
  const supports = rules.map((rule) => rule.support);
  const confidences = rules.map((rule) => rule.confidence);
  const xAxis = createAxis(supports, left, right, { allowLogScale: true });
  const yAxis = createAxis(confidences, bottom, top);
  // One <path> per bucket draws all of its points, as zero-length segments with round line caps.
  const buildPointPath = ({ support, confidence }) =>
    `M${xAxis.toPixel(support).toFixed(1)} ${yAxis.toPixel(confidence).toFixed(1)}h0`;
  const renderPoints = (bucket) => {
    const distinctPoints = new Set(bucket.rules.map(buildPointPath));
    return createSvgElement("path", { class: `points ${bucket.className}`, d: [...distinctPoints].join("") });
  };
  const plot = createSvgElement(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      tabindex: 0,
      role: "application",
      "aria-label": "The rules as points. Arrow keys move between them.",
    },
    xAxis.ticks.map((tick) => [
      createSvgElement("path", { class: "grid-line", d: `M${xAxis.toPixel(tick)} ${top}V${bottom}` }),
      createSvgElement("text", { x: xAxis.toPixel(tick), y: bottom + 16 }, formatPercent(tick)),
    ]),
    yAxis.ticks.map((tick) => [
      createSvgElement("path", { class: "grid-line", d: `M${left} ${yAxis.toPixel(tick)}H${right}` }),
      createSvgElement("text", { x: left - 6, y: yAxis.toPixel(tick) + 4, class: "y-tick-label" }, formatPercent(tick)),
    ]),
    createSvgElement("text", { x: width / 2, y: height - 6 }, "Share of transactions with all its items"),
    createSvgElement(
      "text",
      { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` },
      "How often it comes true",
    ),
    buckets.map(renderPoints),
  );
  return { plot, xAxis, yAxis };
}

function renderSelectionStatus(rules, box, plot) {
  if (!box) return renderMutedText("Choose a point to narrow the table. With a mouse you can also drag a box.");
  const clearButton = renderButton("Clear", () => {
    selectBox(null);
    plot.focus({ preventScroll: true });
  });
  const tableButton = renderButton("See the table", () => getElement("rules").scrollIntoView());
  return [renderBold(`${formatCount(filterRulesByBox(rules).length, "rule")} chosen`), tableButton, clearButton];
}

// Only a mouse can drag a box, so that a touch swipe over the plot scrolls the page.
function addPointerListeners(plot, rules, xAxis, yAxis, drawOutline) {
  const toPlotPoint = ({ clientX, clientY }) =>
    new DOMPoint(clientX, clientY).matrixTransform(plot.getScreenCTM().inverse());
  let dragStart = null;
  function getDraggedBox(event) {
    const dragEnd = toPlotPoint(event);
    if (!dragStart || Math.hypot(dragEnd.x - dragStart.x, dragEnd.y - dragStart.y) < MIN_DRAG_DISTANCE) return null;
    const toValueRange = (axis, ...pixels) =>
      pixels.map((pixel) => Number(axis.toValue(pixel).toPrecision(6))).sort((left, right) => left - right);
    return [...toValueRange(xAxis, dragStart.x, dragEnd.x), ...toValueRange(yAxis, dragStart.y, dragEnd.y)];
  }
  function getNearestPointBox(event) {
    const { x, y } = toPlotPoint(event);
    const getDistance = (rule) => Math.hypot(xAxis.toPixel(rule.support) - x, yAxis.toPixel(rule.confidence) - y);
    const nearestRule = rules.reduce((nearest, rule) => (getDistance(rule) < getDistance(nearest) ? rule : nearest));
    return getDistance(nearestRule) <= MAX_CLICK_DISTANCE ? createPointBox(nearestRule) : null;
  }
  plot.onpointerdown = (event) => {
    dragStart = event.pointerType === "mouse" && event.button === 0 ? toPlotPoint(event) : null;
    if (dragStart) plot.setPointerCapture(event.pointerId);
  };
  plot.onpointermove = (event) => dragStart && drawOutline(getDraggedBox(event) ?? getSelectedBox());
  plot.onclick = (event) => {
    selectBox(getDraggedBox(event) ?? getNearestPointBox(event));
    dragStart = null;
    revealElement(getElement("selection-status"));
  };
}

// An arrow key selects the next point in its direction, starting from the lower left corner of the selected box.
function addArrowKeyListener(plot, rules) {
  const compareLeftward = compareDescending("support", "confidence");
  const compareDownward = compareDescending("confidence", "support");
  const comparatorByKey = {
    ArrowLeft: compareLeftward,
    ArrowRight: (left, right) => compareLeftward(right, left),
    ArrowDown: compareDownward,
    ArrowUp: (left, right) => compareDownward(right, left),
  };
  plot.onkeydown = (event) => {
    const comparePoints = comparatorByKey[event.key];
    if (!comparePoints || event.altKey || event.metaKey) return;
    event.preventDefault();
    const box = getSelectedBox();
    const currentPoint = box && { support: box[0], confidence: box[2] };
    const nextRule = rules.toSorted(comparePoints).find((rule) => !box || comparePoints(rule, currentPoint) > 0);
    if (nextRule) selectBox(createPointBox(nextRule), { replaceHistory: Boolean(box) });
  };
}
