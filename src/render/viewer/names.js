// Finds the types that a name or a row stands for, and links to them. One name can have several
// layouts, so a link uses a key: the name, and the number of the layout if there are several.

const byKey = new Map(), byName = new Map();
for (const type of types) {
  const number = type.conflict ? ` #${type.conflict.number}` : "";
  type.key = type.name + number;
  type.label = (type.readable_name ?? type.name) + number;
  type.names = [type.name, type.readable_name ?? [], type.aliases].flat();
  type.words = type.names.join(" ").toLowerCase();
  byKey.set(type.key, type);
  addTo(byName, type.name, type);
}
for (const type of types)
  for (const name of type.names) if (!byName.has(name)) byName.set(name, [type]);

const linkTo = (type, properties, ...text) =>
  element("a", { href: "#" + encodeURIComponent(type.key), ...properties }, text);
const ownName = name => name.replace(/(?<=\w)<.*>/, "").split(/::|\./).at(-1);
const isBase = row => row.kind === "base" || row.kind === "virtual_base";
const rowsOf = row => row.rows ?? parts[row.part] ?? [];

// The types on this page that a row may hold or point to. Namesakes are told apart by what is known
// of the row's own class, and where that does not settle it there are several.
function targetsOf(row) {
  const namesakes = byName.get(isBase(row) ? row.name : row.holds ?? row.points_to) ?? [];
  if (namesakes.length < 2 || !rowsOf(row).length) return namesakes;
  const outline = rows => rows.filter(each => each.kind === "member").map(each => [each.name, each.type, each.size]).join();
  return namesakes.filter(type => outline(type.rows) === outline(rowsOf(row)));
}

// A name with several layouts leads to a choice among them.
function linkOfRow(row, properties, ...text) {
  const targets = targetsOf(row);
  return targets.length ? linkTo(targets.length > 1 ? { key: targets[0].name } : targets[0], properties, text)
                        : element("span", properties, text);
}

// For each type, the rows of other types that hold it or point to it. Worked out on first use.
let usersByType = null;
function usersOf(type) {
  const visit = (user, rows) => rows.forEach(row => {
    if (row.name) for (const target of targetsOf(row)) addTo(usersByType, target, { user, row });
    if (row.rows && !isBase(row)) visit(user, row.rows);
  });
  if (!usersByType) {
    usersByType = new Map();
    for (const user of types) visit(user, user.rows);
  }
  return usersByType.get(type) ?? [];
}
