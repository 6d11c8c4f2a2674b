// The list of types beside the details: its search, its ranking and its order.

const PAGE_SIZE = 200;
const COLUMNS = { name: type => type.label, size: type => type.size, padding: type => type.padding_bytes,
                  deep: type => type.deep_padding_bytes, savings: type => type.savings };
const state = { sort: "savings", reversed: false, limit: PAGE_SIZE, current: null, entry: null };

const withoutKeyword = text => text.trim().replace(/^(struct|class|union|enum)\s+/, "");

// Lower is better: the very name, the name in other letter case, the name without its scope and
// template arguments, its beginning, and anything else.
function rankOf(type, text) {
  const lower = text.toLowerCase();
  return Math.min(...type.names.map(name => {
    const own = ownName(name).toLowerCase();
    return name === text ? 0 : name.toLowerCase() === lower ? 1 : own === lower ? 2 : own.startsWith(lower) ? 3 : 4;
  }));
}

function search(typed) {
  const text = withoutKeyword(typed), words = text.toLowerCase().split(/\s+/), measure = COLUMNS[state.sort];
  const found = types.filter(type => words.every(word => type.words.includes(word)));
  const ranks = new Map(found.map(type => [type, text ? rankOf(type, text) : 0]));
  const compare = state.sort === "name" ? (a, b) => (a.label > b.label) - (a.label < b.label)
                                        : (a, b) => (measure(b) ?? -1) - (measure(a) ?? -1);
  return found.sort((a, b) => ranks.get(a) - ranks.get(b) || (state.reversed ? compare(b, a) : compare(a, b)));
}

function drawList() {
  const found = search(byId("search").value);
  byId("count").textContent = `${found.length} of ${counted(types.length, "type")}`;
  byId("more").hidden = found.length <= state.limit;
  byId("list").replaceChildren(...found.slice(0, state.limit).map(type => element("tr", {},
    element("td", { className: type.label.length > SHORT_NAME ? "long" : "" }, linkTo(type, { title: type.key }, type.label)),
    Object.values(COLUMNS).slice(1).map(value => element("td", {}, shown(value(type)))))));
  for (const heading of byId("columns").children)
    heading.ariaSort = heading.textContent !== state.sort ? null
      : (state.sort === "name") !== state.reversed ? "ascending" : "descending";
  markCurrent();
}

function markCurrent() {
  for (const link of byId("list").querySelectorAll("a"))
    link.ariaCurrent = link.title === state.current?.key ? "true" : null;
}
