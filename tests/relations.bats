#!/usr/bin/env bats
# --contains, --points-to, --derived-from and --size.

load helpers

# expect_matches 'A(a) | B(b, c)' ARGUMENT...
expect_matches() {
    expect_json '[.types[] | "\(.name)(\(.matches | join(", ")))"] | join(" | ")' "$@"
}

compile_lists() {
    compile_c <<'EOF'
typedef struct node { struct node *next; } node_t;
typedef node_t *link;
struct direct { char tag; struct node first; const node_t second; } a;
struct nested { struct direct grid[2][3]; } b;
struct overlay { union { long raw; struct { _Atomic node_t inner; link back; }; }; } c;
struct pointing { link head; struct node **buckets, *pair[2]; struct opaque *hidden; } d;
struct distant { struct pointing by_value, *by_pointer; void (*visit)(struct node *); } e;
EOF
}

@test "--contains finds members and elements at any depth, under any typedef" {
    compile_lists
    for name in node node_t 'struct node' 'no?e'; do
        expect_matches 'direct(first, second) | nested(grid[][].first) | overlay(inner)' \
            --contains "$name" t.o
    done
}

@test "--points-to finds a type's own pointers, and not those of its members" {
    compile_lists
    expect_matches 'node(next) | overlay(back) | pointing(head, buckets, pair[])' --points-to node_t t.o
    expect_matches 'pointing(hidden)' --points-to opaque t.o
}

@test "--contains takes an enum, a scalar or a typedef of a pointer" {
    compile_c <<'EOF'
enum colour { RED };
typedef int *handle;
struct pixel { enum colour c; } p;
struct owner { handle h; double d; struct pixel px; } o;
EOF
    expect_names 'owner | pixel' --contains 'enum colour' t.o
    expect_names owner --contains handle t.o
    expect_names owner --contains double t.o
    expect_error 3 "no type in t.o contains 'int'" --contains int t.o
}

@test "bases count for --contains and --derived-from, and references for --points-to" {
    compile_cxx <<'EOF'
namespace ui { struct Root { int id; }; }
struct Left : virtual ui::Root {};
struct Leaf : private Left {} leaf;
struct Holder { Leaf leaf; ui::Root &root; int ui::Root::*field; } holder{{}, *new ui::Root};
struct Heir : Holder {} heir{holder};
static_assert(__is_base_of(ui::Root, Leaf) && !__is_base_of(ui::Root, Heir));
EOF
    expect_matches 'Leaf(Left : ui::Root) | Left(ui::Root)' --derived-from Root t.o
    expect_names 'Heir | Holder | Leaf | Left' --contains ui::Root t.o
    expect_matches 'Holder(root)' --points-to Root t.o
}

@test "a template is named as for -t" {
    compile_cxx <<'EOF'
typedef unsigned long word;
template <class T, int N = 1> struct Box { T t[N]; };
struct Wide { Box<word> box; word w; } wide;
struct Narrow { Box<char> box; } narrow;
EOF
    expect_names 'Narrow | Wide' --contains Box t.o
    expect_names Wide --contains 'Box<word>' t.o
}

@test "--size takes one size or a range, and both ends count" {
    compile_c <<'EOF'
struct s15 { char c[15]; } a; struct s16 { char c[16]; } b;
struct s32 { char c[32]; } c; struct s33 { char c[33]; } d;
EOF
    expect_names s16 --size 16 t.o
    expect_names 's16 | s32' --size 0x10-32 t.o
    expect_names 's32 | s33' --size 32- t.o
    expect_error 3 'no type in t.o has a size of 17 to 31' --size 17-31 t.o
    for bad in 32-16 -4 1k 1-2-3; do expect_error 2 "not '$bad'" --size "$bad" t.o; done
    layoutdump --format json t.o >snapshot.json
    expect_names s16 --size 16 snapshot.json
    expect_error 2 'need the objects' --contains s16 snapshot.json
}

@test "they narrow each other, -t, a summary and check" {
    compile_lists
    expect_names overlay --contains node --points-to node t.o
    expect_names direct -t direct -t pointing --contains node t.o
    expect_exit 0 --summary --contains node --size 24 t.o
    printed 'direct  (first, second)'
    expect_exit 1 check --no-padding --contains node --size 24 t.o
    printed '1 type checked, 1 failed'
    expect_exit 0 check --no-padding --points-to opaque t.o
}

@test "diff compares a type that meets the query on one side only" {
    compile_c <<<'struct grows { long a; } g; struct other { char c; } o;'
    mv t.o old.o
    compile_c <<<'struct grows { long a, b; } g; struct other { short c; } o;'
    expect_exit 1 diff --size 8 old.o t.o
    printed grows
    lacks "$output" '1 removed'
    lacks "$output" other
}

@test "a match that can hide in a declared base is noted, and found with its definition" {
    echo 'struct Part { int i; }; struct Base { virtual void key(); Part part; };' >base.h
    compile_cxx <<<$'#include "base.h"\nvoid Base::key() {}'
    mv t.o base.o
    compile_cxx <<<$'#include "base.h"\nstruct User : Base { void key(); }; void User::key() {}'
    expect_error 3 "'User' may match too" --contains Part t.o
    expect_matches 'User(Base::part)' --contains Part --types-from base.o t.o
}

@test "a mistyped name gets a suggestion" {
    compile_lists
    expect_error 3 "points to 'nodr'; did you mean 'node'" --points-to nodr t.o
}

@test "among many instances of a template, each -t finds exactly its own" {
    {
        echo 'typedef short half; namespace n { struct Tag {}; } template <class T, int N> struct Box { T t[N]; };'
        echo 'half used;'
        for i in {1..20}; do echo "Box<int, $i> a$i; Box<short, $i> b$i; Box<n::Tag, $i> c$i;"; done
    } | compile_cxx
    expect_names 'Box<int, 7> | Box<short, 9> | Box<n::Tag, 20>' \
        -t 'Box<int,7>' -t 'Box<half, 9>' -t 'Box<Tag, 20>' t.o
    expect_json '.types | length' 60 -t Box t.o
    expect_error 3 "no type 'Box<int, 21>'" -t 'Box<int, 21>' t.o
}
