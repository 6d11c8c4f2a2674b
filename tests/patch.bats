#!/usr/bin/env bats
# --format patch.
# shellcheck disable=SC2016 # the backquotes are in the expected text

load helpers
needs patch

# apply_patch ARGUMENT...
apply_patch() {
    layoutdump --format patch "$@" >t.patch 2>notes
    [[ -s t.patch ]] || fail "$(cat notes)"
    patch -s -p1 --fuzz=0 <t.patch
}

# expect_declined TYPE WORDS: no patch comes for the type in t.o, and the reason has the words.
expect_declined() {
    expect_exit 0 --format patch -t "$1" t.o
    same "$output" ''
    said "$1: not patched, because "
    said "$2"
}

@test "a member's lines move with their comments, initialiser and annotation" {
    compile_cxx <<'EOF'
#define GUARDED_BY(lock)
struct S {
    bool fast = true; // by default
                      // and in tests

    /* In bytes. */
    long block = 4096;

    // Open at once.
    [[maybe_unused]] mutable int files
        GUARDED_BY(lock){1000};
} s;
EOF
    apply_patch t.o
    diff - t.cpp <<'EOF'
#define GUARDED_BY(lock)
struct S {
    bool fast = true; // by default
                      // and in tests

    // Open at once.
    [[maybe_unused]] mutable int files
        GUARDED_BY(lock){1000};

    /* In bytes. */
    long block = 4096;
} s;
EOF
}

@test "initialiser lists follow, in the class and in other files, but not a namesake's" {
    mkdir 'my src'
    cat >'my src/s.h' <<'EOF'
struct Base { Base(int) {} };
namespace a {
class S : Base {
    char x;
    long y;
    char z;
public:
    S() : Base(0), x{1}, y(2), z(3) {}
    explicit S(char y);
};
}
namespace b { struct S { S(); long x, y, z; }; }
EOF
    cat >'my src/other.cc' <<'EOF'
#include "s.h"
using namespace a;
S::S(char y)
    : Base(1),
      x(y), // the same
      // Twice.
      y(2 * y),
      z(y) {}
namespace b { S::S() : x(1), y(2), z(3) {} }
EOF
    g++ -g -c 'my src/other.cc'
    apply_patch other.o
    g++ -Wall -Werror -c 'my src/other.cc'
    contains "$(cat 'my src/s.h')" 'Base(0), x{1}, z(3), y(2) {}'
    diff - <(tail -n +5 'my src/other.cc') <<'EOF'
      x(y), // the same
      z(y),
      // Twice.
      y(2 * y) {}
namespace b { S::S() : x(1), y(2), z(3) {} }
EOF
}

@test "a type that is defined inside a moving member is patched with it" {
    compile_c <<'EOF'
struct out {
    char x;
    struct in {
        char a;
        long b;
        char c;
    } in;
    char y[2];
    char z[2];
} o;
EOF
    apply_patch t.o
    echo '_Static_assert(sizeof(struct in) == 16 && sizeof o == 24, "");' | cat t.c - | gcc -fsyntax-only -x c -
}

@test "CRLF, a byte-order mark and a missing last newline survive, and the source is only read" {
    printf '\xef\xbb\xbfstruct s {\r\n char a;\r\n long b;\r\n char c; // end\r\n} s;' | compile_c
    cp t.c before.c
    layoutdump --format patch t.o >t.patch
    expect_error 2 't.c: is a source file' --format patch -o t.c t.o
    cmp t.c before.c
    patch -s -p1 <t.patch
    cmp t.c <(printf '\xef\xbb\xbfstruct s {\r\n char a;\r\n char c; // end\r\n long b;\r\n} s;')
}

@test "a copy of the tree is patched in its own place" {
    mkdir first
    (cd first && printf 'struct s {\nchar a;\nlong b;\nchar c;\n} s;\n' | compile_c)
    mkdir empty
    cp -r first second
    (cd second && apply_patch t.o)
    same "$(sed -n 3p second/t.c) $(sed -n 3p first/t.c)" 'char c; long b;'
    cd empty
    expect_exit 0 --format patch ../first/t.o
    said 'is not below the current directory'
}

@test "--keep and --ignore-intent steer a patch" {
    printf 'struct s {\nchar a;\nchar from[0];\nlong b;\nchar to[0];\nchar c;\n} s;\n' | compile_c
    expect_declined s 'no member crosses a zero-length array'
    expect_exit 0 --format patch --ignore-intent --keep b t.o
    same "$output" ''
    apply_patch --ignore-intent t.o
}

@test "members from macros, and several on a line, are declined near a move" {
    compile_c <<'EOF'
#define FIELD(type, name) type name
#define HEADER long count; void *kind;
#define ALIGNED __attribute__((aligned(1)))
struct macro {
    char a;
    FIELD(long, b);
    char c;
} m;
struct crowded {
    char a;
    long b; char c;
} c;
struct attribute {
    char a;
    long b;
    ALIGNED
    char c;
} t;
#define WHOLE(name) struct name { char a; long b; char c; } name;
WHOLE(whole)
struct far {
    HEADER
    long first;
    char a;
    long b;
    char c;
} f;
EOF
    expect_declined macro 'the members at line 6 come from a macro'
    expect_declined crowded 'line 11 holds several declarations'
    expect_declined attribute 'the macro at line 16 may belong to the member below it'
    expect_declined whole 'a macro writes the type'
    apply_patch t.o
    contains "$(cat notes)" '1 type patched, 4 declined'
}

