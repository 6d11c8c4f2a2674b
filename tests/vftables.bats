#!/usr/bin/env bats
# How vftables and generated members are shown. Their contents are checked against clang's dump in
# cxx_layouts.bats.

load helpers
needs clang

@test "tables, thunks, adjustors and vbi are in MSVC's notation" {
    for compiler in g++ 'clang++ -fstandalone-debug'; do
        compile_cxx <<'EOF'
struct V { virtual void g() {} int i; };
struct A { virtual void f() {} virtual ~A() {} };
struct B { virtual void h() {} };
struct D : A, B, virtual V { void g() override {} void h() override {} char c; } d;
EOF
        expect_text -t D t.o <<'EOF'
class D→size(40):
→+---
 0→| +--- (base class A)
 0→| | {vfptr}
→| +---
 8→| +--- (base class B)
 8→| | {vfptr}
→| +---
16→| c
  →| <alignment member> (size=7)
→+---
→+--- (virtual base V)
24→| {vfptr}
32→| i
  →| <alignment member> (size=4)
→+---

D::$vftable@A@:
→| &D_meta
→|  0
→| 24 (vbase offset V, at -24)
 0→| &A::f
 1→| &D::{dtor}
 2→| &D::__delDtor
 3→| &D::g
 4→| &D::h

D::$vftable@B@:
→| -8
 0→| &thunk: this-=8; goto D::h

D::$vftable@V@:
→| -24
→| -24 (vcall offset g, at -24)
 0→| &(vcall) thunk: this-=24; goto D::g

D::g this adjustor: 0
D::h this adjustor: 0
D::{dtor} this adjustor: 0
D::__delDtor this adjustor: 0
vbi:→   class  offset  o.vtbl
               V      24     -24
EOF
        said_nothing
    done
    expect_exit 0 -t D --no-vtables t.o
    lacks "$output" vftable
}

@test "inherited slots and both destructor slots are listed" {
    for compiler in g++ 'clang++ -fstandalone-debug'; do
        compile_cxx <<'EOF'
struct Source { virtual ~Source() {} virtual int read() { return 0; } virtual int peek() { return 0; } };
struct Sink { virtual void write() {} virtual void flush() {} };
struct Socket : Source, Sink { int read() override { return 1; } void flush() override {} virtual void close() {} } s;
EOF
        expect_json '.types[0].vftables[] | [.vfptr_offset, (.slots[] | "\(.signature)\(.this_adjust)")] | join(" ")' \
            $'0 Socket::~Socket()0 Socket::~Socket()0 Socket::read()0 Source::peek()0 Socket::flush()0 Socket::close()0\n8 Sink::write()0 Socket::flush()-8' \
            -t Socket t.o
    done
}

@test "pure, deleted and covariant slots are marked" {
    compile_cxx <<'EOF'
struct Pad { virtual void pad() {} };
struct Base { virtual Base *clone() = 0; virtual void never() = delete; virtual void key(); };
void Base::key() {}
struct Leaf : Pad, Base { Leaf *clone() override { return this; } } leaf;
EOF
    expect_exit 0 -t Base -t Leaf t.o
    printed '&Base::clone (pure)'
    printed '&Base::never (deleted)'
    printed '&thunk: this-=8; goto Leaf::clone; result+=8'
    contains "$(nm t.o)" _ZTchn8_h8_N4Leaf5cloneEv
}

@test "a deleted function that the DWARF does not mark is read from the table" {
    for compiler in g++ clang++; do
        compile_cxx -gdwarf-4 -gstrict-dwarf <<<'struct A { virtual void never() = delete; virtual void f() {} } a;'
        lacks "$(readelf -wi t.o)" DW_AT_deleted
        contains "$(readelf -rW t.o)" __cxa_deleted_virtual
        expect_json '[.types[0].vftables[0].slots[].kind]' '["deleted","function"]' t.o
    done
}

@test "without the bytes, gcc's slots are not claimed to be impure" {
    compile_cxx <<<'struct Base { virtual void run() = 0; virtual void key(); }; void Base::key() {}'
    objcopy --only-keep-debug t.o t.debug
    expect_json '.types[0].vftables[0] | [.basis, (.slots[0] | has("pure"), .pure)]' '["derived",true,null]' t.debug
    said 'does not record which functions are pure'
}

