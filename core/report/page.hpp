// The look of report.html, and its sorting of tables.
#pragma once

#include <string_view>

namespace culab {

constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --ink: #1f2328; --faint: #59636e; --paper: #fff; --shade: #f3f5f7; --rule: #d1d9e0; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --faint: #9198a1; --paper: #0d1117; --shade: #1a2029; --rule: #3d444d; }
  .chart svg { filter: invert(0.9) hue-rotate(180deg); }
}
body { margin: 0; background: var(--paper); color: var(--ink); font: 16px/1.5 system-ui, sans-serif; }
main > p, main > ul, blockquote { max-width: 56rem; }
main { max-width: 90rem; margin: auto; padding: 0 1rem 3rem; overflow-wrap: anywhere; }
h1, h2 { border-bottom: 1px solid var(--rule); line-height: 1.3; }
h2 { margin-top: 2.5rem; }
ul { padding-left: 1.25rem; }
blockquote { margin: 1rem 0; padding: 0 1rem; border-left: 4px solid var(--rule); color: var(--faint); }
code, pre { background: var(--shade); border-radius: 4px; font: 0.875em ui-monospace, monospace; }
code { padding: 0.1em 0.3em; }
pre { padding: 0.75rem; }
pre code { padding: 0; font: inherit; }
pre, table { display: block; overflow-x: auto; }
.chart svg { width: 100%; max-width: 800px; height: auto; }
table { margin: 1rem 0; border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 0.3rem 0.6rem; border-bottom: 1px solid var(--rule); white-space: nowrap; }
th:not([align]) { text-align: left; }
td.long { min-width: 16rem; white-space: normal; overflow-wrap: anywhere; }
th { cursor: pointer; }
th[aria-sort=ascending]::after { content: " ▲"; }
th[aria-sort=descending]::after { content: " ▼"; }
tbody tr:hover { background: var(--shade); }
)css";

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
for (const cell of document.querySelectorAll("td")) cell.classList.toggle("long", cell.textContent.length > 48);
)js";

}  // namespace culab
