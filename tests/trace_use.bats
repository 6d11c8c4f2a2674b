#!/usr/bin/env bats
# Profiles, filters at recording time, groups of leaks, and programs that behave like servers.

load helpers
load trace

WORK='#include <unistd.h>
static void nap() { usleep(20000); }
static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static void step() { nap(); fib(10); }
int main() { step(); step(); nap(); }'

@test "--profile gives each function's calls and times, and counts a recursion's time once" {
    build <<<"$WORK"
    record
    expect_json '[.functions[] | "\(.name) \(.calls)"] | join(", ")' 'fib(int) 354, nap() 3, step() 2, main 1' \
        replay run.trace --profile --sort calls
    same "$(query '.functions | [(map(.self_nanoseconds) | add) == .[3].total_nanoseconds,
        .[0].total_nanoseconds == .[0].self_nanoseconds, .[1].self_nanoseconds >= 59e6]')" '[true,true,true]'
    expect_json '[.functions[] | "\(.name) \(.calls)"] | join(", ")' 'fib(int) 2, nap() 2, step() 2' \
        replay run.trace --profile --sort name --function step --depth 2
    expect_exit 0 replay run.trace --profile --top 1
    [[ ${lines[1]} == '           1 '*'  main' ]]
    contains "${lines[2]}" 'and 3 more'
    expect_error 3 'no call matches' replay run.trace --profile --function missing
    expect_error 2 'leave out --objects' replay run.trace --profile --objects
}

@test "folded stacks hold each stack once, with self times that add up to the run" {
    build <<<"$WORK"
    record
    local total
    total=$(layoutdump replay run.trace --profile --format json | jq '.functions[0].total_nanoseconds')
    expect_exit 0 replay run.trace --format folded --depth 3
    same "$(cut -d' ' -f1 <<<"$output" | xargs)" 'main main;step() main;step();nap() main;step();fib(int) main;nap()'
    same "$(awk '{ sum += $2 } END { printf "%.0f", sum }' <<<"$output")" "$total"
}

@test "filters at recording time keep what the same filters of replay show" {
    needs clang++
    for compiler in g++ 'g++ -O2' 'clang++ -O2'; do
        build <<'END'
#include <csetjmp>
#define APART __attribute__((noinline))
static jmp_buf place;
namespace net { APART void leave(int how) { if (how == 1) throw 1; if (how == 2) longjmp(place, 1); } }
APART static void recurse(int n, int how) { if (n) recurse(n - 1, how); else net::leave(how); }
APART static void deeper(int how) { volatile char bytes[900] = {}; recurse(2, how); }
int main() {
    for (volatile int how = 0; how < 3; how = how + 1) {
        if (!setjmp(place)) try { recurse(400, how); } catch (int) {}
        deeper(0);
    }
}
END
        record
        mv run.trace whole.trace
        while read -ra filter; do
            expect_exit 0 trace -o run.trace "${filter[@]}" -- ./a
            local recorded size
            recorded=$(tree) size=$(stat -c %s run.trace)
            cp whole.trace run.trace
            same "$recorded" "$(tree "${filter[@]}")"
            ((size < $(stat -c %s whole.trace)))
        done <<'END'
--depth 3
--function recurse --depth 2
--function net::l* --function deeper
END
    done
    expect_error 0 'called no function that --function names' trace -o run.trace --function missing -- ./a
}

LEAKING='struct Leaf { Leaf() {} ~Leaf() {} void Use() {} };
static void often() { (new Leaf)->Use(); }
int main() {
    new Leaf;
    for (int i = 0; i < 900; i++) often();
    for (int i = 0; i < 5; i++) { Leaf *dead = new Leaf; dead->~Leaf(); dead->Use(); }
}'

@test "leaks and late calls that have the same stack are reported once" {
    build <<<"$LEAKING"
    record
    objects
    same "$(query '[(.leaks | length), (.leak_groups[] | [.count, .calls, .construction[1].function])]')" \
        '[901,[900,{"Use":900},"often()"],[1,{},"main"]]'
    for view in --objects --format=html; do
        expect_exit 0 replay run.trace "$view"
        same "$(grep -oE '(leaked|destruction): [^,]*|and [0-9]+ more' <<<"$output" | sed 's/0x[0-9a-f]*/0x/' | paste -sd'|')" \
            'leaked: 900 of Leaf|and 897 more|leaked: Leaf at 0x|destruction: Leaf at 0x and 4 more'
    done
    expect_exit 0 replay run.trace --objects --top 1
    printed 'and leaks from 1 more stack'
}

@test "no leak is claimed on account of records that were lost, cut off or filtered out" {
    build <<<'struct Leaf { Leaf() {} ~Leaf() {} }; static void f() {} static void end(Leaf *leaf) { delete leaf; }
        int main() { Leaf *leaf = new Leaf; for (int i = 0; i < 100000; i++) f(); end(leaf); }'
    for way in limit cut filter; do
        case $way in
        limit) (ulimit -f 1000 && layoutdump trace -o run.trace -- ./a) ;;
        cut) record && truncate -s 300000 run.trace ;;
        filter) layoutdump trace -o run.trace --depth 2 -- ./a ;;
        esac
        objects
        same "$(query '[.leaks, (.classes[] | .live, .unsettled)]')" '[[],null,1]'
        said '1 whose destructor is not in it is not called leaked'
    done
}

@test "recording goes on without descriptors, without rights, and in a daemon" {
    build <<'END'
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
struct Job { Job() {} ~Job() {} };
int main(int, char **ways) {
    rlimit few = {16, 16};
    int gate = open("gate", O_RDWR);
    char byte;
    while (*++ways)
        if (**ways == 'd' && (daemon(1, 0) || read(gate, &byte, 1) != 1)) return 1;
        else if (**ways == 'u' && (getuid() ? chmod("run.trace", 0444) : chroot(".") || setuid(65534))) return 1;
        else if (**ways == 'f') for (setrlimit(RLIMIT_NOFILE, &few); dup(gate) >= 0;) {}
    for (int i = 0; i < 20000; i++) Job job;
    new Job;
}
END
    mkfifo gate
    for ways in files user 'daemon user files'; do
        rm -f run.trace
        # shellcheck disable=SC2086 # each word is a way
        expect_exit 0 trace -o run.trace -- ./a $ways 3>&-
        if [[ $ways == daemon* ]]; then
            said 'goes on recording until they end'
            echo >gate
            while layoutdump replay run.trace --depth 1 2>&1 | grep -q unfinished; do sleep 0.05; done
        fi
        objects
        said_nothing
        same "$(query '[.lost, .classes[].constructed, (.leaks | length)]')" '[0,20001,1]'
    done
}
