// Keeps the reader's position while sections change height, and scrolls a selection into view.

const getTop = (element) => element.getBoundingClientRect().top;
const getControlsBottom = () => getElement("controls").getBoundingClientRect().bottom;
const listResultSections = () => [...document.querySelectorAll("main > section:not(#details)")];

// Call `render`, and keep the section that is being read at the same position in the viewport. Native scroll anchoring
// cannot do this, because `render` replaces the nodes that the browser would anchor to.
function preserveScrollPosition(render) {
  const sections = listResultSections();
  const anchor = sections.findLast((section) => !section.hidden && getTop(section) < innerHeight / 2);
  if (!anchor || getTop(sections[0]) >= getControlsBottom()) {
    document.body.style.minHeight = "";
    return render();
  }
  const previousTop = getTop(anchor);
  render();
  const newAnchor = sections.slice(sections.indexOf(anchor)).find((section) => !section.hidden) ?? sections[0];
  // If the anchor has been hidden, or now ends in the upper half of the viewport, show `newAnchor` from its start.
  const canKeepTop = newAnchor === anchor && previousTop + anchor.offsetHeight > innerHeight / 2;
  const targetTop = canKeepTop ? previousTop : Math.max(previousTop, getControlsBottom());
  const targetScrollY = scrollY + getTop(newAnchor) - targetTop;
  // Without a minimum height, the browser would clamp the scroll position of a page that has become shorter.
  document.body.style.minHeight = `${targetScrollY + innerHeight}px`;
  scrollTo(scrollX, targetScrollY);
}

// Return the first chip of the item `code` in `containers`, or undefined.
const findChip = (code, containers) =>
  containers
    .flatMap((container) => [...container.querySelectorAll(".chip")])
    .find((chip) => chip.dataset.code === code);

// The scroll margins in page.css keep the element clear of the controls and of the bottom sheet.
const revealElement = (element) => element?.scrollIntoView({ block: "nearest" });

// Scroll to the box or item that the URL fragment selects.
function revealSelection() {
  if (getSelectedBox()) getElement(getElement("scatter").hidden ? "rules" : "scatter").scrollIntoView();
  else revealElement(findChip(viewState.item, listResultSections()));
}
