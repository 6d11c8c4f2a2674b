#!/usr/bin/env bats
# Microsoft's C++ ABI: hidden fields, virtual bases and tables.
# shellcheck disable=SC2016 # the dollar signs are MSVC's

load helpers
load windows

virtual_bases() {
    compile_windows "$@" <<'EOF'
struct P { virtual void f() {} virtual ~P() {} int p; };
struct T : virtual P { T() {} void f() {} virtual void g() {} int t; } t;
struct U : T { int u; } u;
static_assert(sizeof(T) == 48 && sizeof(U) == 56);
EOF
}

@test "random hierarchies are laid out as clang does, on three machines and in every form" {
    "$ROOT/tests/differential/microsoft_hierarchies.py" . >score || fail "$(cat score)"
}

@test "vbptrs, vtordisps, both kinds of table and vbi are in MSVC's rows" {
    virtual_bases
    expect_text -t U t.o <<'EOF'
class U→size(56):
→+---
 0→| +--- (base class T)
 0→| | {vfptr}
 8→| | {vbptr}
16→| | t
  →| | <alignment member> (size=4)
→| +---
24→| u
  →| <alignment member> (size=8)
→+---
36→| (vtordisp for vbase P)
→+--- (virtual base P)
40→| {vfptr}
48→| p
  →| <alignment member> (size=4)
→+---

U::$vftable@T@:
→| &U_meta
→|  0
 0→| &T::g

U::$vbtable@:
 0→| -8
 1→| 32 (Ud(T+8)P)

U::$vftable@P@:
→| -40
 0→| &(vtordisp) thunk: this-=8; goto T::f
 1→| &(vtordisp) U::{dtor}

U::{dtor} this adjustor: 40
U::__delDtor this adjustor: 40
U::__vecDelDtor this adjustor: 40
vbi:→   class  offset o.vbptr  o.vbte fVtorDisp
               P      40       8       4 1
EOF
}

@test "a vbtable's entry names the class that added it" {
    compile_windows <<<'struct A { int a; }; struct B { int b; }; struct S : virtual A {}; struct D : S, virtual B {} d;'
    expect_exit 0 -t D t.o
    printed '8 (Dd(S+0)A)'
    printed '12 (Dd(D+0)B)'
}

@test "JSON has the new rows and the vbtables, and a snapshot draws the same diagram" {
    virtual_bases
    expect_json '.types[0] | [(.rows[] | select(.kind | test("vbptr|vtordisp")) | .kind, .offset, .size),
        (.vbtables[] | .name, .vbptr_offset, .entries)]' '["vbptr",8,8,"vtordisp",28,4,"T::$vbtable@",8,[-8,24]]' -t T t.o
    layoutdump --all --format json -o snapshot.json t.o
    diff <(layoutdump --all t.o) <(layoutdump --all snapshot.json)
}

@test "clang's DWARF for this ABI gives the same diagrams as CodeView" {
    virtual_bases -gdwarf
    diff <(layoutdump --all --from dwarf t.o) <(layoutdump --all --from pdb t.o)
    compile_windows -gdwarf <<<'struct V { int v; }; struct D : virtual V { char c; } d;'
    expect_json '.types[0] | [rows, .vftables]' '["vbptr@0 c@8 pad7 V@16",[]]' -t D t.o
}

@test "a virtual base that fits in two places is unknown without a vbtable" {
    compile_windows <<<'struct W { int w; }; struct V { int a, b; }; struct D : virtual W, virtual V { D(); } d;'
    expect_json '.types[0] | [rows, .padding_bytes, .vbtables[0].entries]' '["vbptr@0 W@8 V@null",null,[0,8,null]]' -t D t.o
    said 'has no vbtable'
}

@test "a PDB alone tells such layouts apart by the checksum of the vbtable" {
    for pair in :12 'alignas(8):16'; do
        compile_windows <<<"struct W { int w; }; struct ${pair%:*} V { int a, b; }; struct D : virtual W, virtual V {} d;"
        link_windows
        expect_json '.types[0] | [.size, .rows[-1].offset, .rows[-1].basis]' "[24,${pair#*:},\"derived\"]" -t D app.pdb
        expect_json '.types[0].rows[-1] | [.offset, .basis]' "[${pair#*:},\"vtable\"]" -t D app.pdb app.dll
    done
}

@test "MSVC's order of bases is not taken for the declared one" {
    # Either `D : S, virtual A` or `D : virtual A, S`, where S has the virtual base B.
    forge_object t.o <<'EOF'
[fields(member("a", DOUBLE, 0)), struct("A", 8, 0x1000), fields(member("b", DOUBLE, 0)), struct("B", 8, 0x1002),
 fields(virtual_base(0x1003, 1)), struct("S", 16, 0x1004),
 fields(base(0x1005, 0), virtual_base(0x1001, 2), virtual_base(0x1003, 1, False)), struct("D", 24, 0x1006)]
EOF
    expect_rows S 'vbptr@0 B@8' t.o
    expect_rows D 'S@0 B@null A@null' t.o
}

@test "a vtordisp that lies in padding is found by RTTI or by its thunks" {
    for choice in 1:-frtti:true 1:-fno-rtti:true 0:-frtti:false 0:-fno-rtti:false; do
        IFS=: read -r mode flag expected <<<"$choice"
        compile_windows "$flag" <<EOF
struct W { int w; }; struct V { virtual void f() {} };
#pragma vtordisp($mode)
struct D : virtual W, virtual V { D() {} void f() {} } d;
static_assert(sizeof d == 24);
EOF
        expect_json '.types[0] | any(.rows[]; .kind == "vtordisp" and .offset == 12)' "$expected" -t D t.o
        said_nothing
    done
}

