// Puts together the details of one type, or a choice where a name does not lead to exactly one.

const MAX_USERS = 40;

function drawUsers(heading, path, uses) {
  const rowsByUser = new Map();
  for (const { user, row } of uses) addTo(rowsByUser, user, row);
  const items = [...rowsByUser].map(([user, rows]) => [linkTo(user, {}, user.label),
    element("span", { className: "faint" }, " ", rows.map(row => isBase(row) ? "as a base" : row.name).join(", "))]);
  if (!items.length) return null;
  const rest = items.length > MAX_USERS && element("details", { open: state.entry.opened.get(path) ?? false },
    element("summary", {}, `${items.length - MAX_USERS} more`), listOf("ul", "users", items.slice(MAX_USERS)));
  if (rest) rest.dataset.path = path;
  return section(`${heading} ${counted(items.length, "type")}`, listOf("ul", "users", items.slice(0, MAX_USERS)), rest);
}

function drawType(type) {
  const { reorder, rows, size, cache_line: lineSize } = type, uses = usersOf(type);
  const facts = { size: size ?? 0, isUnion: type.kind === "union", isKnown: type.padding_bytes !== null };
  const origin = [type.file && type.file + (type.line ? `:${type.line}` : ""), type.conflict && `from ${type.conflict.input}`,
    type.aliases.length && `also ${type.aliases.join(", ")}`, type.target].filter(Boolean).join(" · ");
  const present = section(`Present: ${counted(size, "byte")}${lineSize ? `, in cache lines of ${lineSize}` : ""}`,
    drawMap(piecesOfObject(rows, facts), lineSize));
  const newRows = reorder && proposedRows(type);
  const proposed = reorder && section(`Proposed: ${counted(reorder.size, "byte")}${reorder.proven ? "" : " (not proven smallest)"}`,
    drawMap(piecesOfObject(newRows, { ...facts, size: reorder.size, isKnown: newRows.every(row => row.offset !== null) }), lineSize));
  const members = section("Members: offset, size, name", element("div", { className: "rows" },
    drawRows(rows, { shift: 0, depth: 0, path: "", isUnion: facts.isUnion, span: size === null ? null : { start: 0, end: 8 * size } })));
  const kind = rows.some(row => row.kind === "variant") ? "enum" : type.kind;
  return [element("h1", { title: type.name }, `${kind} ${type.readable_name ?? type.name}`), element("p", { className: "faint" }, origin),
    element("p", {}, `Alignment ${shown(type.align)}. Padding ${counted(type.padding_bytes, "byte")}, ` +
      `${shown(type.deep_padding_bytes)} counting inside members. `, withCode(describeAdvice(type))), drawKept(type.kept),
    element("div", { className: "side" }, present, proposed), element("div", { className: "side" }, members, reorder && drawProposal(reorder)),
    element("div", { className: "side" }, drawUsers("Contained in", "holders", uses.filter(({ row }) => !row.points_to)),
      drawUsers("Pointed to by", "pointers", uses.filter(({ row }) => row.points_to))),
    (type.vftables ?? []).map(drawVftable), (type.vbtables ?? []).map(drawVbtable)];
}

function drawChoice(name) {
  const namesakes = byName.get(name), choices = namesakes ?? search(name).slice(0, MAX_USERS);
  return [element("h1", {}, namesakes ? `${name} has ${namesakes.length} layouts` : `No type named ${name} is on this page`),
    !namesakes && element("p", {}, choices.length ? "These have similar names:" : "The page holds only the types that were selected when it was written."),
    listOf("ul", "users", choices.map(type => [linkTo(type, {}, type.label), element("span", { className: "faint" },
      ` ${counted(type.size, "byte")}${type.file ? `, ${type.file}` : ""}`)]))];
}
