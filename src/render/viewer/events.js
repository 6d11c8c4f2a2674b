// Connects the keyboard and the controls, and draws the page for the first time.

// Walking the list with the arrows replaces the entry, so that Back does not retrace every step.
function preview(link) {
  history.replaceState(null, "", link.hash);
  followLink();
}

// "/" searches, the arrows walk the list, and Enter moves on to the type's details.
function handleKey(event) {
  const links = [...byId("list").querySelectorAll("a")], at = links.indexOf(event.target), inSearch = event.target === byId("search");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "/" && !inSearch) {
    byId("search").focus();
    byId("search").select();
  } else if (step && (at >= 0 || inSearch)) {
    (at + step < 0 ? byId("search") : links[at + step])?.focus();
    if (links[at + step]) preview(links[at + step]);
  } else if (event.key === "Enter" && (at >= 0 || (inSearch && links.length))) {
    location.hash = links[Math.max(at, 0)].hash;
    (inSearch ? links[0] : byId("detail")).focus();
  } else {
    return;
  }
  event.preventDefault();
}

for (const name of Object.keys(COLUMNS))
  byId("columns").append(element("th", { scope: "col" }, element("button", { onclick() {
    Object.assign(state, { reversed: state.sort === name && !state.reversed, sort: name });
    drawList();
  } }, name)));
byId("search").oninput = () => { state.limit = PAGE_SIZE; drawList(); };
byId("more").onclick = () => { state.limit += 5 * PAGE_SIZE; drawList(); };
addEventListener("hashchange", followLink);
addEventListener("keydown", handleKey);
const [firstType] = search("");
drawList();
followLink();
