// The graph of links. Nodes are HTML list rows, so that long labels wrap instead of overlapping. Edges are SVG curves.

const MAX_NODES_PER_COLUMN = 18;

// Return the longest prefix of `links`, which are sorted by strength, that has at most `maxNodes` distinct items.
function takeStrongestLinks(links, maxNodes) {
  const nodes = new Set();
  const endIndex = links.findIndex(({ items: [itemA, itemB] }) => nodes.add(itemA).add(itemB).size > maxNodes);
  return endIndex < 0 ? links : links.slice(0, endIndex);
}

// Partition the items of `links` into lists of adjacent nodes. Each bundle starts a cluster. Any other item joins the
// cluster at the other end of its strongest link, or starts a new one with that item.
function clusterItems(links, bundles) {
  const nodes = new Set(links.flatMap((link) => link.items));
  // A cluster is identified by the bundle or link that started it.
  const clusterByItem = new Map();
  for (const bundle of bundles) {
    const unassignedItems = bundle.items.filter((item) => nodes.has(item) && !clusterByItem.has(item));
    if (unassignedItems.length > 1) for (const item of unassignedItems) clusterByItem.set(item, bundle);
  }
  for (const link of links) {
    const cluster = clusterByItem.get(link.items[0]) ?? clusterByItem.get(link.items[1]) ?? link;
    for (const item of link.items) if (!clusterByItem.has(item)) clusterByItem.set(item, cluster);
  }
  return [...Map.groupBy(clusterByItem.keys(), (item) => clusterByItem.get(item)).values()];
}

function renderNetwork(group, search) {
  const columnCount = innerWidth < 700 ? 1 : 2;
  const links = takeStrongestLinks(search.filterRows(group.links), columnCount * MAX_NODES_PER_COLUMN);
  if (!links.length) return null;
  const totalCount = group.totals.links;
  return [
    renderHeading("How the items are linked"),
    renderMutedText(
      "A line joins two items that meet clearly more often than expected. ",
      run.hasCustomers && `There is no line where ${CUSTOMER_CONDITION} their transactions. `,
      "The thicker a line is, the stronger the evidence. ",
      links.length < totalCount
        ? `Drawn here: ${formatInteger(links.length)} of the ${formatCount(totalCount, "link")}.`
        : `${formatCount(totalCount, "link")} in all.`,
    ),
    renderGraphLegend(links, group.bundles),
    renderGraph(links, group.bundles, columnCount),
  ];
}

// A node or an edge has the color of the first bundle that has a color and contains all of its `items`.
const findColorBundle = (items, bundles) =>
  bundles.find((bundle) => hasBundleColor(bundle) && items.every((item) => bundle.items.includes(item)));

function renderGraphLegend(links, bundles) {
  const itemsets = links.flatMap(({ items }) => [items, ...items.map((item) => [item])]);
  const drawnBundles = new Set(itemsets.map((items) => findColorBundle(items, bundles)));
  const renderEntry = (bundle, title) =>
    createElement("span", { class: "legend-entry", style: getBundleColorStyle(bundle) }, title);
  return renderMutedText(
    bundles.filter((bundle) => drawnBundles.has(bundle)).map((bundle) => renderEntry(bundle, `Bundle ${bundle.rank}`)),
    drawnBundles.has(undefined) &&
      renderEntry(null, bundles.every(hasBundleColor) ? "In no bundle" : "In a later bundle, or in none"),
  );
}

function renderGraph(links, bundles, columnCount) {
  const getColorStyle = (items) => getBundleColorStyle(findColorBundle(items, bundles));
  const markerByItem = new Map();
  function renderNode(item, indexInCluster) {
    const marker = createElement("i", { style: getColorStyle([item]) });
    markerByItem.set(item, marker);
    return createElement("li", indexInCluster === 0 ? { class: "cluster-start" } : {}, renderChip(item), marker);
  }
  const renderEdge = ({ items, strength }) =>
    createSvgElement("path", {
      style: getColorStyle(items),
      "stroke-width": 1 + 2.5 * Math.sqrt(strength / links[0].strength),
      "data-item-codes": JSON.stringify(items.map((item) => item.code)),
    });

  const columns = Array.from({ length: columnCount }, () => []);
  for (const cluster of clusterItems(links, bundles)) {
    const shortestColumn = columns.reduce((shortest, column) => (column.length < shortest.length ? column : shortest));
    shortestColumn.push(...cluster.map(renderNode));
  }
  const edges = links.map(renderEdge);
  const graph = createElement(
    "div",
    { class: "graph" },
    createSvgElement("svg", { "aria-hidden": true }, edges),
    columns.map((nodes) => createElement("ul", {}, nodes)),
  );
  // Edge paths depend on the layout of the nodes, so compute them after the first layout and after each resize.
  new ResizeObserver((_entries, observer) => {
    if (!graph.isConnected) return observer.disconnect();
    const graphRect = graph.getBoundingClientRect();
    const getMarkerCenter = (item) => {
      const { x, y, width, height } = markerByItem.get(item).getBoundingClientRect();
      return { x: x + width / 2 - graphRect.x, y: y + height / 2 - graphRect.y };
    };
    const paths = links.map((link) => buildEdgePath(...link.items.map(getMarkerCenter), graphRect.width, columnCount));
    edges.forEach((edge, index) => edge.setAttribute("d", paths[index]));
  }).observe(graph);
  return graph;
}

// Return a cubic Bézier path. Between columns it is an S-curve. Within a column it is an arc, whose control points are
// offset horizontally by an amount that grows with the vertical distance, up to `maxOffset`.
function buildEdgePath(start, end, graphWidth, columnCount) {
  const isSameColumn = Math.abs(start.x - end.x) < 1;
  const direction = columnCount === 2 && start.x > graphWidth / 2 ? -1 : 1;
  const freeWidth = columnCount === 2 ? Math.abs(graphWidth - 2 * start.x) * 0.65 : (graphWidth - start.x) * 1.25;
  const maxOffset = Math.max(1, freeWidth);
  const offset = maxOffset * Math.tanh(Math.abs(start.y - end.y) / maxOffset);
  const controlX = isSameColumn ? start.x + direction * offset : (start.x + end.x) / 2;
  return `M${start.x} ${start.y}C${controlX} ${start.y} ${controlX} ${end.y} ${end.x} ${end.y}`;
}

function highlightSelectedLinks() {
  for (const edge of getElement("network").querySelectorAll("path")) {
    edge.classList.toggle("selected", JSON.parse(edge.dataset.itemCodes).includes(viewState.item));
  }
}
