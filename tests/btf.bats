#!/usr/bin/env bats
# BTF. The witness is the DWARF that the same compiler wrote for the same source.

load helpers
needs clang llvm-objcopy

compile_types() {
    compile_c "$@" <<'EOF'
typedef struct { int counter; } atomic_t;
enum state { DOWN = -1, UP = 1 };
struct packet {
    char kind;
    const struct packet *next;
    unsigned urgent : 1, hops : 6;
    union { long raw; struct { short low, high; }; };
    struct { char x; int y; } position;
    atomic_t users[3];
    enum state state;
    int (*handler)(struct packet *, ...);
    struct missing *opaque;
} packet;
EOF
}

LAYOUTS='[.types[] | {name, aliases, kind, size, padding_bytes,
    rows: [.rows | .. | objects | [.name, .type, .offset, .size, .bit_offset, .bit_size]]}]'

same_as_dwarf() {
    expect_exit 0 --format json --from dwarf t.o
    expect_json "$LAYOUTS" "$(query "$LAYOUTS")" "$@"
}

# write_btf < PYTHON, which has all of make_btf.py.
write_btf() { PYTHONPATH=$ROOT/tests python3 -c "from make_btf import *; $(cat)"; }

write_kernel() {
    mkdir big
    write_btf <<'EOF'

for order, folder in ("<", "."), (">", "big"):
    kernel = Btf(order=order)
    long = kernel.integer("long", 8)
    kernel.struct("pt_regs", 8, ("orig_ax" if order == "<" else "orig_gpr2", long, 0))
    node = kernel.struct("node", 16, ("a", long, 0), ("b", long, 64))
    kernel.save(f"{folder}/vmlinux")
    module = Btf(kernel)
    module.struct("inode", 24, ("link", node, 0), ("number", long, 128))
    module.save(f"{folder}/module")
EOF
}

@test "a section and a raw file give the layouts of the DWARF, in both byte orders" {
    for target in bpfel bpfeb; do
        compiler=clang compile_types --target=$target
        llvm-objcopy --dump-section .BTF=raw t.o
        same_as_dwarf --from btf t.o
        same_as_dwarf raw
    done
    expect_json '.types[0].target' unknown-64be-elf raw
}

@test "gcc's BTF is read, also where a linker has joined that of several objects" {
    compile_types -gbtf -m32 -gdwarf
    same_as_dwarf --from btf t.o
    objcopy --dump-section .BTF=raw t.o
    same_as_dwarf raw
    echo 'struct second { int i; } s;' | gcc -m32 -gbtf -c -x c - -o second.o
    ld -m elf_i386 -r t.o second.o -o both.o
    expect_names 'packet | second' --from btf -t packet -t second both.o
}

@test "DWARF comes first, even from a separate debug file" {
    echo 'struct s { int i; } s;' >t.c
    gcc -gbtf -gdwarf -shared t.c -o lib.so
    expect_json '.types[0].file' t.c lib.so
    objcopy --only-keep-debug lib.so lib.debug
    objcopy --strip-debug --add-gnu-debuglink lib.debug lib.so
    expect_json '.types[0].file' t.c lib.so
    rm lib.debug
    expect_json '.types[0] | [.name, .file, .line]' '["s",null,null]' lib.so
    expect_error 3 'it can be read with --from btf' --from dwarf lib.so
}

@test "enums, variables and reverse queries work on BTF" {
    compiler=clang compile_types --target=bpf
    expect_json '.enums[0] | [.size, .underlying_type, .enumerators[].value]' '[4,null,-1,1]' --from btf -t state t.o
    expect_json '.variables[] | [.name, .size, .section]' '["packet",72,".bss"]' --from btf --variables t.o
    expect_names packet --from btf --contains atomic_t --points-to missing t.o
}

@test "an alignment that an attribute could have raised is unknown" {
    compiler=clang compile_c --target=bpf <<'EOF'
struct __attribute__((aligned(32))) hidden { char a; long b; char c; long d; } h;
struct forced { char a; long b; char c; } f;
EOF
    expect_json '[.types[].align]' '[32,8]' -t hidden -t forced t.o
    expect_json '[.types[].align]' '[null,8]' --from btf -t hidden -t forced t.o
    expect_exit 0 --from btf --reorder -t hidden t.o
    printed 'depends on its alignment'
    expect_exit 0 --from btf --reorder -t forced t.o
    printed 'from 24 to 16'
    printed 'no member has an alignment attribute'
}

