"""Reads what clang says of classes under Microsoft's ABI, in its two dumps and in its IR."""
import collections
import dataclasses
import re


@dataclasses.dataclass
class Layout:
    size: int = 0
    align: int = 0
    fields: list = dataclasses.field(default_factory=list)  # (kind or name, bit offset)
    bases: dict = dataclasses.field(default_factory=dict)  # the direct ones that are not virtual
    virtual_bases: dict = dataclasses.field(default_factory=dict)
    vtordisps: set = dataclasses.field(default_factory=set)
    subobjects: list = dataclasses.field(default_factory=list)  # (class, offset)


def read_layout(block):
    rows = re.findall(r"^ *(\d+)(?::(\d+)-\d+)? \| ( *)(.*)$", block, re.M)
    layout = Layout(*map(int, re.search(r"sizeof=(\d+), align=(\d+)", block).groups()))
    member_depth = None
    for offset, bit, indent, text in rows[1:]:
        if member_depth is not None and len(indent) > member_depth:
            continue
        member_depth = None
        base = re.match(r"struct (\w+) \((primary )?(virtual )?base\)", text)
        if base:
            layout.subobjects.append((base[1], int(offset)))
            if len(indent) == 2:
                (layout.virtual_bases if base[3] else layout.bases)[base[1]] = int(offset)
        elif text.startswith("(vtordisp"):
            layout.vtordisps.add(text[:-1].split()[-1])
        elif text.endswith("table pointer)"):
            layout.fields.append(("vfptr" if "vftable" in text else "vbptr", 8 * int(offset)))
        elif "(anonymous" not in text:
            layout.fields.append(
                (text.removesuffix(" (empty)").split()[-1], 8 * int(offset) + int(bit or 0))
            )
            member_depth = len(indent)
    return rows[0][3].split()[1], layout


def read_layouts(dump):
    blocks = re.findall(r"^\*\*\* Dumping AST Record Layout\n(.*?nvalign=\d+\])", dump, re.M | re.S)
    return dict(map(read_layout, blocks))


Slot = collections.namedtuple("Slot", "signature is_pure thunk this_adjust result")


def read_slot(text):
    signature = re.search(r"\w+::~?\w+\(\w*\)( const)?", text)[0]
    this = re.search(r"this adjustment: (.*?)(-?\d+) non-virtual", text, re.S)
    result = re.search(r"return adjustment .*?: (.*?)(\d+) non-virtual", text, re.S)
    thunk = (
        "vtordispex" if this and "vbptr" in this[1] else "vtordisp" if this and this[1] else None
    )
    return Slot(
        signature,
        "[pure]" in text,
        thunk,
        int(this[2]) if this else 0,
        (bool(result[1]), int(result[2])) if result else (False, 0),
    )


def read_vftables(dump):
    """By class, each table as the classes on the way down to its vfptr, and its slots."""
    tables = collections.defaultdict(list)
    for heading, body in re.findall(
        r"^VFTable for (.*?) \(\d+ entr\w+\)\.\n(.*?)\n\n", dump, re.M | re.S
    ):
        path = re.findall(r"'(\w+)'", heading)[::-1]
        slots = [
            text for text in re.split(r"^ *\d+ \| ", body, flags=re.M)[1:] if "RTTI" not in text
        ]
        tables[path[0]].append((path, [read_slot(text) for text in slots]))
    return tables


def table_name(kind, mangled):
    """For classes at file scope. A digit stands for a name that has come before."""
    owner, path = re.fullmatch(r"(\w+)@@[67]B(.*)@", mangled).groups()
    names, parts = [owner], []
    for reference, name in re.findall(r"(\d)@|(\w+)@@", path):
        parts.append(name or names[int(reference)])
        names += [name] if name else []
    return owner, f"{owner}::${kind}@" + "".join(part + "@" for part in parts)


def read_table_symbols(ir):
    """By class: the entries of each vbtable by its name, and the names of the vftables."""
    vbtables, vftables = collections.defaultdict(dict), collections.defaultdict(set)
    for mangled, size, content in re.findall(r'^@"\?\?_8(\S+)" = .*?\[(\d+) x i32\](.*)', ir, re.M):
        owner, name = table_name("vbtable", mangled)
        entries = [int(entry) for entry in re.findall(r"i32 (-?\d+)", content)]
        vbtables[owner][name] = entries or [0] * int(size)
    for mangled in re.findall(r'^@"\?\?_7(\S+)" =', ir, re.M):
        owner, name = table_name("vftable", mangled)
        vftables[owner].add(name)
    return vbtables, vftables
