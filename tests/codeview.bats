#!/usr/bin/env bats
# Reading CodeView: PDB files, programs through their PDBs, objects and libraries.

load helpers
load windows

@test "an object, a library, a program and its PDB give the compiler's offsets on three machines" {
    needs llvm-lib
    for pair in x86_64:x86_64-64le i686:i386-32le aarch64:aarch64-64le; do
        machine=${pair%:*} compile_windows <<'EOF'
struct P { char c; double d; short a : 3, b : 9; int e : 2; char name[2][3]; } p;
static_assert(sizeof p == 32 && __builtin_offsetof(P, d) == 8 && __builtin_offsetof(P, name) == 24);
EOF
        link_windows
        llvm-lib /out:t.lib t.o
        for file in t.o t.lib app.dll app.pdb; do
            expect_rows P 'c@0 pad7 d@8 a@128:3 b@131:9 pad2 e@160:2 pad3 name@24 pad2' "$file"
            same "$(query '.types[0] | "\(.rows[-2].type) \(.line) \(.target)"')" "char[2][3] 1 ${pair#*:}-msvc"
        done
    done
}

@test "names have the same spelling as from DWARF" {
    compile_windows <<'EOF'
namespace { struct Hidden { int h; } hidden; }
template <class T, int N> struct Box { T items[N]; };
Box<Box<unsigned long long, 1>, 3> box;
typedef struct { struct { int x; } inner; } Plain;
typedef Plain Other;
Other other;
int f() { struct Local { int l; } local = {}; return local.l + hidden.h; }
EOF
    expect_names '(anonymous namespace)::Hidden | Box<Box<unsigned long long, 1>, 3> | Box<unsigned long long, 1> | Plain | Plain::<unnamed-type-inner> | f()::Local' --all t.o
    expect_json '.types[] | [.name, .aliases]' '["Plain",["Other"]]' -t Other t.o
}

@test "anonymous unions and structs are rebuilt from the offsets" {
    compile_windows <<'EOF'
struct S { char a; union { struct { int low; union { short x; char y[3]; }; }; double whole; }; char z; } s;
union U { struct { unsigned p : 3, q : 5; }; unsigned all; } u;
EOF
    nesting='def nest: [.rows[] | select(.kind == "member") | .name // nest]; .types[0] | nest'
    expect_json "$nesting" '["a",[["low",["x","y"]],"whole"],"z"]' -t S t.o
    expect_json "$nesting" '[["p","q"],"all"]' -t U t.o
}

@test "pointers to members have their stated sizes" {
    compile_windows <<'EOF'
struct A { int a; }; struct B { int b; }; struct M : A, B {}; struct V : virtual A {};
struct S { int i; int A::*data; int V::*far; void (M::*method)(); } s;
static_assert(sizeof s.data == 4 && sizeof s.far == 8 && sizeof s.method == 16 && sizeof s == 32);
EOF
    expect_json '[.types[0].rows[].size]' '[4,4,8,16]' -t S t.o
}

@test "a list of fields goes on past one record, and offsets past 32,767" {
    { echo 'struct Long {' && seq -f 'long long member_with_a_long_name_%g;' 5000 && echo '} l;'; } | compile_windows
    expect_json '.types[0] | [.size, (.rows | length), .rows[-1].offset]' '[40000,5000,39992]' -t Long t.o
}

@test "a PDB's blocks can have any size" {
    compile_windows <<<'struct P { char c; int i; } p;'
    link_windows /pdbpagesize:8192
    expect_rows P 'c@0 pad3 i@4' app.dll
}

@test "enums and variables are read on request" {
    compile_windows <<<'enum Level : short { low = -2, high = 300 } level; struct P { char c; int i; } many[3];'
    link_windows
    expect_json '.enums[0] | [.size, .enumerators[].value]' '[2,-2,300]' -t Level app.dll
    expect_json '[.variables[] | [.name, .size, .padding_bytes]]' '[["many",24,9],["level",2,0]]' --variables app.dll
}

@test "a base that is only declared is opaque, until another file defines it" {
    compile_windows <<<'struct B { B(); int b; }; B::B() {}'
    mv t.o base.o
    compile_windows -fno-standalone-debug <<<'struct B { B(); int b; }; struct D : B { D(); int d; }; D::D() {}'
    expect_json '.types[0].rows[0].opaque' true -t D t.o
    said -fstandalone-debug
    expect_json '.types[0].rows[0] | rows' b@0 -t D t.o --types-from base.o
}

@test "of namesakes, a member takes the one that fits its room, or none" {
    forge_object t.o <<'EOF'
[forward("N"), fields(member("small", INT, 0)), struct("N", 4, 0x1001),
 fields(member("large", DOUBLE, 0), member("r", DOUBLE, 8)), struct("N", 16, 0x1003),
 fields(member("n", 0x1000, 0), member("after", INT, 4)), struct("Tight", 8, 0x1005),
 fields(member("n", 0x1000, 0)), struct("Either", 16, 0x1007)]
EOF
    expect_json '.types[0].rows[0] | rows' small@0 -t Tight --expand t.o
    expect_json '.types[0].rows[0] | [.size, .opaque]' '[null,true]' -t Either t.o
    said 'definitions elsewhere differ'
}

