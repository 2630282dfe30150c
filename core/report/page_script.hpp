// What report.html does: it sorts tables, fits them to the screen or the paper, and copies
// commands.
#pragma once

#include <string_view>

namespace culab {

constexpr std::string_view page_script = R"js(
const factors = {ps: 1e-12, ns: 1e-9, "µs": 1e-6, ms: 1e-3, min: 60, h: 3600};
[..."kMGTP"].forEach((prefix, i) => {
  for (const unit of ["B", "B/s", "FLOP/s"]) factors[prefix + unit] = 1000 ** (i + 1);
  factors[prefix.toUpperCase() + "iB"] = 1024 ** (i + 1);
});

// A figure in its base unit, or else the text.
function keyOf(cell) {
  const text = cell.textContent.trim();
  if (text === "baseline") return 1;
  const figure = /^(?:under )?([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?) ?([\wµ/]*)/.exec(text);
  if (!figure) return text;
  const value = Number(figure[1].replaceAll(",", "")) * (factors[figure[2]] ?? 1);
  return text.includes("× slower") ? 1 / value : value;
}

// Figures come before words, and empty cells last, whichever way it goes.
function sortBy(heading) {
  const table = heading.closest("table"), body = table.tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rank = key => (typeof key === "number" ? 0 : key ? 1 : 2);
  const rows = [...body.rows].map(row => [keyOf(row.cells[heading.cellIndex]), row]);
  rows.sort(([a], [b]) => rank(a) - rank(b) ||
      sign * (rank(a) === 0 ? a - b : a.localeCompare(b, "en", {numeric: true})));
  body.append(...rows.map(([, row]) => row));
}

for (const heading of document.querySelectorAll("th")) {
  heading.tabIndex = 0;
  heading.onclick = () => sortBy(heading);
  heading.onkeydown = event => { if (event.key === "Enter") sortBy(heading); };
}
for (const cell of document.querySelectorAll("td")) {
  cell.classList.toggle("long", cell.textContent.length > 48);
  cell.dataset.heading = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
}

function fitTables() {
  for (const table of document.querySelectorAll("table")) {
    for (table.className of ["", "wrapped", "stacked"]) {
      if (table.offsetWidth <= table.parentElement.clientWidth - parseFloat(getComputedStyle(table.parentElement).paddingLeft) * 2) break;
    }
  }
}

let openedToPrint = [];
onbeforeprint = () => {
  openedToPrint = [...document.querySelectorAll("details:not([open])")];
  for (const details of openedToPrint) details.open = true;
  document.documentElement.className = "printing";
  fitTables();
};
onafterprint = () => {
  for (const details of openedToPrint) details.open = false;
  document.documentElement.className = "";
  fitTables();
};
onresize = fitTables;
for (const details of document.querySelectorAll("details")) details.ontoggle = fitTables;
fitTables();

// A page that is opened from a file may have no clipboard, but it can always select.
for (const code of document.querySelectorAll("code.language-sh, code.language-yaml")) {
  const button = Object.assign(document.createElement("button"), {textContent: "Copy"});
  button.onclick = () => {
    getSelection().selectAllChildren(code);
    if (document.execCommand("copy")) button.textContent = "Copied";
  };
  code.before(button);
}
)js";

}  // namespace culab
