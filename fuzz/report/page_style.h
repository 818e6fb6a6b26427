#pragma once

namespace midden::fuzz {

// The page's style sheet. Its braces are doubled because markup() takes it as a format string.
inline constexpr char page_style[] = R"css(
:root {{ color-scheme: light dark; --ink: #1c2128; --quiet: #59636e; --paper: #fff; --wash: #f4f6f8;
  --rule: #d5dae0; --pass: #1a7f37; --fail: #c62828; --vacuous: #9a6700; --line: #0a5cc2; }}
@media (prefers-color-scheme: dark) {{
  :root {{ --ink: #e4e8ec; --quiet: #9aa4af; --paper: #14181d; --wash: #1e242b; --rule: #38414b;
    --pass: #56c271; --fail: #ff7b72; --vacuous: #e3b341; --line: #6cb0ff; }}
}}
body {{ max-width: 68rem; margin: 2rem auto; padding: 0 1rem; color: var(--ink);
  background: var(--paper); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }}
h1 {{ margin: 0; font-size: 1.7rem; }}
h2 {{ margin-top: 2.2rem; border-bottom: 1px solid var(--rule); font-size: 1.2rem; }}
h3, header p {{ margin: .3rem 0; }}
a {{ color: var(--line); }}
header {{ padding: .8rem 1.1rem; border-left: 6px solid; background: var(--wash); }}
header p {{ color: var(--ink); }}
.pass {{ color: var(--pass); }}
.fail {{ color: var(--fail); }}
.vacuous, .doubt {{ color: var(--vacuous); }}
.quiet, figcaption, th, header .quiet {{ color: var(--quiet); }}
article {{ margin: 1.2rem 0; padding: .8rem 1.1rem; border: 1px solid var(--rule); border-radius: 6px; }}
pre, code {{ font-family: ui-monospace, monospace; }}
pre {{ margin: .3rem 0; padding: .6rem .8rem; max-height: 32rem; overflow: auto;
  background: var(--wash); font-size: 13px; white-space: pre-wrap; }}
.evidence {{ border-left: 3px solid var(--fail); }}
.listing {{ counter-reset: line; }}
.listing span::before {{ counter-increment: line; content: counter(line); display: inline-block;
  width: 2em; margin-right: 1em; color: var(--quiet); text-align: right; }}
.failing {{ color: var(--fail); font-weight: bold; }}
figure {{ margin: .6rem 0; min-width: 0; }}
figcaption {{ font-size: 13px; }}
.pair, .charts {{ display: flex; flex-wrap: wrap; gap: 0 1.2rem; }}
.pair > * {{ flex: 1 1 18rem; }}
.pair > .heap {{ flex: 2 1 26rem; }}
.heap img {{ max-width: 100%; max-height: 40rem; margin-top: .3rem; }}
summary {{ cursor: pointer; }}
.variant[open] {{ margin: .5rem 0; padding-left: 1rem; border-left: 2px solid var(--rule); }}
.chart {{ flex: 1 1 17rem; max-width: 32rem; }}
.chart line {{ stroke: var(--rule); }}
.chart text {{ fill: var(--quiet); font-size: 11px; }}
.chart polyline {{ fill: none; stroke: currentColor; stroke-width: 1.5; }}
.chart circle {{ fill: currentColor; }}
.chart span {{ margin-left: .5rem; white-space: nowrap; }}
.line-0 {{ color: var(--line); }}
.line-1 {{ color: var(--pass); }}
.line-2 {{ color: var(--fail); stroke-dasharray: 4 3; }}
.scroll {{ overflow-x: auto; }}
table {{ width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: normal; }}
th, td {{ padding: .25rem .6rem; border-bottom: 1px solid var(--rule); text-align: left;
  vertical-align: top; }}
.timeline table {{ table-layout: fixed; min-width: 36rem; overflow-wrap: anywhere; }}
.timeline td {{ padding: .15rem .6rem .15rem 0; border: 0; border-left: 2px solid var(--rule); }}
.timeline div {{ margin-left: -2px; padding: .2rem .6rem; border-left: 4px solid var(--quiet);
  background: var(--wash); }}
.timeline .switches {{ border-color: var(--vacuous); color: var(--vacuous); }}
.timeline .races {{ border-color: var(--fail); color: var(--fail); }}
.timeline small {{ display: block; color: var(--ink); }}
.timeline small + small {{ color: var(--quiet); }}
.number {{ text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }}
)css";

}  // namespace midden::fuzz
