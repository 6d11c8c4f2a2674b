// The proposed order: the rows as they would lie, the moves, and the declarations to copy.

function movedRow(row, bits) {
  if (row.bit_size) return { ...row, bit_offset: row.bit_offset + bits, offset: Math.floor((row.bit_offset + bits) / 8) };
  return { ...row, offset: row.offset + bits / 8, rows: row.rows?.map(inner => movedRow(inner, bits)) };
}

// Bases and hidden pointers stay, the members take their new places, and the virtual bases follow.
function proposedRows({ rows, reorder }) {
  const unplaced = rows.filter(row => row.kind === "member");
  const members = reorder.members.flatMap(member => {
    const words = member.declaration.split(/\W+/);
    const index = unplaced.findIndex(row => row.name === member.name && (row.bit_size ?? 8 * row.size) === member.bit_size &&
      (row.name !== null || words.includes(firstName(row))));
    return index < 0 ? { kind: "member", name: member.name ?? "(anonymous)", offset: member.bit_offset / 8, size: member.bit_size / 8 }
      : unplaced.splice(index, 1).map(row => movedRow(row, member.bit_offset - spanOf(row, 0).start));
  });
  const virtualBases = rows.filter(row => row.kind === "virtual_base").map(row => {
    const offset = reorder.virtual_bases?.find(base => base.name === row.name)?.offset ?? (row.offset === 0 ? 0 : null);
    return offset === null ? { ...row, offset } : movedRow(row, 8 * (offset - row.offset));
  });
  return [...rows.filter(row => ["base", "vfptr", "vbptr"].includes(row.kind)), ...members, ...virtualBases];
}

// Where the clipboard is refused, the text is selected, so that the usual keys copy it.
function drawCopyButton(source) {
  return element("button", { async onclick({ target }) {
    try {
      await navigator.clipboard.writeText(source.textContent + "\n");
      target.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      target.textContent = "Selected: copy it with the keyboard";
    }
  } }, "Copy");
}

const code = text => element("code", {}, text);
const withCode = sentence => sentence.split("`").map((words, index) => index % 2 ? code(words) : words);
const listOf = (tag, className, items) => items?.length > 0 && element(tag, { className }, items.map(item => element("li", {}, item)));
const drawKept = kept => listOf("ul", "kept", kept?.map(({ member, reason }) => [code(member), withCode(` stays, because ${reason}.`)]));

function drawProposal(reorder) {
  const source = element("pre", {}, reorder.members.map(member => member.declaration + (member.moved ? " // moved" : "")).join("\n"));
  return section(["Proposed order", drawCopyButton(source)],
    listOf("ol", "moves", reorder.moves?.map(({ member, after }) => ["Move ", code(member), after === null ? " first" : [" after ", code(after)], "."])),
    drawKept(reorder.kept), listOf("ul", "warnings", reorder.warnings?.map(withCode)), source);
}

function describeAdvice(type) {
  if (type.reorder) return `Reordering saves ${counted(type.savings, "byte")}.`;
  if (type.left_alone) return `Left alone, because ${type.left_alone}.`;
  return type.reorder_refusal ? `Not reordered, because ${type.reorder_refusal}.` : "No smaller order is known.";
}
