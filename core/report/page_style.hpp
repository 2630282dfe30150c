// The look of report.html.
#pragma once

#include <string_view>

namespace culab {

constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --ink: #1f2328; --faint: #59636e; --paper: #fff; --shade: #f3f5f7; --rule: #d1d9e0; --link: #0969da; }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --faint: #9198a1; --paper: #0d1117; --shade: #1a2029; --rule: #3d444d; --link: #4493f8; }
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
pre { padding: 0.75rem; white-space: pre-wrap; }
pre button { float: right; margin: -0.3rem -0.3rem 0 0.5rem; cursor: pointer; user-select: none; }
a { color: var(--link); }
nav { margin: 1rem 0; color: var(--faint); }
summary { cursor: pointer; color: var(--faint); }
pre code { padding: 0; font: inherit; }
.chart { display: block; overflow-x: auto; }
.chart svg { width: 100%; min-width: 640px; max-width: 800px; height: auto; }
@media screen and (max-width: 672px) {
  .chart::before { content: "Scroll the chart sideways →"; display: block; position: sticky; left: 0; color: var(--faint); }
}
table { margin: 1rem 0; border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 0.3rem 0.6rem; border-bottom: 1px solid var(--rule); white-space: nowrap; }
th:not([align]) { text-align: left; }
td.long { min-width: 12rem; white-space: normal; overflow-wrap: anywhere; }
th { cursor: pointer; }
th[aria-sort=ascending]::after { content: " ▲"; }
th[aria-sort=descending]::after { content: " ▼"; }
tbody tr:hover { background: var(--shade); }

/* A table that is too wide first wraps its words. If that is not enough, each row becomes a block. */
.wrapped th, .wrapped td:not([align]) { white-space: normal; }
.stacked, .stacked thead, .stacked tbody { display: block; }
.stacked tr { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; padding: 0.5rem 0; border-bottom: 1px solid var(--rule); }
.stacked :is(th, td, td.long) { min-width: 0; padding: 0; border: 0; text-align: left; white-space: normal; overflow-wrap: anywhere; }
.stacked thead tr::before { content: "Sort by:"; color: var(--faint); }
.stacked td:empty { display: none; }
.stacked td::before { content: attr(data-heading); display: block; color: var(--faint); font-size: 0.85em; }

.printing main { width: 175mm; padding: 0; }
.printing table { font-size: 8pt; }
.printing :is(nav, button, .stacked thead) { display: none; }
.printing tr { break-inside: avoid; }
)css";

}  // namespace culab
