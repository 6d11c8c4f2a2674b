#!/usr/bin/env bats
# --format source.

load helpers

squeeze() { sed -E 's/([^ ]) +/\1 /g'; }

# expect_source ARGUMENT... < TEXT, with runs of spaces inside a line taken as one.
expect_source() {
    expect_exit 0 --format source "$@"
    diff -u <(squeeze) <(squeeze <<<"$output")
}

# compiles_with ASSERTION: the output is C under which this holds.
compiles_with() {
    gcc -Wall -Wextra -Werror -include stddef.h -fsyntax-only -x c - <<<"$output _Static_assert($1, \"\");"
}

message() {
    compile_c <<'EOF'
struct message { long id; union { struct { char kind; int length; }; long raw; short code; }; } m;
EOF
}

@test "the source view nests anonymous members, lines up its comments and shows each arm's gaps" {
    message
    expect_text --format source t.o <<'EOF'
struct message {                 /* 16 bytes, align 8, t.c:1 */
    long id;                     /*   0   8 */
    union {                      /*   8   8 */
        struct {                 /*   8   8 */
            char kind;           /*   8   1 */
            /* hole: 3 bytes, in this arm */
            int length;          /*  12   4 */
        };
        long raw;                /*   8   8 */
        short code;              /*   8   2 */ /* tail: 6 bytes, in this arm */
    };
    /* size 16, cache lines 1; padding 0, unused bits 0, deep padding 0 */
};
EOF
}

@test "the source view has unused bits, cache lines and the tail, and --hex leaves counts alone" {
    compile_c <<<'struct s { unsigned flag : 3; long many[7]; char middle[70]; short : 0; char last; } s;'
    expect_source --hex t.o <<'EOF'
struct s { /* 0x88 bytes, align 0x8, t.c:1 */
    unsigned int flag : 3; /* 0x0.0 3b */
    /* hole: 5 bits */
    /* hole: 0x7 bytes */
    long many[7]; /* 0x8 0x38 */
    /* --- cache line 1, from offset 0x40 --- */
    char middle[70]; /* 0x40 0x46 */ /* spans cache lines 1-2 */
    /* --- cache line 2, from offset 0x80 --- */
    char last; /* 0x86 0x1 */
    /* tail: 0x1 bytes */
    /* size 0x88, cache lines 3; padding 0x8, unused bits 5, deep padding 0x8 */
};
EOF
}

@test "1,000 and more generated records compile back from their source view to the same layout" {
    needs clang arm-linux-gnueabihf-gcc
    "$ROOT/tests/differential/source_view.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "packing, alignment and unnamed bit-fields are written so that the offsets hold" {
    compile_c <<'EOF'
struct wire { char kind; int length; } __attribute__((packed)) w;
struct apart { int a; _Alignas(64) int b; } a;
struct control { unsigned on : 1, : 31; unsigned : 32; unsigned data; } c;
EOF
    expect_exit 0 --format source t.o
    printed '} __attribute__((packed));'
    printed '_Alignas(64) int b;'
    printed 'unsigned int : 31, : 32;'
    compiles_with 'sizeof(struct wire) == 5 && sizeof(struct apart) == 128 && offsetof(struct control, data) == 8'
}

@test "types come after those that they hold, and nameless ones are written once, in place" {
    compile_c <<'EOF'
typedef struct { int x, y; } point;
struct area { point corners[2]; struct { char c; long n; } parts[2], *next; enum { OFF, ON = -4 } now, then; } a;
EOF
    expect_exit 0 --format source t.o
    same "$(grep -c '^[a-z]' <<<"$output")" 2
    printed 'enum { OFF, ON = -4 } now;'
    compiles_with 'offsetof(struct area, parts[1].n) == 40 && sizeof(struct area) == 64 && ON == -4'
}

@test "--expand opens members in the source view without defining their types again" {
    compile_c <<<'struct addr { char family; short port; }; struct wrap { char tag; const struct addr to; } w;'
    expect_source -t wrap -E t.o <<'EOF'
struct wrap { /* 6 bytes, align 2, t.c:1 */
    char tag; /* 0 1 */
    /* hole: 1 bytes */
    const struct /* addr */ { /* 2 4 */
        char family; /* 2 1 */
        /* hole: 1 bytes */
        short port; /* 4 2 */
    } to;
    /* size 6, cache lines 1; padding 1, unused bits 0, deep padding 2 */
};
EOF
}

@test "--reorder gives the source view in the new order, which compiles to the offsets in its comments" {
    compile_c <<<'struct loose { char a; long b; union { short c; char d; }; long e; } l;'
    expect_exit 0 --format source --reorder t.o
    printed 'reordering saves 8 bytes'
    printed '/* moved */'
    printed 'size 24, cache lines 1; padding 5,'
    compiles_with "sizeof(struct loose) == 24 $(sed -n 's|.* \([a-e]\); */\* *\([0-9]*\).*|\&\& offsetof(struct loose, \1) == \2|p' <<<"$output")"
}

