#!/usr/bin/env bats
# Recording and replaying, under gcc and clang.

load helpers
load trace
needs clang

COMPILERS=(g++ clang++)

@test "the tree names static functions and their callers" {
    gcc -g -finstrument-functions "$FIXTURES/trace/calls.c" -o a
    record
    said_nothing
    local start site
    start=$(nm a | awk '$3 == "main" { print $1 }')
    site=$(objdump -d a | grep -A1 'call.*<f1>' | awk 'END { print $1 }' | tr -d :)
    expect_exit 0 replay run.trace
    [[ ${lines[0]} == ',-< main(./a) from __libc_start_call_main+0x'*'(libc.so.6)' ]]
    same "${lines[1]}" "| ,-< f1(./a) from main+$(printf 0x%x $((0x$site - 0x$start)))(./a)"
    same "${lines[4]}" "${lines[1]/,-</\`->}"
    same "${#lines[@]}" 6

    strip a
    expect_exit 0 replay run.trace
    printed "(./a) from +0x$site(./a)"
}

@test "calls can be filtered by function, class and depth" {
    build <"$FIXTURES/trace/counted.cpp"
    record
    same "$(tree --depth 2)" 'main(make_chain() make_cycle() make_chain() forget_release() make_chain())'
    same "$(tree --function 'forget_*' --depth 2)" \
        'forget_release(Node::Node() Counted::AddRef() Counted::Release())'
    same "$(tree --class Counted --function AddRef | grep -o AddRef | wc -l)" 15
    expect_error 3 'no call matches' replay run.trace -t Missing
}

@test "exactly the planted leaks are found, a cycle among them, with their calls and stacks" {
    for compiler in "${COMPILERS[@]}" 'g++ -no-pie -gdwarf-3 -fcf-protection' 'clang++ -gsplit-dwarf'; do
        build <"$FIXTURES/trace/counted.cpp"
        record
        local leaked=$output
        objects
        said_nothing
        same "$(totals)" 'Counted 0 0 0, Node 9 6 3'
        same "$(JQ=jq query '.classes[0].calls')" '{"AddRef":15,"Link":10,"Release":12}'
        same "$(query '.leaks[].address')" "$leaked"
        same "$(query '.leaks[] | [.calls.AddRef, .calls.Release, .construction[1].function]')" \
            $'[2,1,"make_cycle()"]\n[2,1,"make_cycle()"]\n[2,1,"forget_release()"]'
        same "$(query .late_calls)" '[]'
    done
    expect_exit 0 replay run.trace --objects
    printed $'\n  calls: AddRef 2, Link 1, Release 1\n  constructed in:\n    Node::Node()(./a) from forget_release()+0x'
}

@test "without 'this' there are the same totals, and the reason" {
    for compiler in "${COMPILERS[@]}"; do
        build -O2 <"$FIXTURES/trace/counted.cpp"
        record
        objects
        same "$(totals)" 'Counted 0 0 0, Node 9 6 3'
        same "$(JQ=jq query '[.leaks, .classes[1].calls]')" '[[],{"AddRef":15,"Release":12}]'
        said 'only totals'
        said '-O0'
    done
}

@test "virtual bases, members, a constructor that throws and a call after destruction" {
    for compiler in "${COMPILERS[@]}"; do
        build <<'END'
#include <cstdio>
#include <new>
struct Root { virtual ~Root() {} void Touch() {} int i; };
struct Left : virtual Root { Left() {} };
struct Right : virtual Root { Right() {} void Turn() {} };
struct Part { Part() {} ~Part() {} };
struct Whole : Left, Right { Whole() { Touch(); } Part part; };
struct Tree { Tree(int n) : child(n ? new Tree(n - 1) : nullptr) {} ~Tree() { delete child; } Tree *child; };
struct Throws : Part { Throws() { throw 1; } };
struct Plain { Plain() {} };
int main() {
    delete new Whole;
    Whole *whole = new Whole;
    whole->Turn(); whole->Touch();
    printf("%p\n", whole);
    { Tree tree(3); Plain plain; }
    try { Throws throws; } catch (int) {}
    Left *dead = new Left;
    dead->~Left();
    for (int i = 0; i < 2; i++) ((Root *)(void *)((char *)dead + sizeof(void *)))->Touch();
}
END
        record
        local leaked=$output
        objects
        same "$(totals)" 'Left 1 1 0, Part 3 2 1, Plain 1 null null, Right 0 0 0, Root 0 0 0, Throws 0 0 0, Tree 4 4 0, Whole 2 1 1'
        said "'Plain' has no destructor"
        same "$(query '.leaks[] | [.class, .address, .calls]')" "[\"Whole\",\"$leaked\",{\"Touch\":2,\"Turn\":1}]"
        same "$(query '.late_calls[] | [.class, .count, .stack[0].function]')" '["Left",2,"Root::Touch()"]'
    done
}