@test "a module is read over its base, which names the machine" {
    write_kernel
    expect_json '.types[] | [.name, .target, rows]' '["inode","x86_64-64le-elf","link@0 number@16"]' module
    expect_json '.types[] | [.name, .target, rows]' '["inode","s390-64be-elf","link@0 number@16"]' big/module
    expect_rows node 'a@0 b@8' module
    expect_names 'inode | node | pt_regs' -t node --all module vmlinux
    mv vmlinux kernel
    expect_error 2 'needs that of the kernel' module
    expect_names inode --base-btf kernel module
}

@test "a module over the wrong base is refused" {
    write_kernel
    write_btf <<<'b = Btf(); [b.integer(name, 4) for name in ("unsigned int", "int", "wchar_t", "u32")]; b.save("other")'
    expect_error 2 'other is not its base' --base-btf other module
    expect_error 2 'byte orders differ' --base-btf big/vmlinux module
    expect_error 2 "is a module's BTF itself" --base-btf module module
    expect_error 2 'its base nowhere' --base-btf nowhere module
}

@test "a distilled base gives sizes, and is not taken for definitions" {
    write_btf <<'EOF'
base = Btf()
node = base.struct("node", 16)
base.save("base")
module = Btf(base)
module.struct("inode", 16, ("link", node, 0))
module.save("module")
EOF
    gcc -c -x c /dev/null -o empty.o
    objcopy --add-section .BTF=module --add-section .BTF.base=base empty.o module.ko
    expect_json '.types[] | [.name, .rows[0].size, .rows[0].opaque]' '["inode",16,true]' module.ko
}

@test "an old bit-field has its width in its type, and a shared nameless struct each user's name" {
    write_btf <<'EOF'
b = Btf()
narrow = b.integer("unsigned int", 4, bits=3)
shared = b.struct("", 4, ("low", narrow, 0), ("high", narrow, 3))
b.add(TYPEDEF, "first_t", shared)
b.add(TYPEDEF, "second_t", shared)
b.save("raw")
EOF
    expect_names 'first_t | second_t' raw
    expect_rows second_t 'low@0:3 high@3:3 pad3' raw
}

@test "damaged BTF is refused, and nothing of it is shown" {
    write_btf <<'EOF'

def damaged(path, damage):
    b = Btf()
    b.struct("sound", 4, ("i", b.integer("int", 4), 0))
    damage(b)
    b.save(path)

damaged("loop", lambda b: b.struct("s", 4, ("self", 3, 0)))
damaged("dangling", lambda b: b.add(PTR, "", 99))
damaged("outside", lambda b: b.struct("s", 4, ("far", 1, 64)))
damaged("kind", lambda b: b.add(31, "", 0))
damaged("short", lambda b: b.add(STRUCT, "s", 4, items=9))
damaged("doubling", lambda b: [b.struct("s" if i == 29 else "", 4, ("a", i + 2, 0), ("x", 1, 0), ("b", i + 2, 0))
                               for i in range(30)])
EOF
    head -c 30 loop >truncated
    head -c 10 loop >header
    for case in 'loop:contains itself' 'dangling:does not exist' 'outside:past its end' 'kind:of a kind' \
        'short:cut short' 'doubling:nests too deeply' 'truncated:run past its end' 'header:incomplete'; do
        expect_error 2 "${case#*:}" "${case%%:*}"
        said "layoutdump: ${case%%:*}: "
        same "$output" ''
    done
}

@test "without a usable libbpf, BTF is refused with the cure and DWARF is still read" {
    compile_types -gbtf
    gcc -shared -x c /dev/null -o libbpf.so.1
    export LD_LIBRARY_PATH=$PWD
    expect_error 2 't.o: holds BTF, which is read with libbpf.so.1' --from btf t.o
    said 'install libbpf'
    expect_names packet -t packet t.o
}
