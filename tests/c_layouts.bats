#!/usr/bin/env bats
# C layouts. The compiler witnesses each expected number with a _Static_assert.

load helpers
needs clang

WITNESS='#define AT(type, member, offset) _Static_assert(__builtin_offsetof(type, member) == offset, "");
#define SIZE(type, size) _Static_assert(sizeof(type) == size, "");
#define ALIGN(type, align) _Static_assert(_Alignof(type) == align, "");'

witnessed_c() { (echo "$WITNESS" && cat) | compile_c "$@"; }

@test "the diagram is MSVC's, tab for tab" {
    witnessed_c <<'EOF'
enum mode { OFF };
struct point { short x, y; };
struct pen { char id; struct point at; enum mode mode; long ink; unsigned wet : 1, age : 9; } pen;
AT(struct pen, at, 2) AT(struct pen, mode, 8) AT(struct pen, ink, 16) SIZE(struct pen, 32)
EOF
    expect_text -t pen t.o <<'EOF'
class pen→size(32):
→+---
 0→| id
  →| <alignment member> (size=1)
 2→| point at
  →| <alignment member> (size=2)
 8→| mode mode
  →| <alignment member> (size=4)
16→| ink
24.→| wet (bitstart=0,nbits=1)
24.→| age (bitstart=1,nbits=9)
  →| <alignment member> (size=6)
→+---
EOF
}

@test "JSON has the documented keys" {
    witnessed_c <<'EOF'
typedef struct packet { short port; unsigned flags : 3; long stamp; } packet_t;
packet_t p; AT(packet_t, stamp, 8) SIZE(packet_t, 16) ALIGN(packet_t, 8)
EOF
    expect_json '[.format, .version]' '["layoutdump",1]' t.o
    same "$(query '.types[0] | [.name, .aliases, .kind, .size, .align, .align_basis, .file, .line]')" \
        '["packet",["packet_t"],"struct",16,8,"derived","t.c",4]'
    same "$(query '.types[0] | [.padding_bytes, .padding_bits, .deep_padding_bytes, .vftables]')" '[5,5,5,[]]'
    same "$(JQ=jq query '.types[0].rows[0]')" '{"kind":"member","name":"port","type":"short","offset":0,"size":2,"line":4}'
    same "$(query '.types[0].rows[1] | [.type, .offset, .bit_offset, .bit_size]')" '["unsigned int",2,16,3]'
}

@test "a short union member does not hide the long one's bytes" {
    witnessed_c <<<'union value { char text[9]; long number; } v; SIZE(union value, 16)'
    expect_rows value 'text@0 number@0 pad7' t.o
}

@test "anonymous members are flattened in the diagram and nested in JSON" {
    witnessed_c <<'EOF'
struct event { char kind; union { struct { char key; int code; }; char raw[2]; }; } e;
AT(struct event, key, 4) AT(struct event, code, 8) AT(struct event, raw, 4)
EOF
    expect_text t.o <<'EOF'
class event→size(12):
→+---
 0→| kind
  →| <alignment member> (size=3)
 4→| key
  →| <alignment member> (size=2)
 8→| code
 4→| raw
→+---
EOF
    expect_json '.types[0].rows[2] | [.name, .rows[1].name]' '[null,"raw"]' t.o
}

@test "a member of nameless type is one member, and both compilers name its type alike" {
    for compiler in gcc clang; do
        witnessed_c <<<'struct event { char kind; struct { short x, y; } pos; } e; AT(struct event, pos, 2)'
        expect_rows event 'kind@0 pad1 pos@2' t.o
        expect_names 'event | event::<unnamed-type-pos>' t.o
    done
}

@test "DWARF 2 gives offsets as expressions" {
    witnessed_c -gdwarf-2 -gstrict-dwarf <<<'struct ring { char buf[301]; int head; } r; AT(struct ring, head, 304)'
    expect_rows ring 'buf@0 pad3 head@304' t.o
}

@test "big-endian bit-fields read the same from every DWARF version" {
    needs s390x-linux-gnu-gcc
    for version in 2 4 5; do
        compiler=s390x-linux-gnu-gcc witnessed_c "-gdwarf-$version" <<'EOF'
struct hdr { unsigned ver : 3, len : 10, : 0, flag : 1; unsigned char ttl; } h;
AT(struct hdr, ttl, 5) SIZE(struct hdr, 8)
EOF
        expect_rows hdr 'ver@0:3 len@3:10 pad2 flag@32:1 ttl@5 pad2' t.o
    done
}

@test "a bit-field that straddles its unit counts from its first byte" {
    for version in 2 5; do
        witnessed_c "-gdwarf-$version" <<'EOF'
struct __attribute__((packed)) wire { unsigned a : 27, b : 9; } w; SIZE(struct wire, 5)
EOF
        expect_exit 0 t.o
        printed $' 3.\t| b (bitstart=3,nbits=9)'
    done
}

@test "reserved bits, which DWARF omits, are gaps" {
    witnessed_c <<'EOF'
struct ctrl { unsigned on : 1, : 6, mode : 2, : 23; unsigned : 32; unsigned data; } c;
AT(struct ctrl, data, 8)
EOF
    expect_rows ctrl 'on@0:1 mode@7:2 pad6 data@8' t.o
    same "$(query '.types[0].padding_bits')" 13
}