@test "each thread has its own tree, and objects pass between threads" {
    for compiler in "${COMPILERS[@]}"; do
        build <<'END'
#include <pthread.h>
struct Job { Job() {} ~Job() {} };
static void leaf() {}
static void *work(void *job) { for (int i = 0; i < 30000; i++) leaf(); delete (Job *)job; return new Job; }
int main() {
    pthread_t threads[3];
    for (auto &thread : threads) pthread_create(&thread, 0, work, new Job);
    for (auto &thread : threads) pthread_join(thread, 0);
}
END
        record
        same "$(tree --depth 1 | xargs)" 'main() work() work() work()'
        same "$(layoutdump replay run.trace | grep -c '^| ,-< leaf()')" 90000
        same "$(layoutdump replay run.trace | grep -c '^thread [0-9]* of process')" 4
        objects
        same "$(totals)" 'Job 6 3 3'
    done
}

@test "the tree is right after exceptions and longjmp" {
    for compiler in "${COMPILERS[@]}" 'g++ -O2' 'clang++ -O2' 'g++ -static-libstdc++'; do
        build <<'END'
#include <csetjmp>
#define APART __attribute__((noinline))
static jmp_buf place;
struct Guard { APART ~Guard() {} };
APART static void thrower() { throw 1; }
APART static void guarded() { Guard guard; thrower(); }
APART static void large() { volatile char bytes[900]; bytes[0] = 0; }
APART static void jumper() { longjmp(place, 1); }
APART static void recurse(int n) { if (n == 0) throw 1; if (n < 2) recurse(n - 1); else try { recurse(n - 1); } catch (int) {} }
int main() {
    for (volatile int i = 0; i < 2; i = i + 1) try { guarded(); } catch (int) {}
    large();
    recurse(2);
    if (!setjmp(place)) jumper();
    large();
}
END
        record
        local guarded='guarded(thrower()! Guard::~Guard())!'
        same "$(tree)" "main($guarded $guarded large() recurse(recurse(recurse()!)!) jumper()! large())"
    done
}

@test "what ran before a crash or a kill is there, and the exit code is the program's" {
    for compiler in "${COMPILERS[@]}"; do
        for signal in 11 9; do
            build -DSIGNAL="$signal" <<<'#include <csignal>
                static void fine() {} static void fatal() { raise(SIGNAL); } int main() { fine(); fatal(); }'
            record $((128 + signal))
            same "$(tree)" 'main(fine() fatal('
            contains "$(cat errors)" "ended by signal $signal"
        done
    done
    build -fsanitize=address <<<'int main(int count, char **) { return count; }'
    expect_exit 4 trace -o run.trace ./a -x --help 3
}

@test "fork, exec, dlopen and dlclose, with errno left alone" {
    for name in one two; do
        gcc -g -finstrument-functions -shared -fPIC -x c - -o "$name.so" <<<"static void $name() {} void run() { $name(); }"
    done
    build <<'END'
#include <cerrno>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>
static int kept() { return errno; }
static void in_child() {}
static void load(const char *path) { void *library = dlopen(path, RTLD_NOW); ((void (*)())dlsym(library, "run"))(); dlclose(library); }
int main(int count, char **) {
    if (count > 1) return 0;
    load("./one.so"); load("./two.so");
    closefrom(3);
    for (int i = 0; i < 5000; i++) { errno = i; if (kept() != i || errno != i) return 1; }
    if (fork() == 0) { in_child(); execl("./a", "./a", "again", NULL); }
    wait(0);
}
END
    record
    same "$(tree | sed 's/ kept()//g')" $'main(load(run(one())) load(run(two())))\nin_child()\nmain()'
}

