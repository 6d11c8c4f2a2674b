// Vftables, which hold the virtual functions, and vbtables, which locate the virtual bases.

function drawVftable(table) {
  const adjustment = slot => (slot.this_adjust === 0 ? "" : `  this += ${shown(slot.this_adjust)}`) +
    (slot.vtordisp ? "  (vtordisp)" : "") + ("result_adjust" in slot ? `  result += ${shown(slot.result_adjust)}` : "");
  const lines = !table.slots ? ["unknown"] : [
    ...(table.offsets ?? []).map(word => `     ${word.kind} offset ${word.name}: ${shown(word.value)}`),
    ...table.slots.map((slot, index) => `${String(index).padStart(3)}  ${slot.signature}` +
      (slot.kind === "function" ? "" : ` [${slot.kind.replace("_", " ")}]`) + adjustment(slot))];
  return section(`${table.name}, vfptr at ${shown(table.vfptr_offset)}`, element("pre", {}, lines.join("\n") || "no slots"));
}

// The first entry leads back to the class that owns the vbptr, and each other one to a virtual base.
function drawVbtable(table) {
  const lines = (table.entries ?? []).map((entry, index) =>
    `${String(index).padStart(3)}  ${shown(entry)}  ${index ? table.bases?.[index - 1] ?? "" : ""}`.trimEnd());
  return section(`${table.name}, vbptr at ${shown(table.vbptr_offset)}`, element("pre", {}, lines.join("\n") || "unknown"));
}
