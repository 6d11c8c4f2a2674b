// Turns nested rows into what the map draws. A piece is a range of bits that holds a member or a
// gap. The arms of a union overlap, so a union is one piece that holds a list of pieces for each arm.

const isAnonymous = row => row.kind === "member" && row.name === null;
const firstName = row => row.name ?? rowsOf(row).filter(each => each.kind !== "padding").map(firstName).find(Boolean);

function labelOf(row) {
  if (row.kind === "vtordisp") return `{vtordisp} for ${row.name}`;
  if (row.kind === "vfptr" || row.kind === "vbptr") return `{${row.kind}}`;
  if (isAnonymous(row)) return row.union ? "union" : "struct";
  return isBase(row) ? row.readable_type ?? row.name : row.name ?? row.kind;
}

function armLabel(row) {
  if (row.kind === "variant") return row.name + (row.discriminant === null ? "" : ` = ${row.discriminant_text ?? row.discriminant}`);
  return isAnonymous(row) ? `${labelOf(row)} { ${firstName(row) ?? ""} … }` : labelOf(row);
}

// `shift` is in bytes, since the rows of a part count from its own start.
function spanOf(row, shift) {
  const start = 8 * shift + (row.bit_offset ?? 8 * row.offset);
  return { start, end: start + (row.bit_size ?? 8 * (row.size ?? 1)) };
}

// The parts of a span that none of the pieces covers.
function uncovered(span, pieces) {
  const gaps = [];
  let end = span.start;
  for (const piece of [...pieces].sort((a, b) => a.start - b.start).concat({ start: span.end, end: span.end })) {
    if (Math.min(piece.start, span.end) > end) gaps.push({ start: end, end: Math.min(piece.start, span.end) });
    end = Math.max(end, piece.end);
  }
  return gaps;
}

// A gap's whole bytes, and the bits at each end.
function splitGap({ start, end }) {
  const first = Math.min(8 * Math.ceil(start / 8), end), last = Math.max(8 * Math.floor(end / 8), first);
  const edges = first === last ? [[start, end, true]] : [[start, first, true], [first, last, false], [last, end, true]];
  return edges.filter(([from, to]) => from < to).map(([from, to, isBits]) => ({ start: from, end: to, isBits, isGap: true }));
}

// Adds the gaps. Where a layout is partly unknown only its padding rows, which are among the pieces
// already, are sure to be unused.
function withGaps(pieces, span, isKnown) {
  const gaps = isKnown ? uncovered(span, pieces).flatMap(splitGap) : [];
  return [...pieces, ...gaps].sort((a, b) => a.start - b.start);
}

function unionPiece(label, arms, shared, span, shift, isKnown) {
  return { ...span, label, arms: arms.map(arm => {
    const pieces = piecesOf([...shared, arm], shift, isKnown);
    // A niche is a discriminant inside a field of this variant, which is drawn in its place.
    const isHidden = piece => shared.includes(piece.row) && pieces.some(other => other !== piece && other.start < piece.end && piece.start < other.end);
    return { row: arm, label: armLabel(arm), pieces: withGaps(pieces.filter(piece => !isHidden(piece)), span, isKnown) };
  }) };
}

// A twin repeats an anonymous arm, and an arm of no size is only a marker, so neither is drawn.
function piecesOfBox(rows, isUnion, label, span, shift, isKnown) {
  const variants = rows.filter(row => row.kind === "variant"), members = rows.filter(row => row.kind === "member");
  if (variants.length) return [unionPiece(label, variants, members, span, shift, isKnown)];
  const arms = members.filter(row => !row.twin && row.size !== 0);
  return isUnion && arms.length > 1 ? [unionPiece(label, arms, [], span, shift, isKnown)]
                                    : piecesOf(rows.filter(row => !row.twin), shift, isKnown);
}

function piecesOf(rows, shift, isKnown) {
  return rows.filter(row => row.offset !== null).flatMap(row => {
    const span = spanOf(row, shift);
    if (row.kind === "padding") return isKnown ? [] : [{ ...span, isGap: true }];
    if (isBase(row) && !row.opaque)
      return piecesOf(row.rows, shift, isKnown).map(piece => piece.arms || piece.isGap || piece.base ? piece
        : { ...piece, label: `${piece.label} (${ownName(labelOf(row))})`, base: row });
    if (row.rows && !row.opaque) return piecesOfBox(row.rows, row.union, "union", span, shift, isKnown);
    // A union or a struct whose type has no name is written in place, and so is drawn in place.
    if (/<unnamed-[^>]*>$/.test(row.type) && parts[row.part] && row.size)
      return piecesOfBox(parts[row.part], row.union, `union ${row.name}`, span, shift + row.offset, isKnown)
        .map(piece => piece.arms || piece.isGap ? piece : { ...piece, label: `${row.name}.${piece.label}` });
    return span.end > span.start ? [{ ...span, row, label: labelOf(row) + (row.size === null ? " ?" : ""), isBits: "bit_size" in row }] : [];
  });
}

const leavesOf = pieces => pieces.flatMap(piece => piece.arms ? piece.arms.flatMap(arm => leavesOf(arm.pieces)) : [piece]);

// The pieces of a whole object, with `inArm` on each gap that another arm uses.
function piecesOfObject(rows, { size, isUnion, isKnown }) {
  const span = { start: 0, end: 8 * size }, label = isUnion ? "union" : "enum";
  const pieces = withGaps(piecesOfBox(rows, isUnion, label, span, 0, isKnown), span, isKnown && rows.some(holdsData));
  const leaves = leavesOf(pieces), unused = uncovered(span, leaves.filter(piece => !piece.isGap));
  for (const gap of leaves.filter(piece => piece.isGap))
    gap.inArm = !unused.some(each => each.start <= gap.start && gap.end <= each.end);
  return pieces;
}

// The one byte of an empty class only gives it an address, and is no padding.
const holdsData = row => !isBase(row) || row.size !== 0;