@test "a move across #if is declined, and one inside it or past a #define is not" {
    compile_c <<'EOF'
struct across {
    char a;
#ifndef SMALL
    long b;
#endif
    char c;
} x;
struct inside {
#ifndef SMALL
    char a;
#define FLAG 1
    long b;
    char c;
#else
    char a;
#endif
} y;
EOF
    expect_declined across 'would move across the #'
    apply_patch -t inside t.o
}

@test "a member keeps its access, or the type is declined" {
    compile_cxx <<'EOF'
struct Changes {
    char a;
private:
    long b;
protected:
    char c;
} x;
struct Keeps {
    char a;
private:
    long b;
    char c;
} y;
EOF
    expect_declined Changes 'would change its access'
    apply_patch -t Keeps t.o
    contains "$(cat t.cpp)" $'private:\n    char c;\n    long b;'
}

@test "a move that would use a name before its declaration is declined" {
    compile_cxx <<'EOF'
struct Nested {
    char a;
    long b;
    enum Kind : char { One };
    Kind c;
} x;
struct Sized {
    char a;
    long b;
    char c[sizeof b / 4];
} y;
struct Unrelated {
    char a;
    long b;
    struct Inner { Inner() : on(false) {} bool on; };
    bool c = false;
} z;
EOF
    expect_declined Nested 'a use of `Kind` before its declaration'
    expect_declined Sized 'a use of `b` before its declaration'
    apply_patch -t Unrelated t.o
}

@test "initialisers that depend on their order are declined" {
    local cases=(
        'long b = 2;|char c = b;||uses `b`, which would move behind it'
        'long b;|char c;|S() : b(1), c(this->b) {}|uses `b`'
        'long b = 2;|char c = get();|char get() { return b; }|can reach `b`'
        'long b = next();|char c = next();||would trade places'
        'long b;|char c;|S(int n = 0) : b(n++), c(n) {}|would trade places'
        'struct L { long n = next(); } b;|struct C { char n = next(); } c;||would trade places'
        'long b;|char c;|S();|a constructor is defined in no source'
        'long b;|char c;|S() : INIT(b), c(1) {}|has an entry that is no member'
        'long b;|char c;|auto operator<=>(const S &) const = default;|operator<=>'
        'long b;|char c; // This must be last.||a comment near line'
    )
    local each b c rest reason
    for each in "${cases[@]}"; do
        IFS='|' read -r b c rest reason <<<"$each"
        printf '%s\n' '#include <compare>' '#define INIT(x) x(0)' 'int next();' \
            'struct S {' 'char a;' "$b" "$c" "$rest" '} s;' | compile_cxx
        expect_declined S "$reason"
    done
}

@test "a source that has changed or is missing is declined" {
    local source=$'struct s {\n char a;\n long b[2];\n char c;\n} s;\n' change
    compile_c <<<"$source"
    touch -d '1 minute ago' t.o
    for change in '1i // new' 's/char c/char d/' 's/char c/long c/' 's/\[2\]/[3]/' 's/long b/long *b/' \
        's/char c;/char c; int d;/' '4a int d;' 's/char c/other_t c/' 's/char c/char c : 3/' 3d; do
        sed "$change" <<<"$source" >t.c
        expect_declined s 't.c has changed since the build'
    done
    echo "$source // more" >t.c
    expect_exit 0 --format patch t.o
    said 't.c: is newer than the build'
    rm t.c
    expect_declined s 't.c is missing'
}

@test "a template is patched only if its instances agree" {
    local source=$'template <class T> struct Box {\n char a;\n T b;\n char c;\n Box();\n};
template <class T> Box<T>::Box() : a(1), b(), c(2) {}\nBox<long> x;'
    compile_cxx <<<"$source Box<char> y;"
    expect_declined 'Box<long>' 'Box<char> has the same source and other advice'
    compile_cxx <<<"$source Box<int> y;"
    apply_patch t.o
    g++ -Wall -Werror -fsyntax-only t.cpp
}

@test "initialisers that give values by position are named" {
    compile_c <<'EOF'
typedef struct s {
    char a;
    long b;
    char c;
} s_t;
struct s first = {1, 2, 3};
s_t named = {.b = 2}, zero = {0};
s_t table[] = {{1, 2, 3}};
s_t make(void) { return (s_t){1, 2}; }
EOF
    expect_exit 0 --format patch t.o
    said 'by hand in the initialisers at t.c:6, t.c:8, t.c:9'
    said 'positional and designated initialisers'
}

@test "300 and more generated types are patched, compile cleanly and print the same values" {
    needs clang
    "$ROOT/tests/differential/patches.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}
