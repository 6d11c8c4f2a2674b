"""Random C++ class hierarchies that compile: bases, virtual functions, members and attributes."""
import collections
import random
from dataclasses import dataclass, field

SCALARS = ["char", "char", "short", "int", "int", "long", "double", "void *", "long double"]
SIGNATURES = ["f()", "f(int)", "f() const", "g()", "h(const char *, long)", "k() &", "k() &&",
              "operator()(int)"]


@dataclass(eq=False)
class Class:
    name: str
    bases: list = field(default_factory=list)  # of (Class, is_virtual)
    members: list = field(default_factory=list)
    functions: set = field(default_factory=set)  # the virtual ones, inherited too
    clone_results: set = field(default_factory=set)  # the classes that its bases' clone() return
    is_dynamic: bool = False
    is_empty: bool = False
    has_virtual_bases: bool = False

    def subobjects(self):
        """How many times each class occurs in this one."""
        counts = collections.Counter()
        seen = set()

        def visit(visited):
            counts[visited] += 1
            for base, is_virtual in visited.bases:
                if not is_virtual or base not in seen:
                    if is_virtual:
                        seen.add(base)
                    visit(base)
        visit(self)
        return counts


class Hierarchy:
    """A few related classes in a namespace of their own.

    `flavor` is "plain", "packed" or "no_unique_address". Member initializers and alignas occur in
    all three.
    """

    def __init__(self, seed, namespace, flavor):
        self.random = random.Random(seed)
        self.namespace = namespace
        self.flavor = flavor
        self.classes = []
        lines = [self.add_class() for _ in range(self.random.randint(3, 7))]
        self.source = f"namespace {namespace} {{\n" + "\n".join(lines) + "\n}\n"

    def chance(self, probability):
        return self.random.random() < probability

    def member(self, new):
        name = f"m{len(new.members)}"
        new.members.append(name)
        holdable = [other for other in self.classes if not other.is_dynamic]
        if holdable and self.chance(0.6 if self.flavor == "no_unique_address" else 0.1):
            overlaps = self.flavor == "no_unique_address" and self.chance(0.7)
            held = self.random.choice(holdable).name
            return f"{'[[no_unique_address]] ' if overlaps else ''}{held} {name};"
        alignment = f"alignas({self.random.choice([16, 32])}) " if self.chance(0.03) else ""
        initializer = "{}" if self.chance(0.2) else ""
        bounds = f"[{self.random.randint(2, 5)}]" if self.chance(0.1) else ""
        return f"{alignment}{self.random.choice(SCALARS)} {name}{bounds}{initializer};"

    def functions(self, new):
        """A function that two bases bring is overridden, so that its final overrider is unique."""
        inherited = collections.Counter(name for base, _ in new.bases for name in base.functions)
        new.functions = set(inherited)
        lines = []
        for signature in SIGNATURES:
            if inherited[signature] > 1 or self.chance(0.3 if inherited[signature] else 0.1):
                new.functions.add(signature)
                body = "= 0;" if self.chance(0.1) else "{}"
                lines.append(f"virtual void {signature} {body}")
        if self.chance(0.02):
            new.functions.add("never")
            lines.append(f"virtual void never_{new.name}() = delete;")
        if self.chance(0.15):
            new.functions.add("destructor")
            lines.append(f"virtual ~{new.name}() {{}}")
        self.random.shuffle(lines)
        return lines

    def clone(self, new):
        """A covariant override, where the classes that the bases return are unambiguous."""
        new.clone_results = set().union(*(base.clone_results for base, _ in new.bases))
        bringers = sum(bool(base.clone_results) for base, _ in new.bases)
        if bringers < 2 and not self.chance(0.6 if bringers else 0.06):
            return []
        counts = new.subobjects()
        if any(counts[result] > 1 for result in new.clone_results):
            return None if bringers > 1 else []
        new.clone_results.add(new)
        new.functions.add("clone")
        return [f"virtual {new.name} *clone() {{ return this; }}"]

    def choose_bases(self, new):
        count = min(len(self.classes), self.random.choice([0, 1, 1, 2, 2, 3]))
        new.bases = [(base, self.chance(0.45)) for base in self.random.sample(self.classes, count)]

    def add_class(self):
        new = Class(f"C{len(self.classes)}")
        while True:
            self.choose_bases(new)
            lines = self.functions(new) if new.bases or self.chance(0.6) else []
            clone = self.clone(new)
            if clone is not None:
                break
            new = Class(new.name)
        lines += clone
        new.has_virtual_bases = any(is_virtual or base.has_virtual_bases
                                    for base, is_virtual in new.bases)
        new.is_dynamic = bool(new.functions) or new.has_virtual_bases

        # Nothing reveals packing that moves no member, so a packed class always has one to move.
        is_packed = self.flavor == "packed" and self.chance(0.4)
        if is_packed:
            new.members += ["lead", "moved"]
            lines.append("char lead; long double moved;")
        lines += [self.member(new) for _ in range(self.random.choice([0, 0, 1, 1, 2, 3]))]
        self.classes.append(new)
        return self.declare(new, lines, is_packed)

    def declare(self, new, lines, is_packed):
        bases = ", ".join(("virtual " if is_virtual else "") + base.name
                          for base, is_virtual in new.bases)
        attribute = "__attribute__((aligned(32))) " if self.chance(0.02) else ""
        pack = self.random.choice([0, 1, 2, 4]) if is_packed else None
        attribute += "__attribute__((packed)) " if pack == 0 else ""
        # A constructor that is defined outside the class makes the compiler emit the vtable.
        constructor = f"{new.name}();" if new.is_dynamic else ""
        text = (f"struct {attribute}{new.name}{' : ' if bases else ''}{bases} "
                f"{{ {constructor} {' '.join(lines)} }};")
        if pack:
            text = f"#pragma pack({pack})\n{text}\n#pragma pack()"
        numbers = [f"sizeof({new.name})"] + [f"__builtin_offsetof({new.name}, {member})"
                                             for member in new.members]
        use = f"{new.name}::{new.name}() {{}}" if new.is_dynamic else f"{new.name} v{new.name};"
        return (f"{text}\n{use}\nextern \"C\" const unsigned facts_{self.namespace}_{new.name}[] = "
                f"{{{', '.join(numbers)}}};")
