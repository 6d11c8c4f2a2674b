#!/usr/bin/env bats
# Rust and Go. rustc's -Zprint-type-sizes and Go's unsafe.Offsetof are the witnesses.

load helpers

# Leaves rustc's own account of the layouts in `sizes`.
compile_rust() {
    needs rustc
    cat >k.rs
    RUSTC_BOOTSTRAP=1 rustc --edition 2021 -A warnings -g -Zprint-type-sizes --crate-type lib \
        --emit obj,link k.rs | sed 's/^print-type-size *//' | tr -d '`' | tr '\n' ' ' >sizes
}

@test "Rust structs are in memory order, and enums have their discriminant and variants" {
    compile_rust <<'EOF'
pub enum Token { End, Byte(u8), Span { start: u32, len: u64 } }
pub struct Mixed { a: u8, b: u64, c: u16 }
#[no_mangle] pub fn touch(t: Token, m: Mixed) -> (Token, Mixed) { (t, m) }
EOF
    contains "$(cat sizes)" 'field .b: 8 bytes field .c: 2 bytes field .a: 1 bytes end padding: 5 bytes'
    contains "$(cat sizes)" 'discriminant: 1 bytes variant Span: 15 bytes padding: 3 bytes field .start: 4 bytes'
    expect_rows Mixed 'b@0 c@8 a@10 pad5' k.o
    expect_text -t Token libk.rlib <<'EOF'
class k::Token→size(16):
→+---
 0→| {discriminant}
  →| <alignment member> (size=2)
 0→| +--- (variant End = 0)
→| +---
 0→| +--- (variant Byte = 1)
 1→| | __0
→| +---
 0→| +--- (variant Span = 2)
 4→| | start
 8→| | len
→| +---
→+---
EOF
    said_nothing
    expect_names 'k::Mixed | k::Token' --no-system k.o
    expect_same_by_walk k.o
}

@test "a Rust niche lies inside a variant's field" {
    compile_rust <<<'#[no_mangle] pub fn touch(o: Option<&u32>) -> bool { o.is_some() }'
    contains "$(cat sizes)" 'Option<&u32>: 8 bytes'
    expect_json '.types[0] | [rows, (.rows[1:][] | .discriminant), .padding_bytes]' \
        '["{niche}@0 None@0 Some@0",0,null,0]' -t 'Option<&u32>' k.o
}

@test "an async state machine shows what each state holds" {
    compile_rust <<'EOF'
async fn pause() {}
async fn relay(n: u8) -> u8 { let buffer = [n; 500]; pause().await; buffer[7] }
#[no_mangle] pub fn size() -> usize { std::mem::size_of_val(&relay(1)) }
EOF
    contains "$(cat sizes)" 'relay()}: 503 bytes'
    expect_json '.types[0] | [.size, [.rows[] | select(.kind == "variant") | .name],
        (.rows[].rows[]? | select(.name == "buffer") | .size)]' \
        '[503,["Unresumed","Returned","Panicked","Suspend0"],500]' -t 'relay::{async_fn_env#0}' k.o
}

@test "a Rust discriminant has the sign that the source gave it, in a snapshot too" {
    needs rustc
    compile_rust <<'EOF'
#[repr(i32)] pub enum Step { Back(u8) = -1, Far(u16) = -100000, On = 200 }
#[repr(u8)] pub enum Code { Last(u8) = 255, Half = 128 }
#[no_mangle] pub fn touch(_: &Step, _: &Code) {}
EOF
    layoutdump --format json -t Step -t Code k.o >k.json
    for input in k.o k.json; do
        expect_json '[.types[].rows[].discriminant | numbers]' '[-1,-100000,200,255,128]' -t Step -t Code "$input"
    done
    expect_exit 0 -t Step k.o
    printed '(variant Back = -1)'
}

@test "the tail of an unsized Rust struct takes no room, whichever unit describes it" {
    needs rustc
    compile_rust <<'EOF'
#[repr(C)] pub struct Name { hash: u64, length: u8, text: [u8] }
#[repr(C)] pub struct Pair { hash: u64, length: u8, text: u8 }
#[repr(C)] pub struct Task { state: u8, work: dyn Send }
#[no_mangle] pub fn touch(_: &Name, _: &[Pair], _: &Task) {}
EOF
    expect_json '[.types[].rows[] | select(.name == "text") | .size]' '[0,1]' -t Name -t Pair k.o
    expect_json '.types[0] | [.size, .align, rows]' '[null,null,"state@0 work@null"]' -t Task k.o
    echo '#[no_mangle] pub fn name(_: std::marker::PhantomData<k::Name>) {}' >user.rs
    RUSTC_BOOTSTRAP=1 rustc --edition 2021 -g --crate-type lib --emit obj --extern k=libk.rlib user.rs
    expect_rows k::Name 'hash@0 length@8 text@9 pad7' user.o k.o
}

@test "generated Rust types equal what the program says of them" {
    needs rustc
    "$ROOT/tests/differential/rust_types.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "generated Go structs equal the compiler's own answers" {
    needs go
    "$ROOT/tests/differential/go_types.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "Go structs" {
    needs go
    cat >main.go <<'EOF'
package main
import ("fmt"; "unsafe")
type Visitor func(Visitor)
type Rec struct { A byte; B int64; C [3]uint16; D *Rec; E string; F Visitor }
var r Rec
func main() {
    fmt.Printf("[%d,%d,0,%d,%d,%d,%d,%d]", unsafe.Sizeof(r), unsafe.Alignof(r), unsafe.Offsetof(r.B),
        unsafe.Offsetof(r.C), unsafe.Offsetof(r.D), unsafe.Offsetof(r.E), unsafe.Offsetof(r.F))
    if r.D != nil { fmt.Print(&r) }
}
EOF
    GOCACHE=$PWD/cache GOPATH=$PWD/path GOPROXY=off go build -o app main.go
    expect_json '.types[] | [.size, .align, (.rows[] | select(.kind == "member") | .offset)]' "$(./app)" -t Rec app
    expect_names main.Rec --no-system app
    expect_same_by_walk app
}
