// The member list: a line for each row or gap, in which a member of class type can be opened.

const PREFIXES = { base: "base ", virtual_base: "virtual base ", variant: "variant " };

function drawLine(tag, depth, position, size, properties, ...content) {
  return element(tag, { className: "row", style: `--depth:${depth}` },
    element("span", {}, position), element("span", {}, size), element("span", properties, content));
}

function drawGapLine(gap, shift, depth) {
  const bits = gap.end - gap.start;
  return drawLine("div", depth, shift === null ? "?" : positionOf({ ...gap, start: gap.start + 8 * shift }),
    gap.isBits ? `${bits}b` : bits / 8, { className: `waste${gap.inArm ? " in-arm" : ""}` }, gapLabel(gap));
}

// The gaps among some rows that have no padding row: unused bits, and in an arm its own holes.
function gapsAmong(rows, span, inArm) {
  if (!span || rows.some(row => row.offset === null || row.size === null)) return [];
  return uncovered(span, rows.map(row => spanOf(row, 0))).flatMap(splitGap)
    .filter(gap => inArm || gap.isBits).map(gap => ({ ...gap, inArm }));
}

function describeRow(row) {
  const remark = text => element("span", { className: "faint" }, "  ", text);
  if (isBase(row)) return [PREFIXES[row.kind], linkOfRow(row, {}, labelOf(row)), row.opaque && remark("(no definition)")];
  if (row.kind === "variant") return PREFIXES.variant + armLabel(row);
  return [labelOf(row), row.requested && remark("asked for by alignas"),
    row.type && row.name !== null && remark(linkOfRow(row, {}, row.readable_type ?? row.type)),
    row.opaque && remark("(no definition)"), row.twin && remark("(the same members, under one name)")];
}

// `place` has the rows' `shift` (null if unknown), their `depth`, and the `path` that names their
// box in the history. Bases and anonymous members start open; a member of class type opens its part.
function drawRow(row, place, lead) {
  const { shift, depth, path } = place, offset = row.offset === null || shift === null ? null : row.offset + shift;
  const inner = rowsOf(row), isPart = !row.rows;
  const line = drawLine(inner.length ? "summary" : "div", depth,
    shown(offset) + (row.bit_size && offset !== null ? `.${row.bit_offset % 8}` : ""),
    row.bit_size ? `${row.bit_size}b` : shown(row.size), { className: row.kind === "padding" ? "waste" : "" },
    lead && element("span", { className: "or" }, lead), describeRow(row));
  if (!inner.length) return line;

  const box = element("details", { open: state.entry.opened.get(path) ?? !isPart }, line);
  const span = row.size === null || row.offset === null ? null : isPart ? { start: 0, end: 8 * row.size } : spanOf(row, 0);
  const fill = () => {
    if (box.open && box.children.length === 1)
      box.append(...drawRows(inner, { ...place, shift: isPart ? offset : shift, depth: depth + 1, span,
        isUnion: row.union, inArm: place.inArm && !isPart }));
  };
  box.dataset.path = path;
  box.addEventListener("toggle", fill);
  fill();
  return box;
}

function drawRows(rows, place) {
  const { span, shift, depth } = place, shared = rows.filter(row => row.kind === "member");
  const hasArms = place.isUnion || rows.some(row => row.kind === "variant");
  const gaps = hasArms ? [] : gapsAmong([...rows, ...place.shared ?? []], span, place.inArm), lines = [];
  let arms = 0;
  rows.forEach((row, index) => {
    const isArm = row.kind === (place.isUnion ? "member" : "variant");
    while (gaps.length && gaps[0].start < spanOf(row, 0).start) lines.push(drawGapLine(gaps.shift(), shift, depth));
    lines.push(drawRow(row, { ...place, path: `${place.path}.${index}`, inArm: place.inArm || isArm,
      shared: row.kind === "variant" ? shared : [] }, isArm && arms++ ? "or " : ""));
    if (isArm && row.size && !(row.kind === "variant" && row.rows.length)) {
      const live = row.kind === "variant" ? shared : [row, ...rows.filter(each => each.kind === "padding")];
      lines.push(...gapsAmong(live, span, true).map(gap => drawGapLine(gap, shift, depth + 1)));
    }
  });
  return [...lines, ...gaps.map(gap => drawGapLine(gap, shift, depth))];
}