@test "the newer form of a struct's record is read" {
    forge_object t.o <<<'[fields(member("c", CHAR, 0), member("i", INT, 4)), wide_struct("W", 8, 0x1000)]'
    expect_rows W 'c@0 pad3 i@4' t.o
}

@test "a field of an unknown kind, or a type that holds itself, costs only that type" {
    forge_object t.o <<'EOF'
[fields(member("a", INT, 0), pack("<HHI", 0x1599, 0, 0)), struct("New", 8, 0x1000),
 forward("Loop"), fields(member("l", 0x1002, 0)), struct("Loop", 4, 0x1003),
 fields(member("i", INT, 0)), struct("Sound", 4, 0x1005)]
EOF
    expect_error 2 "cannot decode type 'New' at index 0x1001: its list of fields has unknown kind 0x1599" --all t.o
    said 'it contains itself'
    printed 'class Sound'
    lacks "$output" 'class New'
}

@test "precompiled types come from the object with their signature, beside it or in its library" {
    needs llvm-lib
    shared='fields(member("c", CHAR, 0), member("i", INT, 4)), struct("Shared", 8, 0x1000)'
    forge_object PCH.obj P <<<"[$shared, end_of_precompiled(7)]"
    forge_object user.obj <<<'[precompiled(2, 7, r"C:\b\pch.obj"), fields(member("s", 0x1001, 0)), struct("User", 8, 0x1002)]'
    expect_json '.types[0].rows[0] | rows' 'c@0 pad3 i@4' -t User --expand user.obj
    mkdir lib
    llvm-lib /out:lib/both.lib user.obj PCH.obj
    expect_names 'Shared | User' --all lib/both.lib
    forge_object PCH.obj P <<<"[$shared, end_of_precompiled(8)]"
    expect_error 3 'from another build: its signature differs' -t User user.obj
}

@test "a /Zi object's types come from the compiler's PDB with its GUID" {
    compile_windows <<<'struct P { char c; int i; } p;'
    link_windows
    forge_object zi.obj <<<"[type_server('$(guid_of app.pdb)', r'C:\b\vc140.pdb')]"
    expect_error 3 "its types are in the compiler's PDB C:\b\vc140.pdb, which was not found" -t P zi.obj
    mv app.pdb vc140.pdb
    expect_rows P 'c@0 pad3 i@4' zi.obj zi.obj
    expect_exit 0 locate --format json zi.obj
    same "$(query '.companions[] | [.kind, (.found | endswith("vc140.pdb"))]')" '["pdb",true]'
    forge_object zi.obj <<<"[type_server('00000000-0000-0000-0000-000000000001', 'vc140.pdb')]"
    expect_error 3 'from another build: its GUID differs' -t P zi.obj
}

@test "stripped, FASTLINK, portable and compressed PDBs, and /GL objects, say what they are and the cure" {
    compile_windows <<<'int i;'
    link_windows
    cp app.pdb fast.pdb
    edit_pdb fast.pdb 's/Features: .*/Features: [ MinimalDebugInfo ]/'
    expect_error 3 'fast.pdb: is a /DEBUG:FASTLINK PDB' fast.pdb
    said /DEBUG:FULL
    edit_pdb app.pdb 's/Flags: .*/Flags: 2/'
    expect_error 3 'app.pdb: is a stripped PDB' app.pdb
    expect_error 3 'is a stripped PDB, which has public symbols but no types; pass the full PDB' app.dll
    printf 'BSJB\1\0\1\0' >portable.pdb
    expect_error 3 'portable.pdb: is a portable PDB' portable.pdb
    printf 'Microsoft MSFZ Container\r\n\032ALD\0\0' >packed.pdb
    expect_error 3 'packed.pdb: is a compressed PDB' packed.pdb
    printf '\0\0\xff\xff\1\0\x64\x86\0\0\0\0\x38\xfe\xb3\x0c\xa5\xd9\xab\x4d' >ltcg.obj
    expect_error 3 'ltcg.obj: was compiled with /GL' ltcg.obj
}

@test "in a directory, a PDB without types is only noted" {
    compile_windows <<<'struct P { int i; } p;'
    mkdir out
    mv t.o out
    printf 'BSJB\1\0\1\0' >out/managed.pdb
    expect_names P --all out
    said 'is a portable PDB'
}

@test "a truncated PDB is called so" {
    compile_windows <<<'struct P { int i; } p;'
    link_windows
    truncate -s 20000 app.pdb
    expect_error 2 'app.pdb: truncated' app.pdb
}

@test "--from picks between DWARF and CodeView in one object" {
    compile_windows -gdwarf <<<'typedef int Count; struct P { Count n; } p;'
    expect_json '.types[0].rows[0].type' Count -t P t.o
    expect_json '.types[0].rows[0].type' int -t P --from pdb t.o
}

@test "MinGW's CodeView gets Itanium's layouts" {
    compiler='clang++ --target=x86_64-w64-windows-gnu -gcodeview -fstandalone-debug' compile_cxx \
        <<<'struct V { int v; }; struct D : virtual V { char c; } d; static_assert(sizeof d == 16);'
    expect_rows D 'vfptr@0 c@8 pad3 V@12' t.o
}
