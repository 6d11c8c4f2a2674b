// Follows links and Back. Each entry remembers which members were open and how far the page was
// scrolled.

const entries = new Map();

function leaveEntry() {
  if (!state.entry) return;
  state.entry.scroll = byId("detail").scrollTop;
  for (const box of byId("detail").querySelectorAll("details")) state.entry.opened.set(box.dataset.path, box.open);
}

// An entry is known by a mark in the browser's history, which a new one does not have yet.
function enterEntry() {
  const mark = history.state?.mark ?? `${Date.now()} ${entries.size}`;
  if (!history.state) history.replaceState({ mark }, "");
  if (!entries.has(mark)) entries.set(mark, { scroll: 0, opened: new Map() });
  state.entry = entries.get(mark);
}

function followLink() {
  let key = location.hash.slice(1);
  try { key = decodeURIComponent(key); } catch { /* typed by hand, with a stray % */ }
  const name = withoutKeyword(key), namesakes = byName.get(name) ?? [];
  leaveEntry();
  enterEntry();
  state.current = key ? byKey.get(key) ?? (namesakes.length === 1 ? namesakes[0] : null) : firstType;
  byId("detail").replaceChildren(...element("div", {}, state.current ? drawType(state.current) : key && drawChoice(name)).children);
  byId("detail").scrollTop = state.entry.scroll;
  document.title = `${state.current?.label ?? name} · layoutdump`;
  markCurrent();
}