@test "a repeated base adds path parts to the table's name" {
    compile_cxx <<<'struct A { virtual void f() {} }; struct E : A {}; struct F : A {}; struct G : E, F {} g;'
    # shellcheck disable=SC2016 # the dollar sign is MSVC's
    expect_json '[.types[0].vftables[].name]' '["G::$vftable@A@E@","G::$vftable@A@F@"]' -t G t.o
}

@test "a namesake's vtable is not used" {
    echo 'namespace { struct V { int v; }; struct Impl : virtual V { long a; }; } void *one() { return new Impl; }' >a.cpp
    echo 'namespace { struct V { int v; }; struct Impl : virtual V { long a, b; }; } void *two() { return new Impl; }' >b.cpp
    g++ -g -shared -fPIC a.cpp b.cpp -o lib.so
    expect_json '[.types[] | .size, .rows[-1].offset]' '[24,16,32,24]' -t Impl lib.so
}

@test "a copy relocation is not taken for a vtable" {
    echo 'struct V { int v; }; struct D : virtual V { virtual void key(); long d; };' >d.h
    echo 'void D::key() {}' | g++ -shared -fPIC -include d.h -x c++ - -o libd.so
    echo 'int main() { D d; d.key(); }' | g++ -g -femit-class-debug-always -no-pie -fno-pic -include d.h -x c++ - -L. -ld -o app
    contains "$(readelf -rW app)" R_X86_64_COPY
    expect_json '.types[0] | [.rows[-1].offset, .rows[-1].basis, .vftables[0].basis]' '[16,"derived","derived"]' -t D app
}

@test "vtables are read on other targets, in other containers, and with 4-byte slots" {
    needs s390x-linux-gnu-gcc x86_64-w64-mingw32-g++-posix
    for compiler in 'g++ -m32' x86_64-w64-mingw32-g++-posix 'clang++ --target=s390x-linux-gnu' \
        'clang++ --target=armv7-linux-gnueabihf' 'clang++ --target=arm64-apple-macos12' \
        'clang++ -fexperimental-relative-c++-abi-vtables'; do
        compile_cxx <<'EOF'
struct V { virtual void g() {} void *v; };
struct D : virtual V { void g() override {} void *d; } d;
static_assert(sizeof d == 4 * sizeof(void *));
EOF
        expect_json '.types[0] | [.rows[-1].offset * 2 == .size, .rows[-1].basis, .vftables[1].basis,
            .vftables[1].slots[0].this_adjust * -2 == .size]' '[true,"vtable","vtable",true]' -t D t.o
    done
}

@test "--generated lists what the compiler added, with the sizes of its symbols" {
    for compiler in g++ 'clang++ -fstandalone-debug'; do
        compile_cxx <<'EOF'
struct Name { Name(); Name(const Name &); Name &operator=(const Name &); ~Name(); };
struct V { virtual void g() {} int i; };
struct D : virtual V { D(int) {} void g() override {} void written() {} Name name; };
void use() { D a(1), b(a); a = b; a.written(); }
EOF
        expect_exit 0 -t D --generated --format json t.o
        same "$(query '[.types[0].generated[].kind] | unique | join(" ")')" \
            'assignment constructor destructor member rtti rtti_name thunk vtable vtt'
        same "$(query '[.types[0].generated[] | select(.variant == "complete") | "\(.name) \(.implicit)"]')" \
            '["D::D(D const&) true","D::D(int) false","D::~D() true"]'
        lacks "$output" written
        nm -S -t d t.o >symbols
        while read -r symbol size; do
            same "$size" "$(awk -v name="$symbol" '$4 == name { print $2 + 0 }' symbols)"
        done < <(query '.types[0].generated[] | select(.symbol) | "\(.symbol) \(.size)"')
    done
    expect_exit 0 -t D --generated t.o
    printed 'D::operator=(D const&) (implicit)'
}

@test "a class that is local to main or an extern \"C\" function finds its vtable" {
    compile_cxx <<'EOF'
struct Visitor { virtual int visit() = 0; };
extern "C" Visitor *make() { struct Local : Visitor { int visit() { return 1; } }; return new Local; }
int main() { struct Local : Visitor { int visit() { return 2; } } local; return local.visit(); }
EOF
    expect_json '[.types[] | .name, .vftables[0].basis]' '["main()::Local","vtable","make()::Local","vtable"]' -t Local t.o
    said_nothing
}
