"""Reads what the compilers print about their own class layouts and vtables."""
import itertools
import re


def gcc_bases(dump):
    """From -fdump-lang-class: for each class, its (base, offset, is_virtual) subobjects."""
    found = {}
    for name, body in re.findall(r"^Class (\S+)\n(.*?)\n\n", dump, re.M | re.S):
        lines = re.findall(r"^\s*(\S+) \(0x\w+\) (\d+)(.*)$", body, re.M)[1:]
        found[name] = sorted((base, int(offset), " virtual" in rest)
                             for base, offset, rest in lines)
    return found


def with_gcc_nulls(vtables, dump):
    """gcc leaves some unreachable covariant slots 0 where clang fills them; its dump says which."""
    found = dict(vtables)
    for name, body in re.findall(r"^Vtable for (\S+)\n.*?\n(.*?)\n\n", dump, re.M | re.S):
        entries = iter(line.split(None, 1)[1] for line in body.splitlines())
        found[name] = {}
        for offset, (words, slots) in vtables.get(name, {}).items():
            own = list(itertools.islice(entries, len(words) + 2 + len(slots)))[len(words) + 2:]
            found[name][offset] = (words, [
                ("unused", slot[1], 0, False) if entry == "0" and slot[3] else slot
                for slot, entry in zip(slots, own)])
    return {name: found[name] for name in vtables}


def clang_bases(dump):
    """The same from -fdump-record-layouts, which also opens members; those are passed over."""
    found = {}
    for block in dump.split("*** Dumping AST Record Layout\n")[1:]:
        lines = re.findall(r"^ *(\d+) \| ( *)(.*)$", block.split("\n\n")[0], re.M)
        bases = []
        member_indent = None
        for offset, indent, text in lines[1:]:
            if member_indent is not None and len(indent) > member_indent:
                continue
            base = re.match(r"struct (\S+) \((?:primary )?(virtual )?base\)", text)
            member_indent = None if base else len(indent)
            if base:
                bases.append((base[1], int(offset), bool(base[2])))
        found[lines[0][2].split()[1]] = sorted(bases)
    return found


def parse_slot(text):
    state = re.search(r"\[(pure|deleted|unused)\]", text)
    state = "unused" if "[unused]" in text else state and state[1]
    role = "complete_dtor" if "[complete]" in text else \
        "deleting_dtor" if "[deleting]" in text else "function"
    signature = re.search(r"h\d+::C\d+::(operator\(\)|[~\w]+)\(.*?\)( const| &+)?", text)[0]
    return {"kind": state or role, "signature": signature.replace(" *", "*").replace(" &", "&"),
            "fixed": 0, "vcall": None, "covariant": False}


def parse_tables(body):
    """Cuts one vtable group into {vfptr offset: (offset words nearest first, slots)}."""
    tables = {}
    words = []
    for line in body.splitlines():
        entry = re.match(r" *\d+ \| (.*)", line)
        number = entry and re.match(r"(\w+) \((-?\d+)\)$", entry[1])
        adjustment = re.search(r"this adjustment: (-?\d+) non-virtual(?:, (-?\d+) vcall)?", line)
        if number and number[1] == "offset_to_top":
            slots = []
            tables[-int(number[2])] = (words[::-1], slots)
            words = []
        elif number:
            words.append((number[1].split("_")[0], int(number[2])))
        elif entry and not entry[1].endswith(" RTTI"):
            slots.append(parse_slot(entry[1]))
        elif adjustment:
            slots[-1].update(fixed=int(adjustment[1]), vcall=adjustment[2] and int(adjustment[2]))
        elif "return adjustment" in line:
            slots[-1]["covariant"] = True
    return tables


def total_adjustment(tables, offset, slot):
    """A virtual thunk moves to a virtual base, and then by a vcall offset in that base's table."""
    if slot["kind"] in ("pure", "deleted", "unused"):
        return 0
    if slot["vcall"] is None:
        return slot["fixed"]
    words, _ = tables[offset + slot["fixed"]]
    return slot["fixed"] + words[-slot["vcall"] // 8 - 3][1]


def clang_vtables(dump):
    """From -fdump-vtable-layouts: for each class, {vfptr offset: (offset words, slots)}."""
    found = {}
    for name, body in re.findall(r"^Vtable for '(\S+)' .*?\n(.*?)\n\n", dump, re.M | re.S):
        tables = parse_tables(body)
        found[name] = {
            offset: (words, [(slot["kind"], slot["signature"],
                              total_adjustment(tables, offset, slot),
                              slot["covariant"] and slot["kind"] == "function") for slot in slots])
            for offset, (words, slots) in tables.items()}
    return found
