#!/usr/bin/env bats
# Languages whose layout rules are not modelled. Each program prints its compiler's own answers.

load helpers

# expect_right_but 'TYPE.MEMBER ...' FILE < ANSWERS: all are right, except for these unknown ones.
expect_right_but() {
    expect_same_by_walk "$2" 2>errors </dev/null
    local unknown
    unknown=$("$ROOT/tests/right_or_unknown.py" by-scan.json)
    same "$unknown" "$1"
}

# expect_nothing_derived LANGUAGE ARGUMENT...: of types that have gaps, with one note for them all.
expect_nothing_derived() {
    expect_json '[.types[] | .align, .padding_bytes, .deep_padding_bytes, .savings,
        (.. | objects | select(.kind == "padding")), .vftables[]?.slots[]?] | unique' '[null]' "${@:2}"
    same "$(query '[.types[] | .vftables == []] | any')" false
    same "$(grep -c '^layoutdump:' <<<"$stderr")" 1
    said "the layout rules of $1 are not modelled"
}

@test "Fortran: fixed arrays and padding are exact, and a descriptor has no size" {
    needs gfortran
    cat >t.f90 <<'EOF'
program show
  type :: cell
    character :: tag
    integer :: counts(3)
    real(8) :: mass(0:1, 3)
    integer(2) :: below(-3:-1)
    character(len=5) :: label
    integer :: none(5:2)
  end type
  type, extends(cell) :: heap
    real, allocatable :: values(:)
    logical(1) :: used
  end type
  type(heap) :: h
  print *, 'cell', sizeof(h%cell)
  print *, 'cell.counts', loc(h%counts) - loc(h), sizeof(h%counts)
  print *, 'cell.mass', loc(h%mass) - loc(h), sizeof(h%mass)
  print *, 'cell.below', loc(h%below) - loc(h), sizeof(h%below)
  print *, 'cell.label', loc(h%label) - loc(h), sizeof(h%label)
  print *, 'heap', storage_size(h) / 8
  print *, 'heap.values', sizeof(h%cell), loc(h%used) - loc(h) - sizeof(h%cell)
  print *, 'heap.used', loc(h%used) - loc(h), sizeof(h%used)
end
EOF
    gfortran -g t.f90 -o app
    ./app | expect_right_but heap.values app
    expect_json '.types[0] | [rows, .padding_bytes, .align]' \
        '["tag@0 pad3 counts@4 mass@16 below@64 label@70 pad5 none@76",8,null]' -t cell app
}

@test "D: a class hides the pointer to an interface's table in what looks like a gap" {
    needs gdc
    cat >t.d <<'EOF'
import core.stdc.stdio;
struct Record { byte a; long b; int[3] c; int[] slice; void delegate() call; align(1) int odd; }
interface Drawable { void draw(); }
class Shape { byte kind; void move() {} }
class Circle : Shape, Drawable { int radius; void draw() {} }
__gshared Record record;
void main() {
    printf("Record %zu\nCircle %zu\n", Record.sizeof, __traits(classInstanceSize, Circle));
    static foreach (field; Record.tupleof)
        printf("Record.%s %zu %zu\n", field.stringof.ptr, field.offsetof, field.sizeof);
    printf("Circle.kind %zu 1\nCircle.radius %zu 4\n", Circle.kind.offsetof, Circle.radius.offsetof);
}
EOF
    gdc -g -c t.d
    gdc -shared-libphobos t.o -o app
    ./app | expect_right_but '' t.o
    expect_nothing_derived D -t Record -t Circle t.o
}

@test "Ada: a packed array has no size, and variants overlap" {
    needs gnatmake
    cat >t.adb <<'EOF'
with Ada.Text_IO; use Ada.Text_IO;
procedure T is
   type Counts is array (1 .. 3) of Integer;
   type Flags is array (0 .. 9) of Boolean with Pack;
   type Plain is record A : Character; B : Long_Float; C : Counts; D : Flags; E : Natural; end record;
   type Choice (K, L : Boolean := False) is record
      case K is
         when True => I : Integer;
         when False => case L is when True => null; when False => F : Long_Float; end case;
      end case;
   end record;
   type Shape is tagged record Kind : Character; end record;
   type Circle is new Shape with record Radius : Integer; end record;
   P : Plain; V : Choice; C : Circle;
   pragma Warnings (Off);
begin
   Put_Line ("t__plain" & Integer'Image (P'Size / 8));
   Put_Line ("t__plain.b" & P.B'Position'Img & Integer'Image (P.B'Size / 8));
   Put_Line ("t__plain.c" & P.C'Position'Img & Integer'Image (P.C'Size / 8));
   Put_Line ("t__plain.d" & P.D'Position'Img & Integer'Image (P.D'Size / 8));
   Put_Line ("t__plain.e" & P.E'Position'Img & Integer'Image (P.E'Size / 8));
   Put_Line ("t__choice.f" & V.F'Position'Img & Integer'Image (V.F'Size / 8));
   Put_Line ("t__circle" & Integer'Image (C'Size / 8));
   Put_Line ("t__circle.radius" & C.Radius'Position'Img & Integer'Image (C.Radius'Size / 8));
end T;
EOF
    gnatmake -q -g -gnatws t.adb
    ./t | expect_right_but t__plain.d t.o
    expect_nothing_derived Ada -t t__plain -t t__choice -t t__circle t.o
}

