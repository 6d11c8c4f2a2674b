"""Random class hierarchies that exercise Microsoft's C++ ABI."""
import dataclasses

PRELUDE = """
struct R0 { int r; }; struct Front { int f; };
struct R1 : R0 {}; struct R2 : Front, R1 {}; struct R3 : virtual R2 {};
struct Empty {}; struct Pair { char c; double d; }; struct Multiple : Front, R0 {};
#ifdef DWARF  // which gives a pointer to a member no size
typedef int Data, Method;
#else
typedef int R3::*Data; typedef void (Multiple::*Method)();
#endif
inline void *operator new(decltype(sizeof 0), void *place) { return place; }
"""
MEMBERS = [
    "char @",
    "char @",
    "short @",
    "int @",
    "int @",
    "int @",
    "long long @",
    "double @",
    "void *@",
    "char @[3]",
    "int @ : 5",
    "char @ : 3",
    "Empty @",
    "Pair @",
    "Data @",
    "Method @",
    "union { short @; char @_[5]; }",
]
ODD_MEMBERS = ["alignas(8) int @", "alignas(16) char @", "__declspec(align(32)) short @"]
FUNCTIONS = ["f()", "f(int)", "f() const", "g()", "g(char)", "h()", "k()"]
COVARIANT = "c()"


@dataclasses.dataclass(eq=False)
class Class:
    name: str
    is_plain: bool  # nothing in its hierarchy has a pragma or an attribute
    bases: dict  # from a Class to whether it is virtual
    declarers: dict = dataclasses.field(default_factory=dict)  # of each virtual function
    pure: set = dataclasses.field(default_factory=set)  # that may still be pure here
    result: int = 0  # the number of the class that the covariant function returns


def choose_bases(random, earlier):
    """The covariant function comes from one base only, since clang rejects some forks of it."""
    while True:
        bases = random.sample(earlier, min(len(earlier), random.choice([0, 1, 1, 2, 2, 3])))
        if sum(COVARIANT in base.declarers for base in bases) < 2:
            return {base: random.random() < 0.55 for base in bases}


def declare_functions(random, new):
    for base in new.bases:
        new.pure |= base.pure
        new.result = max(new.result, base.result)
        for function, declarers in base.declarers.items():
            new.declarers[function] = new.declarers.get(function, set()) | declarers
    is_polymorphic = random.random() < 0.6
    lines = []
    for function in random.sample(FUNCTIONS + [COVARIANT], len(FUNCTIONS) + 1):
        paths = sum(function in base.declarers for base in new.bases)
        needs_final_overrider = paths > 1 and len(new.declarers[function]) > 1
        if not needs_final_overrider and not (
            is_polymorphic and random.random() < (0.35 if paths else 0.2)
        ):
            continue
        new.declarers[function] = new.declarers.get(function, set()) | {new.name}
        is_pure = random.random() < 0.08
        new.pure = new.pure | {function} if is_pure else new.pure - {function}
        if function == COVARIANT:
            new.result = min(3, new.result + random.choice([0, 1, 2]))
            body = "= 0;" if is_pure else "{ return 0; }"
            lines.append(f"virtual R{new.result} *{function} {body}")
        else:
            lines.append(f"virtual void {function} {'= 0;' if is_pure else '{}'}")
    return lines


def define(random, new):
    """One class, with code that makes the compiler emit its tables."""

    def is_odd(chance):
        return not new.is_plain and random.random() < chance

    lines = [
        random.choice(ODD_MEMBERS if is_odd(0.08) else MEMBERS).replace("@", f"m{i}") + ";"
        for i in range(random.choice([0, 1, 1, 2, 3]))
    ]
    lines += declare_functions(random, new)
    if random.random() < 0.25:
        lines.insert(
            random.randrange(len(lines) + 1), f"{random.choice(['', 'virtual '])}~{new.name}() {{}}"
        )
    has_constructor = bool(new.pure) or random.random() < 0.4
    attributes = f"__declspec(align({random.choice([8, 16, 32])})) " if is_odd(0.12) else ""
    attributes += "__declspec(empty_bases) " if is_odd(0.1) else ""
    bases = ", ".join(
        ("virtual " if is_virtual else "") + base.name for base, is_virtual in new.bases.items()
    )
    text = (
        f"struct {attributes}{new.name} {': ' if bases else ''}{bases} "
        f"{{ {new.name + '(); ' if has_constructor else ''}{' '.join(lines)} }};\n"
    )
    for pragma, values in ("pack", [1, 2, 4, 8]), ("vtordisp", [0, 2]):
        if is_odd(0.12):
            text = f"#pragma {pragma}(push, {random.choice(values)})\n{text}#pragma {pragma}(pop)\n"
    if has_constructor:
        return text + f"{new.name}::{new.name}() {{}}\n"
    return text + f"{new.name} *make_{new.name}(void *place) {{ return new (place) {new.name}; }}\n"


def generate(random, count):
    """The source of `count` hierarchies, of which every second is plain, and their classes."""
    source, classes = PRELUDE, {}
    for number in range(count):
        hierarchy = []
        for index in range(random.randint(3, 7)):
            hierarchy.append(
                Class(f"H{number}C{index}", number % 2 == 0, choose_bases(random, hierarchy))
            )
            source += define(random, hierarchy[-1])
        classes.update((each.name, each) for each in hierarchy)
    return source, classes
