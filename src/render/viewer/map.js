// Draws pieces as a map of the object: strips of bytes, with a mark where each cache line starts.

const STRIP_BYTES = 16, MAX_STRIPS = 1500;

// A member has one colour in both maps.
const hueOf = label => 70 + [...label].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0) * 47) % 230, 0);
const extentOf = ({ start, end, isBits }) => isBits ? counted(end - start, "bit") : counted((end - start) / 8, "byte");
const positionOf = ({ start, isBits }) => Math.floor(start / 8) + (isBits ? `.${start % 8}` : "");
const gapLabel = gap => gap.inArm ? "unused in this arm" : gap.isBits ? "unused" : "padding";

function drawPiece(piece, className, text) {
  const look = piece.isGap ? `padding${piece.inArm ? " in-arm" : ""}` : piece.run ? "bit-fields" : piece.row?.size === null ? "unknown" : "";
  const title = `${piece.isGap ? gapLabel(piece) : piece.label}: ${extentOf(piece)} at ${positionOf(piece)}`;
  const made = linkOfRow(targetsOf(piece.row ?? {}).length ? piece.row : piece.base ?? {}, { className: `${className} ${look}`, title, tabIndex: -1 }, text);
  made.style.setProperty("--hue", hueOf(piece.label ?? ""));
  return made;
}

// A bit is too narrow for a name, so bit-fields that touch become one piece, listed under its strip.
function joinBitFields(pieces) {
  const joined = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (!piece.isBits) joined.push(piece);
    else if (last?.run && last.end === piece.start) last.run.push(piece), last.end = piece.end;
    else joined.push({ start: piece.start, end: piece.end, label: "bit-fields", run: [piece] });
  }
  return joined;
}

// The strip of bits from `start`. Pieces that overlap, as empty members do, get lanes of their own.
function drawStrip(map, pieces, start, note = "") {
  const lanes = [], share = bits => `${100 * bits / map.stripBits}%`;
  const cells = pieces.map(piece => {
    const from = Math.max(piece.start, start), to = Math.min(piece.end, start + map.stripBits);
    const free = lanes.findIndex(taken => taken <= from), lane = free < 0 ? lanes.length : free;
    const cell = drawPiece(piece, "cell", (piece.run ? "↓ bits" : !piece.isGap ? piece.label : piece.start < start ? "" : (piece.end - piece.start) / 8) + note);
    lanes[lane] = to;
    Object.assign(cell.style, { left: share(from - start), width: share(to - from), top: `${24 * lane}px` });
    return cell;
  });
  const runs = pieces.filter(piece => piece.run && piece.start >= start).map(({ run }) => element("div", { className: "bits" },
    run.map(bit => drawPiece(bit, "bit", [element("span", { className: "faint" }, positionOf(bit), " "),
      bit.isGap ? `${extentOf(bit)} unused` : `${bit.label}:${bit.end - bit.start}`]))));
  map.strips++;
  return element("div", { className: "line" }, element("b", {}, Math.floor(Math.max(start, pieces[0].start) / 8)),
    element("div", {}, element("div", { className: "strip", style: `height:${24 * lanes.length}px` }, cells), runs));
}

function drawCacheLine(map, bit) {
  const line = map.lineSize && Math.floor(bit / 8 / map.lineSize), isNew = map.lineSize && line !== map.line;
  map.line = line;
  return isNew && element("div", { className: "cache-line" }, `cache line ${line}, from offset ${line * map.lineSize}`);
}

// For pieces with no union among them. A long run of strips inside one piece is folded into one.
function drawStrips(map, pieces) {
  const lines = [];
  let here = [], next = 0;
  for (let start = 0; (here.length || next < pieces.length) && map.strips < MAX_STRIPS;) {
    if (!here.length) start = Math.floor(pieces[next].start / map.stripBits) * map.stripBits;
    while (next < pieces.length && pieces[next].start < start + map.stripBits) here.push(pieces[next++]);
    const edge = Math.min(pieces[next]?.start ?? Infinity, ...here.map(piece => piece.start > start ? piece.start : piece.end));
    const whole = Math.floor((edge - start) / map.stripBits), strips = whole > 2 ? whole : 1;
    lines.push(drawCacheLine(map, start), drawStrip(map, here, start, strips > 1 ? ` … to ${(start + strips * map.stripBits) / 8}` : ""));
    start += strips * map.stripBits;
    here = here.filter(piece => piece.end > start);
  }
  return lines;
}

function drawUnion(map, union, depth) {
  const heading = `${union.label}, bytes ${union.start / 8}–${union.end / 8 - 1}: one of ${union.arms.length}`;
  const mark = drawCacheLine(map, union.start), firstLine = map.line;
  return [mark, element("div", { className: "union", style: `--indent:${.6 * depth}rem` },
    element("p", {}, heading), union.arms.map((arm, index) => {
      if (map.strips >= MAX_STRIPS) return null;
      map.line = firstLine; // each arm goes back to the start of its union
      const lines = drawSequence(map, arm.pieces, depth + 1).flat(Infinity).filter(Boolean);
      const isBeside = lines[0]?.className === "line" && (arm.row.kind !== "variant" || arm.label.length <= SHORT_NAME);
      return element("div", { className: "arm" },
        element("h3", { className: isBeside ? "beside" : "", title: arm.label }, element("span", { className: "or" }, index ? "or " : ""), arm.label), lines);
    }))];
}

function drawSequence(map, pieces, depth) {
  const drawn = [];
  let plain = [];
  for (const piece of pieces) {
    if (!piece.arms) { plain.push(piece); continue; }
    drawn.push(drawStrips(map, joinBitFields(plain)), drawUnion(map, piece, depth));
    plain = [];
  }
  return [drawn, drawStrips(map, joinBitFields(plain))];
}

// `lineSize` is undefined for a target without a cache.
function drawMap(pieces, lineSize) {
  const map = { lineSize, line: 0, stripBits: 8 * Math.min(STRIP_BYTES, lineSize ?? STRIP_BYTES), strips: 0 };
  const hasArms = pieces.some(piece => piece.arms);
  return element("div", { className: `map${hasArms ? " has-arms" : ""}` }, drawSequence(map, pieces, 0),
    map.strips >= MAX_STRIPS && element("p", { className: "faint" }, "The rest is in the member list."),
    hasArms && element("p", {}, element("span", { className: "key" }, "padding"),
      element("span", { className: "key in-arm" }, "unused in this arm")));
}