@test "records that find no room, or interrupt a hook, are counted" {
    build <<<'static void f() {} int main() { for (int i = 0; i < 100000; i++) f(); }'
    # shellcheck disable=SC2016 # the inner shell expands it
    run -0 bash -c 'ulimit -f 1000; "$LAYOUTDUMP" trace -o run.trace -- ./a'
    local lost=${output//[^0-9]/}
    same "$((lost + $(layoutdump replay run.trace 2>errors | wc -l)))" 200002
    contains "$(cat errors)" "$lost records were lost, because the trace reached the limit on a file's size"

    build <<'END'
#include <csignal>
#include <cstdio>
#include <sys/time.h>
static volatile long calls, signals;
static void on_signal(int) { signals = signals + 1; }
static void f() { calls = calls + 1; }
int main() {
    signal(SIGALRM, on_signal);
    itimerval often = {{0, 100}, {0, 100}}, never = {};
    setitimer(ITIMER_REAL, &often, 0);
    while (signals < 100) f();
    setitimer(ITIMER_REAL, &never, 0);
    printf("%ld", 2 * (calls + signals + 1));
}
END
    record
    lost=${stderr//[^0-9]/}
    ((${lost:-0} == 0)) || said 'in signal handlers'
    same "$((${lost:-0} + $(layoutdump replay run.trace 2>errors | wc -l)))" "$output"
}

@test "a program without instrumentation gets a message that names the flag" {
    gcc -g "$FIXTURES/trace/calls.c" -o a
    record
    said '-finstrument-functions'
    expect_error 3 '-finstrument-functions' replay run.trace
    cp run.trace before
    expect_error 2 'cannot run ./missing: No such file' trace -o run.trace -- ./missing
    cmp run.trace before
    expect_error 2 'a is both an input and the output' trace -o a -- ./a
}

@test "a truncated trace is read up to the cut, with a warning" {
    build <<<'static void f() {} int main() { for (int i = 0; i < 10000; i++) f(); }'
    record
    layoutdump replay run.trace >whole
    truncate -s 300001 run.trace
    expect_error 0 'warning: run.trace is truncated' replay run.trace
    ((${#lines[@]} > 5000 && ${#lines[@]} < 20000))
    same "$output" "$(head -${#lines[@]} whole)"
    expect_error 2 'a: is not a trace' replay a
}

@test "a trace from another build is refused, unless the old file is named" {
    for id in sha1 none; do
        build -Wl,--build-id="$id" <<<'int main() {}'
        record
        mv a old
        build -Wl,--build-id="$id" <<<'static void f() {} int main() { f(); }'
        expect_error 2 "run.trace: was recorded from another build of $PWD/a" replay run.trace
        same "$output" ''
        same "$(tree old)" 'main()'
    done
}

@test "counters are sampled from any thread, and shown beside the live objects" {
    needs chromium-headless-shell
    for compiler in "${COMPILERS[@]}" 'g++ -fno-pie -no-pie'; do
        build -Wall -Wextra -Wpedantic -Werror <<'END'
#include <layoutdump_counters.h>
#include <pthread.h>
#include <unistd.h>
LAYOUTDUMP_COUNTER(frames, "frames <drawn>");
LAYOUTDUMP_COUNTER(level, "level");
struct Sprite { Sprite() {} ~Sprite() {} };
static void *draw(void *) { for (int i = 0; i < 20; i++) { layoutdump_counter_add(&frames, 1); new Sprite; usleep(5000); } return 0; }
int main() { pthread_t other; pthread_create(&other, 0, draw, 0); draw(0); pthread_join(other, 0); layoutdump_counter_set(&level, -7); _exit(0); }
END
        ./a
        record
        expect_json '[.series[] | [.name, .values[0], .values[-1], (.values | unique | length > 2)]]' \
            '[["frames <drawn>",0,40,true],["live Sprite",0,40,true],["level",0,-7,false]]' replay run.trace --counters
    done
    expect_exit 0 replay run.trace --counters
    same "${lines[0]}" '   seconds  frames <drawn>  live Sprite       level'
    same "${lines[-1]:10}" '              40           40          -7'
    layoutdump replay run.trace --format html -o page.html
    same "$("$ROOT/tests/browse.py" page.html 'return texts("figure b")')" '["frames <drawn>","live Sprite","level"]'
    expect_exit 0 replay run.trace --format chrome
    same "$(query '.traceEvents | [(group_by(.ph)[] | select(.[0].ph != "C") | length),
        ([.[] | select(.name == "frames <drawn>").args.value] | max)]')" '[43,43,40]'
    gcc -std=c99 -Wall -Wextra -pedantic -Werror -fsyntax-only "$ROOT/include/layoutdump_counters.h"
}

@test "the runtime needs libc alone, and a version 1 trace still opens" {
    same "$(readelf -d "${LAYOUTDUMP%/*}/liblayoutdump-runtime.so" | grep -oP 'NEEDED.*\[\K[^]]+' | grep -v ld-linux)" libc.so.6

    # The sample names its program by a build id, which this stand-in is given.
    gcc -nostdlib -shared -Wl,--build-id=0x1a70beef,-Ttext=0x1000 "$FIXTURES/formats/trace-v1.s" -o sample
    gzip -dc "$FIXTURES/formats/trace-v1.gz" >run.trace
    same "$(tree sample)" 'main(Leaf::Leaf() Leaf::AddRef())'
    expect_json '[.leaks[].calls, .series[].values[-1]]' '[{"AddRef":1},3,1]' replay run.trace sample --objects --counters
}

@test "600 damaged traces each get an answer or a reason" {
    build <"$FIXTURES/trace/counted.cpp"
    record
    "$ROOT/tests/fuzz/mutate.py" "$LAYOUTDUMP" mutants --count 600 --file run.trace \
        --way replay --way 'replay --objects --counters' --way 'replay --format chrome'
}
