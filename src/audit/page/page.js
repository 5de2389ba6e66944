const table = document.querySelector("table");
const servers = [...table.tBodies];
const search = document.querySelector("#search");
const filter = document.querySelector("#filter");
const collator = new Intl.Collator(undefined, { numeric: true });

const hasTag = (element, tag) => element.dataset.tags.split(" ").includes(tag);

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/);
  const tag = filter.value;
  for (const server of servers) {
    server.hidden = !words.every((word) => server.dataset.words.includes(word)) || (tag !== "" && !hasTag(server, tag));
    for (const finding of server.querySelectorAll(".finding"))
      finding.hidden = tag.startsWith("rule:") && !hasTag(finding, tag);
  }
  const shown = servers.filter((server) => !server.hidden).length;
  document.querySelector("#shown").value = `${shown} of ${servers.length}`;
  document.querySelector("#nothing").hidden = shown > 0;
}

/** Numbers start with the largest, and text with A. A second click turns the order round. */
function sortBy(head) {
  const keyOf = (server) => server.rows[0].cells[head.cellIndex].dataset;
  const isNumber = servers.some((server) => "number" in keyOf(server));
  const before = head.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = (a, b) => (isNumber ? a.number - b.number : collator.compare(a.text, b.text));
  table.append(...servers.toSorted((a, b) => (descending ? -1 : 1) * compare(keyOf(a), keyOf(b))));
}

function toggle(row) {
  const detail = row.nextElementSibling;
  detail.hidden = !detail.hidden;
  row.querySelector(".open").setAttribute("aria-expanded", String(!detail.hidden));
}

function showOnly(button) {
  filter.value = button.dataset.filter;
  search.value = "";
  applyFilters();
  document.querySelector("#servers").scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  for (const [selector, act] of Object.entries({ th: sortBy, ".row": toggle, "[data-filter]": showOnly })) {
    const element = target.closest(selector);
    if (element) act(element);
  }
});
search.addEventListener("input", applyFilters);
filter.addEventListener("change", applyFilters);
applyFilters();
