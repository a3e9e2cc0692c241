/** Blue and orange, which stay apart under the common kinds of colour blindness. */
export const REPORT_STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2028; --soft: #5b6573; --line: #e1e5ea;
  --shown: #aab3c0; --fetched: #e07b12; --saved: #2a6fdb; --loss: #c0332b; }
@media (prefers-color-scheme: dark) { :root { --page: #101318; --card: #191e26; --ink: #e8ebf0; --soft: #9aa5b4;
  --line: #2b333f; --shown: #566172; --fetched: #f5a142; --saved: #5c9bf5; --loss: #ff8178; } }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 68rem; padding: 2rem 1rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 0; font-size: 1.05rem; }
header p, small, th, .legend, .axis, .dates { color: var(--soft); }
header p { margin: .2rem 0 1.2rem; }
section, .tiles > div { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 1rem 1.2rem; }
section { margin-top: 1rem; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: 1rem; }
.tiles b, .tiles small { display: block; }
.tiles b { font-size: 1.8rem; line-height: 1.3; white-space: nowrap; }
.tiles > :first-child b:not(.loss) { color: var(--saved); }
.loss { color: var(--loss); }
.title { display: flex; flex-wrap: wrap; justify-content: space-between; gap: .2rem 1rem; margin-bottom: .7rem; }
.legend { font-size: .85rem; }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin: 0 .3rem 0 .9rem; border-radius: 2px; }
.shown { background: var(--shown); } .fetched { background: var(--fetched); } .saved { background: var(--saved); }
.plot { position: relative; height: 14rem; margin: 1.4rem 0 0 4rem; display: flex; }
.axis { position: absolute; left: 0; right: 0; border-top: 1px solid var(--line); font-size: .78rem; }
.axis span { position: absolute; right: calc(100% + .5rem); top: -.75em; white-space: nowrap; }
.day { position: relative; flex: 1; min-width: 0; display: flex; flex-direction: column-reverse; align-items: center; }
.day:hover { background: color-mix(in srgb, var(--ink) 6%, transparent); }
.day i { width: 76%; max-width: 4rem; }
.dates { display: flex; margin: .3rem 0 0 4rem; font-size: .78rem; }
.dates span { flex: 1; min-width: 0; display: flex; justify-content: center; white-space: nowrap; }
.scroll { overflow-x: auto; }
table { width: 100%; min-width: 48rem; border-collapse: collapse; table-layout: fixed; font-size: .9rem; }
th, td { padding: .35rem 0 .35rem .6rem; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--line); }
th { font-weight: 500; font-size: .8rem; }
tbody tr:last-child td { border: 0; }
tr > :first-child { width: 20%; padding-left: 0; text-align: left; overflow: hidden; text-overflow: ellipsis; }
tr > :nth-child(2) { width: 24%; }
.bar { display: flex; height: .8rem; }
details { margin-top: .7rem; } summary { cursor: pointer; color: var(--soft); font-size: .85rem; }
ul { margin: .6rem 0 0; padding-left: 1.2rem; } li { margin-top: .35rem; }
.advice { border-left: 4px solid var(--fetched); }
code { display: block; width: fit-content; margin: .3rem 0 .6rem; padding: .2rem .5rem; border-radius: 5px;
  background: var(--page); overflow-wrap: anywhere; user-select: all; }
`;