@test "Pascal: strings and dynamic arrays are not taken for what they point to" {
    needs fpc
    cat >t.pas <<'EOF'
{$mode objfpc}
type
  TRecord = record a: byte; b: int64; c: array[1..3] of word; s: set of 0..40; many: array of byte;
    text: ansistring; case byte of 0: (i: longint); 1: (d: double); end;
  TShape = class kind: byte; area: double; procedure draw; virtual; end;
procedure TShape.draw; begin end;
var r: TRecord; s: TShape;
procedure show(name: string; whole, part: pointer; size: longint);
begin writeln(name, ' ', part - whole, ' ', size) end;
begin
  s := TShape.Create;
  writeln('TRecord ', sizeof(r)); writeln('TShape ', TShape.InstanceSize);
  show('TRecord.b', @r, @r.b, sizeof(r.b)); show('TRecord.c', @r, @r.c, sizeof(r.c));
  show('TRecord.s', @r, @r.s, sizeof(r.s)); show('TRecord.many', @r, @r.many, sizeof(r.many));
  show('TRecord.text', @r, @r.text, sizeof(r.text)); show('TRecord.d', @r, @r.d, sizeof(r.d));
  show('TShape.area', pointer(s), @s.area, sizeof(s.area));
end.
EOF
    fpc -gw2 t.pas >log
    ./t | expect_right_but '' t.o
    fpc -gw3 t.pas >log
    ./t | expect_right_but 'trecord.many trecord.text' t.o
    expect_nothing_derived Pascal -t TRECORD -t TShape t.o
}

@test "Objective-C: offsets that the runtime sets are unknown, and plain structs are C's" {
    needs clang
    cat >t.m <<'EOF'
struct plain { char a; long b; };
__attribute__((objc_root_class)) @interface Root { Class isa; } @end
@interface Cell : Root { char flag; double weight; struct plain inner; } @end
@implementation Root @end
@implementation Cell @end
EOF
    # The offsets are in symbols, whatever the runtime.
    clang --target=arm64-apple-macos12 -S t.m -o - | grep -A1 '^_OBJC_IVAR_._Cell' | awk '/long|quad/ { print $2 }' |
        paste <(printf 'Cell.%s\n' flag weight inner) - <(printf '%s\n' 1 8 16) >answers
    clang --target=arm64-apple-macos12 -g -c t.m
    expect_right_but 'cell.flag cell.weight cell.inner' t.o <answers
    expect_nothing_derived Objective-C -t Cell t.o
    expect_json '.types[0] | [rows, .align]' '["a@0 pad7 b@8",8]' -t plain t.o
    said_nothing
    clang --target=x86_64-linux-gnu -fobjc-runtime=gcc -g -c t.m
    expect_right_but '' t.o <answers
    expect_nothing_derived Objective-C -t Cell t.o
}

@test "a language is told by its code, or by its compiler where that claims to be C" {
    gcc -g -dA -S -x c - -o plain.s <<<'struct pair { char a; long b; } p;'
    sed '/# DW_AT_language/s/0x1d/0x7e/' plain.s | as -o t.o
    expect_nothing_derived 'its language' t.o
    same "$(query '.types[0] | [.size, rows]')" '[16,"a@0 b@8"]'
    sed 's/"GNU C17.*/"zig 0.15.2"/' plain.s | as -o t.o
    expect_nothing_derived Zig t.o
    expect_exit 3 check t.o
}

# Debian has no Zig, so this is its DWARF for `packed struct(u16) { on: bool, rest: u15 }`.
@test "the fields of a packed struct have the widths of their types" {
    as -o t.o <<'EOF'
.section .debug_abbrev
.byte 1, 0x11, 1, 0x13, 0x0b, 0, 0                          # unit: language
.byte 2, 0x13, 1, 0x03, 0x08, 0x49, 0x13, 0, 0              # struct: name, type
.byte 3, 0x0d, 0, 0x03, 0x08, 0x49, 0x13, 0x6b, 0x0b, 0, 0  # member: name, type, bit offset
.byte 4, 0x24, 0, 0x03, 0x08, 0x0d, 0x0b, 0x0b, 0x0b, 0, 0  # scalar: name, bits, bytes
.byte 0
.section .debug_info
unit: .long end - unit - 4; .short 4; .long 0; .byte 8, 1, 0x27
.byte 2; .asciz "Flags"; .long u16 - unit
.byte 3; .asciz "on"; .long bool - unit; .byte 0
.byte 3; .asciz "rest"; .long u15 - unit; .byte 1, 0
bool: .byte 4; .asciz "bool"; .byte 1, 1
u15: .byte 4; .asciz "u15"; .byte 15, 2
u16: .byte 4; .asciz "u16"; .byte 16, 2, 0
end:
EOF
    expect_json '.types[0] | [.size, rows, .padding_bytes, .padding_bits]' '[2,"on@0:1 rest@1:15",0,0]' t.o
}

@test "an early baseline, with padding worked out by C's rules, does not fail an unchanged build" {
    gcc -g -dA -S -x c - -o plain.s <<<'struct pair { char a; long b; } p;'
    sed '/# DW_AT_language/s/0x1d/0x13/' plain.s | as -o t.o
    cat >early.json <<'EOF'
{"format": "layoutdump", "version": 1, "types": [
  {"name": "pair", "aliases": [], "kind": "struct", "target": "x86_64-64le-elf",
   "size": 16, "align": null,
   "padding_bytes": 7, "padding_bits": 0, "deep_padding_bytes": 7, "deep_padding_bits": 0,
   "rows": [
    {"kind": "member", "name": "a", "type": "char", "offset": 0, "size": 1},
    {"kind": "padding", "offset": 1, "size": 7},
    {"kind": "member", "name": "b", "type": "long int", "offset": 8, "size": 8}
   ],
   "vftables": []}
 ]}
EOF
    expect_exit 0 check --baseline early.json --max-size 16 t.o
    sed -i 's/"size": 16/"size": 12/' early.json
    expect_exit 1 check --baseline early.json --max-size 16 t.o
}