@test "C++ shows bases and hidden pointers in comments, and no hole where a base's tail is reused" {
    compile_cxx <<'EOF'
struct Shared { int count; };
struct Base { virtual void run() {} char tag; };
class Derived : public Base, public virtual Shared { char mine; public: short open; } d;
static_assert(sizeof d == 16 && __builtin_offsetof(Derived, open) == 10);
EOF
    expect_source -t Derived t.o <<'EOF'
class Derived : Base, virtual Shared { /* 16 bytes, align 8, t.cpp:3 */
    // base Base { /* 0 9 */
    // {vfptr} /* 0 8 */
    // char tag; /* 8 1 */
    // }
    char mine; /* 9 1 */
public:
    short open; /* 10 2 */
    // virtual base Shared { /* 12 4 */
    // int count; /* 12 4 */
    // }
    /* size 16, cache lines 1; padding 0, unused bits 0, deep padding 0 */
};
EOF
}

@test "Microsoft's vbptr and vtordisp are comments at their offsets" {
    needs clang++
    compiler=clang++ compile_cxx --target=x86_64-pc-windows-msvc -gcodeview <<'EOF'
struct V { virtual void f() {} };
struct A : virtual V { A() {} void f() override {} int own; } a;
static_assert(sizeof a == 32);
EOF
    expect_source -t A t.o <<'EOF'
struct A : virtual V { /* 32 bytes, align 8, t.cpp:2 */
    // {vbptr} /* 0 8 */
    int own; /* 8 4 */
    /* hole: 8 bytes */
    // {vtordisp} for V /* 20 4 */
    // virtual base V { /* 24 8 */
    // {vfptr} /* 24 8 */
    // }
    /* size 32, cache lines 1; padding 8, unused bits 0, deep padding 8 */
};
EOF
}

@test "the source view claims no gap where a base without a definition may have its members" {
    compile_cxx <<<'struct Far { virtual void key(); long hidden; }; struct Near : Far { int n; } near;'
    expect_exit 0 --format source -t Near t.o
    printed '/* no definition */'
    lacks "$output" 'hole:'
    lacks "$output" 'tail:'
    printed 'padding ?'
}

@test "Rust and Go types are written in their own syntax" {
    needs rustc go gofmt
    cat >t.rs <<'EOF'
#[repr(u8)] pub enum Shape { Empty, Dot(u32), Line { ends: [u8; 2] } }
#[no_mangle] pub fn is_empty(shape: &Shape) -> bool { matches!(shape, Shape::Empty) }
EOF
    rustc -g --crate-type lib --emit obj t.rs
    expect_source -t Shape t.o <<'EOF'
enum Shape { /* 8 bytes, align 4 */ /* t::Shape */
    // {discriminant} /* 0 1 */
    Empty, /* 0 8 */ /* discriminant 0 */ /* tail: 7 bytes, in this arm */
    Dot( /* 0 8 */ /* discriminant 1 */
        /* hole: 3 bytes, in this arm */
        /* .0 */ u32, /* 4 4 */
    ),
    Line { /* 0 8 */ /* discriminant 2 */
        ends: [u8; 2], /* 1 2 */
        /* tail: 5 bytes, in this arm */
    },
    /* size 8, cache lines 1; padding 1, unused bits 0, deep padding 1 */
}
EOF
    rustc --crate-type lib --emit metadata -A warnings - <<<"$output"

    echo 'package main; type Rec struct { Flag bool; Items []int64; Next *Rec }; var R Rec; func main() { println(&R) }' >t.go
    go build -o program t.go
    expect_exit 0 --format source -t main.Rec program
    printed 'type Rec struct {'
    printed 'Items []int64'
    printed 'hole: 7 bytes'
    gofmt -e <<<"package main"$'\n'"$output" >formatted
}

@test "a file's name cannot end a comment of the source view" {
    compile_c <<'EOF'
#line 1 "odd*/name.h"
struct s { int n; } s;
EOF
    expect_exit 0 --format source t.o
    compiles_with 'sizeof(struct s) == 4'
}

@test "colour does not move the source view's comments" {
    message
    expect_exit 0 --format source --color always t.o
    printed $'\e[33m/* hole: 3 bytes'
    same "$(sed -E $'s/\e\\[[0-9]+m//g' <<<"$output")" "$(layoutdump --format source t.o)"
}

@test "the source view refuses a snapshot and the views that it cannot hold" {
    message
    layoutdump --format json t.o >t.json
    expect_error 2 'not a snapshot' --format source t.json
    expect_error 2 '--summary' --format source --summary t.o
    expect_error 2 '--at' --format source --at 0 t.o
}
