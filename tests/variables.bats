#!/usr/bin/env bats
# --variables. The witnesses are the symbol table and the compiler's own sizeof.

load helpers
needs clang

# expect_variables FIELDS 'A | B' ARGUMENT...
expect_variables() {
    expect_json "[.variables[] | [$1] | map(tostring) | join(\" \")] | join(\" | \")" "$2" --variables "${@:3}"
}

# Every data symbol is listed once, with the size that nm gives it, and the largest comes first.
agrees_with_nm() {
    expect_exit 0 --variables --format json "$1"
    diff <(query '.variables[], .undescribed[] | "\(.symbol) \(.size)"' | sort) \
        <(nm --size-sort --format=sysv --radix=d "$1" |
            awk -F' *[|] *' '$4 ~ /OBJECT|TLS/ { sub(/@.*/, "", $1); print $1, $5 + 0 }' | sort)
    same "$(query '[.variables[].size] | . == (sort | reverse)')" true
}

write_firmware() {
    cat >firmware.c <<'EOF'
struct entry { char kind; long long key; char flag; } table[10][3];
static struct { int count; char name[]; } banner = {5, "hello!!"};
const short gains[7] = {1};
int unused[100];
char *first(void) { static char buffer[16]; return buffer; }
char *second(void) { static char buffer[16] = "x"; return buffer; }
int main(int n, char **v) { return table[n][0].kind + banner.name[n] + gains[n] + *first() + *second(); }
EOF
}

@test "objects and programs agree with nm, under both compilers" {
    write_firmware
    for cc in gcc clang; do
        $cc -g -w -c firmware.c
        $cc firmware.o -o firmware
        for file in firmware.o firmware; do
            agrees_with_nm $file
            expect_variables '.function // empty, .name, .size, .section' \
                'table 720 .bss | unused 400 .bss | first() buffer 16 .bss | second() buffer 16 .data | gains 14 .rodata | banner 12 .data' $file
        done
    done
}

@test "a Cortex-M program lists its vector table at address 0, and not what the linker dropped" {
    needs arm-none-eabi-gcc
    write_firmware
    echo '__attribute__((section(".vectors"), used)) void *const vectors[100] = {0, main};' >>firmware.c
    echo 'ENTRY(main) SECTIONS { .text 0 : { KEEP(*(.vectors)) *(.text* .rodata*) }
        .data 0x20000000 : { *(.data*) } .bss : { *(.bss*) } }' >link.ld
    arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -g -w -fdata-sections -c firmware.c
    arm-none-eabi-ld -T link.ld --gc-sections firmware.o -o firmware.elf
    agrees_with_nm firmware.elf
    same "$(query '[.variables[].name] | join(" ")')" 'table vectors buffer buffer gains banner'
    agrees_with_nm firmware.o
    same "$(query '.sections[0] | [.name, .size]')" '[".bss",1136]'
}

@test "padding is deep, and it and the savings cover every element" {
    compile_c <<'EOF'
struct inner { char a; int b; };
struct outer { char a; struct inner in; char z; } grid[5][2];
struct better { struct inner in; char a, z; };
_Static_assert(sizeof(struct outer) == 16 && sizeof(struct better) == 12, "");
int plain[3];
EOF
    expect_variables '.type, .count, .size, .padding_bytes, .savings' \
        'outer[5][2] 10 160 90 40 | int[3] 3 12 0 0' t.o
    same "$(query '.totals | [.variables, .size, .padding_bytes, .savings]')" '[2,172,90,40]'
    expect_text --variables --top 1 t.o <<'EOF'
     size   padding   savings     count  section  variable: type
      160        90        40        10  .bss     grid: outer[5][2]

      172        90        40            .bss     total of 2 variables
      172        90        40            all      total of 2 variables, 1 not shown
EOF
}

@test "C++ variables have their scopes, and an inline one is listed once" {
    for cxx in g++ clang++; do
        compiler=$cxx compile_cxx -fPIC <<'EOF'
namespace a { extern int x[]; thread_local char t[3]; } int a::x[8];
namespace b { thread_local char t[3] = {1}; }
struct Pool { static inline long slots[9]; };
long use() { static thread_local short depth; return Pool::slots[1] + depth; }
EOF
        mv t.o one.o
        compiler=$cxx compile_cxx -fPIC <<<'struct Pool { static inline long slots[9]; }; long other() { return Pool::slots[0]; }'
        $cxx -shared one.o t.o -o both.so
        expect_variables '.name, .size, .section' \
            'Pool::slots 72 .bss | a::x 32 .bss | a::t 3 .tbss | b::t 3 .tdata | use()::depth 2 .tbss' both.so
        expect_variables .name 'Pool::slots | a::x | a::t | b::t | use()::depth' one.o t.o
    done
}

@test "common symbols, split debug info, LTO and other containers all serve" {
    echo 'struct s { char c; int i; } big[9]; int small = 1; int main(int n, char **v) { return big[n].i++ + small++; }' >t.c
    for command in 'gcc -c -fcommon' 'gcc -c -m32' 'gcc -O1 -flto -rdynamic' 'gcc -c -gsplit-dwarf' \
        'clang -c -gsplit-dwarf' 'clang -c --target=arm64-apple-macos' 'clang -c --target=x86_64-w64-mingw32' \
        'clang -c --target=riscv32' 'clang -c --target=wasm32'; do
        echo "$command"
        $command -g -w t.c -o out.o
        expect_variables '.name, .size, .padding_bytes' 'big 72 27 | small 4 0' out.o
    done
}

@test "selections apply to a variable or to its type" {
    compile_c <<'EOF'
struct node { int id; } root, *current;
struct list { struct node nodes[4]; } list;
int counters[3];
EOF
    expect_variables .name 'counters | root' -t node -t 'count*' t.o
    expect_variables .name 'list | root' --contains node t.o
    expect_variables .name current --points-to node t.o
    expect_variables .name 'counters | list' --size 9-16 --sort name t.o
    expect_error 3 "has the name or type 'nope'" --variables -t nope t.o
}

@test "where there is nothing to list, the cause is named" {
    compile_c <<<'struct s { int i; }; int f(struct s *s) { return s->i; }'
    expect_error 3 'no global or static variable in t.o' --variables t.o
    layoutdump --format json t.o >snapshot.json
    expect_error 2 'needs the objects' --variables snapshot.json
    expect_error 2 '--variables goes only with' --variables --format html t.o
}