@test "deep padding counts members and array elements, however many" {
    witnessed_c <<'EOF'
typedef struct { char tag; int n; } item; SIZE(item, 8)
struct request { item items[16]; int count; } r;
struct warehouse { item items[1L << 33]; } *w;
EOF
    expect_json '[.types[] | [.padding_bytes, .deep_padding_bytes]]' '[[0,48],[0,25769803776]]' \
        -t request -t warehouse t.o
}

@test "alignment follows the target, vectors, complex types and attributes" {
    witnessed_c <<'EOF'
typedef float vec4 __attribute__((vector_size(16)));
struct body { char id; vec4 pos; } b; ALIGN(struct body, 16)
struct wave { float gain; _Complex float z; } w; ALIGN(struct wave, 4)
struct queue { _Alignas(64) long head, tail; } q; ALIGN(struct queue, 64) AT(struct queue, tail, 64)
EOF
    expect_json '[.types[] | .align, .align_basis]' '[16,"derived",64,"stated",4,"derived"]' t.o
    expect_rows queue 'head@0 pad56 tail@64 pad56' t.o
    witnessed_c -m32 <<<'struct record { int id; long long stamp; } r; SIZE(struct record, 12) ALIGN(struct record, 4)'
    expect_json '.types[0] | [.size, .align]' '[12,4]' t.o
}

@test "packing gives an alignment only where the offsets allow just one" {
    witnessed_c <<'EOF'
#pragma pack(2)
struct disk { char kind; int size; char flag; long where; } d; ALIGN(struct disk, 2)
struct pragma { short a; int b; } p; ALIGN(struct pragma, 2)
#pragma pack()
struct __attribute__((packed)) flat { char kind; int size; char flag; long where; } f; ALIGN(struct flat, 1)
struct __attribute__((packed)) twin { short a; int b; } t; ALIGN(struct twin, 1)
EOF
    expect_json '[.types[].align]' '[2,1,null,null]' t.o
}

@test "a flexible array takes no room, and a run-time size is unknown" {
    witnessed_c <<'EOF'
struct blob { long length; char kind; char data[]; } *b; AT(struct blob, data, 9) SIZE(struct blob, 16)
int use(int n) { struct stretchy { char head[n]; int tail; } s; return s.tail; }
EOF
    expect_rows blob 'length@0 kind@8 data@9 pad7' t.o
    expect_json '.types[0] | [.size, .padding_bytes, .rows[0].size, .rows[1].offset]' \
        '[null,null,null,null]' -t stretchy t.o
    said 'run time'
}

@test "member types are spelled as C spells them" {
    for compiler in gcc clang; do
        compile_c <<'EOF'
struct s { unsigned long a; const char *const b; int (*c)(int, ...); short d[2][3]; int (*e)[4];
           _Atomic int f; _Complex double g; void (*h[2])(void); } s;
EOF
        expect_json '[.types[0].rows[].type // empty] | join("; ")' \
            'unsigned long; const char* const; int (*)(int, ...); short[2][3]; int (*)[4]; _Atomic(int); _Complex double; void (*[2])(void)' t.o
    done
}

@test "4,200 generated records equal the compilers' own answers on 8 targets" {
    needs {s390x,aarch64,riscv64}-linux-gnu-gcc arm-linux-gnueabihf-gcc
    "$ROOT/tests/differential/c_records.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

# `make test-generators` tries every target and set of options in c_targets.py.
@test "generated records are right or unknown under ABI variants, other formats and layout options" {
    "$ROOT/tests/differential/c_records.py" . --dwarf 5 --count 25 --max-unknown 0.2 --targets \
        clang-{armv7a-linux-androideabi,thumbv7em-none-eabihf,mips64el-linux-gnuabin32,x86_64-linux-gnux32} \
        clang-{armv7k-apple-watchos,arm64-apple-macos,i686-windows-msvc,wasm32,msp430} \
        'clang-*-fpack-struct' gcc-{fpack-struct=4,mms-bitfields,m32-malign-double} >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "a vector on 32-bit Arm has no alignment where the offsets leave room for Android's" {
    compiler='clang --target=armv7a-linux-androideabi21' witnessed_c <<'EOF'
typedef float lanes __attribute__((vector_size(16)));
struct alone { lanes v; } a; ALIGN(struct alone, 16)
EOF
    expect_json '.types[0].align' null t.o
    compiler='clang --target=armv7-linux-gnueabihf' witnessed_c <<'EOF'
typedef float lanes __attribute__((vector_size(16)));
struct after { char c; lanes v; } a; ALIGN(struct after, 8)
EOF
    expect_json '.types[0].align' 8 t.o
}

@test "-fpack-struct lowers the alignment of a struct in which it moves nothing" {
    witnessed_c -fpack-struct=4 <<<'struct row { long id; int a, b; } r; ALIGN(struct row, 4)'
    expect_json '.types[0].align' 4 t.o
}

@test "an alignment is unknown if some member could not be counted towards it" {
    compile_c <<'EOF'
int use(void *);
int f(int n) { struct frame { char tag; char text[n]; double after; } x; return use(&x); }
EOF
    expect_json '.types[0].align' null -t frame t.o
    compile_cxx <<'EOF'
struct Elsewhere { virtual void key(); int i; };
struct Holder { long first; Elsewhere second; };
struct Outer { Holder holder; };
long read(Outer &outer) { return outer.holder.first; }
EOF
    expect_json '[.types[] | [.name, .size, .align]]' '[["Holder",24,null],["Outer",24,null]]' t.o
}