# compile_untraced MODE [FLAG...]: with MODE 2, a vtordisp in padding that has no thunk and no RTTI.
compile_untraced() {
    compile_windows -fno-rtti "${@:2}" <<EOF
struct W { int w[8 / sizeof(void *)]; }; struct V { virtual void f() {} double d; };
#pragma vtordisp($1)
struct D : virtual W, virtual V { D(); };
D::D() {}
static_assert(sizeof(D) == 32);
EOF
}

@test "a vtordisp that only the constructor shows is found there" {
    needs /usr/include/capstone/capstone.h
    for machine in x86_64 i686 aarch64; do
        for choice in 2:-O0 2:-O2 1:-O0 1:-O2; do
            compile_untraced "${choice%:*}" "${choice#*:}"
            dump=$(clang++ --target=$machine-pc-windows-msvc -fsyntax-only -Xclang -fdump-record-layouts t.cpp)
            expect_json '.types[0].rows[] | select(.kind == "vtordisp") | "\(.offset) \(.size)"' \
                "$(awk '/vtordisp for/ { print $1, 4 }' <<<"$dump")" -t D t.o
            said_nothing
        done
    done
}

@test "a PDB alone has no constructors, so such a vtordisp is unknown" {
    for mode in 1 2; do
        compile_untraced $mode
        link_windows
        expect_json '[.types[0].rows[] | select(.kind == "vtordisp") | .size]' '[null]' -t D app.pdb
        said 'pass the program'
    done
}

@test "a template's tables are found by their mangled names" {
    compile_windows <<'EOF'
namespace n {
struct W { int w; }; struct V { int a, b; };
template <class T, bool B> struct Side : virtual W, virtual V {};
template <class T> struct Both : Side<T, true>, Side<void (*)(const T &, int W::*), false> {};
}
n::Both<char[3]> both;
EOF
    expect_json '.types[0].rows[-1] | [.name, .offset, .basis]' '["n::V",20,"vtable"]' -t Both t.o
}

@test "overloads that CodeView writes alike keep a slot each" {
    compile_windows <<<'struct N { virtual void get(double) {} virtual void get(long double) {} virtual void end() {} } n;'
    expect_json '[.types[0].vftables[0].slots[].name]' '["get","get","end"]' -t N t.o
}

@test "--generated lists the hidden fields, tables and thunks" {
    virtual_bases
    expect_exit 0 --generated -t T t.o
    for line in '{vbptr} at 8' '{vtordisp} at 28' 'vtordisp thunk to T::f()' "T::\`vftable'{for \`P'}" "T::\`vbtable'"; do
        printed "$line"
    done
}

@test "diff sees a new vtordisp, and a baseline passes an unchanged build in another form" {
    classes='struct V { virtual void f() {} }; struct D : virtual V { void f() {} MORE } d;'
    compile_windows -DMORE= <<<"$classes"
    mv t.o old.o
    compile_windows '-DMORE=D() {}' <<<"$classes"
    link_windows
    expect_exit 1 diff old.o t.o
    printed vtordisp
    expect_exit 0 diff t.o app.dll
    expect_exit 0 check --baseline base.json --update-baseline t.o
    expect_exit 0 check --baseline base.json app.pdb
}

@test "advice counts the room that a vfptr takes on x86, or declines" {
    machine=i686 compile_windows -gdwarf <<'EOF'
struct S { virtual void f() {} char a; double d; char b; } s;
struct Better { virtual void f(); double d; char a, b; };
static_assert(sizeof(S) == 32 && sizeof(Better) == 24);
EOF
    for format in dwarf pdb; do
        expect_json '.types[0] | .reorder.size == 24 or .reorder_refusal != null' true -t S --reorder --from $format t.o
    done
}

@test "the source view and the page show the hidden fields" {
    virtual_bases
    expect_exit 0 --format source -t T t.o
    printed vbptr
    printed vtordisp
    expect_exit 0 --format html -t T t.o
    printed 'T::$vbtable@'
}

@test "a gap that an attribute explains as well is not taken for a vtordisp" {
    machine=i686 compile_windows -fno-rtti <<'EOF'
struct Root { int r; }; struct Front { int f; };
struct Shared : virtual Root {}; struct Multiple : Front, Root {};
struct Pure { Pure(); virtual void f() = 0; };
struct Small { Small(); int Shared::*a; char b : 3; virtual void g() {} };
struct __declspec(align(32)) Wide : Small, Pure { Wide(); void *w; };
#pragma pack(push, 8)
struct Middle : Small, virtual Wide { Middle(); int a : 5; alignas(8) int b; int c; };
struct __declspec(align(16)) Last : virtual Small, Middle { Last(); int a; void (Multiple::*b)(); };
Middle::Middle() {}
Last::Last() {}
EOF
    lacks "$(clang++ --target=i686-pc-windows-msvc -w -fsyntax-only -Xclang -fdump-record-layouts t.cpp)" vtordisp
    expect_json '[.types[].rows[] | select(.kind == "vtordisp" and .size)]' '[]' -t Last t.o
}

@test "with DWARF and no RTTI, a destructor's slot shows that there is no vtordisp" {
    compiler='clang++ --target=i686-pc-windows-msvc -gdwarf -fstandalone-debug -fno-rtti' compile_cxx <<'EOF'
struct Root { virtual void g() {} };
struct __declspec(align(16)) Base : Root { Base(); virtual ~Base() {} };
struct __declspec(empty_bases) Derived : virtual Base, Root { Derived(); char c : 3; };
Derived::Derived() {}
EOF
    lacks "$(clang++ --target=i686-pc-windows-msvc -w -fsyntax-only -Xclang -fdump-record-layouts t.cpp)" vtordisp
    expect_json '[.types[].rows[] | select(.kind == "vtordisp")]' '[]' -t Derived t.o
}
