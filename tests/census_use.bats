#!/usr/bin/env bats
# Listing instances, assertions, sampling, and what can go wrong with a process or a core.

load helpers
load census
needs clang

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$FIXTURES/census/shop.cpp" .
    g++ -g shop.cpp -o shop
    clang++ -g -stdlib=libc++ -fstandalone-debug shop.cpp -o shop-clang
}

start_shop() { start "$BATS_FILE_TMPDIR/${1:-shop}"; }

# broken_by EXPRESSION: the names of the customers that break it.
broken_by() {
    run --separate-stderr "$LAYOUTDUMP" census --pid "$pid" -t Customer --format json --assert "$1"
    same "$status" "$(query 'if .assertions[0].broken > 0 then 1 else 0 end')"
    query '[.assertions[0].violations[].members.name] | sort | join(" ")'
}

@test "--instances lists each object with its members, subclasses included" {
    for program in shop shop-clang; do
        start_shop "$program"
        expect_exit 0 census --pid "$pid" -t Customer --instances --format json
        same "$(query '[.classes[] | [.name, .instances]] | sort')" '[["Customer",2],["Patron",1]]'
        same "$(query '[.objects[].address] | sort | join(" ")')" "$(head -3 tally | sort | xargs)"
        same "$(JQ=jq query '.objects[] | select(.class == "Patron").members | del(.friend_, .card)')" \
            '{"badge":7,"name":"Cyrilla of the very long name","age":61,"tier":"gold","balance":-0.1,"flags":5,"code":"C3","scores":[1,2,3],"is_active":true,"id":3}'
    done
    expect_exit 0 census --pid "$pid" -t Customer --instances
    printed ' Customer {name="Bob", age=17, tier=basic, balance=2.5, flags=0, code="B2", scores=[], is_active=false, friend_=0x'
}

@test "--assert lists the instances that break it, with exit code 1" {
    for program in shop shop-clang; do
        start_shop "$program"
        local long='Cyrilla of the very long name'
        same "$(broken_by 'age >= 18')" Bob
        same "$(broken_by 'age >= 17 && id > 0')" ''
        same "$(broken_by 'tier != Tier::gold')" "$long"
        same "$(broken_by 'basic == tier or flags & 4')" ''
        same "$(broken_by '(age + 3) * 2 % 7 != 40 % 7 || -age > -0x11')" Bob
        same "$(broken_by 'balance == -0.1 || balance * 2 >= 5')" Ann
        same "$(broken_by '!friend_ || friend_->age < this->age')" Bob
        same "$(broken_by 'friend_ == nullptr || (*friend_).Party::id == 1')" "$long"
        same "$(broken_by 'card && card->digits[1] == 2')" 'Ann Bob'
        same "$(broken_by "name != \"Bob\" and code[0] != 'A'")" 'Ann Bob'
        same "$(broken_by 'is_active == true')" Bob
        same "$(broken_by '-1 < flags')" ''
    done
    expect_exit 1 census --pid "$pid" -t Customer --assert 'friend_->age > 0' --assert 'age / flags'
    printed $'friend_->age > 0: broken by 1 of 3 instances of Customer\n0x'
    printed "}: 'friend_' is null"
    printed "}: 'age / flags' divides by zero"
}

@test "a mistake in an assertion is named before any memory is read" {
    needs strace
    start_shop
    while IFS='|' read -r expression message; do
        run -2 --separate-stderr env ASAN_OPTIONS=detect_leaks=0 strace -f -o calls \
            -e trace=ptrace,process_vm_readv "$LAYOUTDUMP" census --pid "$pid" -t Customer --assert "$expression"
        said "$message"
        same "$(grep -c 'ptrace\|readv' calls)" 0
    done <<'END'
agee > 1|'Customer' has no member 'agee'; did you mean 'age'?
friend_->card->digit|'Card' has no member 'digit'; did you mean 'digits'?
age >= |syntax error at the end: expected a member, a number or '('
age = 18|syntax error at column 5, '= 18': expected '=='
(age|expected ')'
age.x|'age' is not of a class that the debug info defines; its type is int
name > 1|'name' is not a number
balance % 2|'balance' is not an integer
END
    expect_error 3 "no type 'Custmer'" census --pid "$pid" -t Custmer
    expect_error 2 'add -t NAME' census --pid "$pid" --assert 'age > 1'
}

@test "assertions can be kept in .layoutdump.ini, where check passes over them" {
    start_shop
    cp "$FIXTURES/formats/census-v1.ini" .layoutdump.ini
    expect_exit 1 census --pid "$pid"
    printed 'age >= 18: broken by 1 of 3 instances of Customer; Only adults may order.'
    printed 'name != " # ": holds for all 3 instances of Customer'
    expect_exit 0 census --pid "$pid" -t Card
    expect_exit 0 check -t Card "$BATS_FILE_TMPDIR/shop"
    printf '[census]\ntype = Customer\nassert = aeg\n' >other.ini
    expect_error 2 "other.ini:3: 'Customer' has no member 'aeg'" census --pid "$pid" --config other.ini
}

# Each pause ends its epoll_wait, and it then leaks one more object, so it grows with the samples.
GROWING='#include <sys/epoll.h>
struct Leak { virtual void f() {} }; struct Steady { virtual void f() {} } steady[5000];
int main() {
    int nothing = epoll_create(1);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    write(1, "ready\n", 6);
    for (epoll_event event;; write(1, "grew\n", 5)) { epoll_wait(nothing, &event, 1, -1); new Leak; }
}'

await_growth() {
    local wanted=$(($(grep -c grew tally) + $1))
    until (($(grep -c grew tally) >= wanted)); do sleep 0.02; done
}

@test "--every samples the counts, and charts the classes that keep growing first" {
    needs chromium-headless-shell
    build_app <<<"$GROWING"
    start
    expect_json '[(.seconds | length), (.series[] | .name, .keeps_growing, (.values | length))]' \
        '[4,"Leak",true,4,"Steady",false,4]' census --pid "$pid" --no-system --every 100ms --count 4
    expect_exit 0 census --pid "$pid" --no-system --every 0.1 --count 3
    printed 'Leak (keeps growing)'
    layoutdump census --pid "$pid" --no-system --every 100ms --count 3 --format html -o page.html
    same "$("$ROOT/tests/browse.py" page.html 'await settle(); const before = texts("td:first-child");
        document.querySelector("th button").click();
        return [texts(".growing b"), texts("figure b"), before, texts("td:first-child"),
            document.querySelector("polyline").points.length]')" \
        '[["Leak"],["Leak","Steady"],["Steady","Leak"],["Leak","Steady"],3]'
}

@test "a process that exits, or an interrupt, ends the sampling with what there is" {
    build_app <<<"$GROWING"
    start
    for ending in interrupt exit; do
        env --default-signal=INT "$LAYOUTDUMP" census --pid "$pid" --every 10ms -t Leak --instances >out 2>errors 3>&- &
        local census=$!
        await_growth 5
        if [[ $ending == exit ]]; then kill -KILL "$pid"; else kill -INT "$census"; fi
        wait "$census"
        contains "$(cat out)" 'keeps growing'
        contains "$(cat out)" ' Leak {'
    done
    contains "$(cat errors)" "process $pid has exited"
}

@test "the process is never written to, and resumes even if layoutdump is killed while it is paused" {
    needs strace
    build_app <<'END'
int main() {
    for (int i = 0; i < 3; i++) std::thread([] { for (;;) pause(); }).detach();
    memset(malloc(300 << 20), 1, 300 << 20);
    ready();
}
END
    start
    ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=ptrace,process_vm_writev,kill,tgkill \
        "$LAYOUTDUMP" census --pid "$pid"
    same "$(grep -oE 'PTRACE_[A-Z]+|writev|kill' calls | sort -u | xargs)" \
        'PTRACE_DETACH PTRACE_GETREGSET PTRACE_INTERRUPT PTRACE_SEIZE'

    "$LAYOUTDUMP" census --pid "$pid" --every 1ms >/dev/null 3>&- &
    local census=$!
    until [[ $(state_of "$pid") == t ]]; do :; done
    kill -KILL "$census"
    wait "$census" || true
    for _ in {1..100}; do [[ $(state_of "$pid") == S ]] || sleep 0.05; done
    same "$(state_of "$pid")" S

    # One that was stopped before stays so.
    kill -STOP "$pid"
    expect_exit 0 census --pid "$pid"
    for _ in {1..100}; do [[ $(state_of "$pid") == T ]] || sleep 0.05; done
    same "$(state_of "$pid")" T
}

@test "no process, no permission and no debug info each get a clear error" {
    expect_error 2 'process 2147483647: no such process' census --pid 2147483647
    expect_error 2 'census takes either --pid PID, or --core CORE PROGRAM' census
    build_app -g0 <<<'int main() { ready(); }'
    start
    expect_error 3 'app: no debug info' census --pid "$pid"

    build_app <<<'int main() { prctl(PR_SET_DUMPABLE, 0); ready(); }'
    start
    local unprivileged=()
    ((EUID != 0)) || unprivileged=(setpriv --bounding-set=-sys_ptrace)
    run -2 "${unprivileged[@]}" "$LAYOUTDUMP" census --pid "$pid"
    printed "process $pid: no permission to read it"
}

@test "a program that was rebuilt while it runs is still read" {
    build_app <<<'struct Old { virtual void f() {} } old; int main() { ready(); }'
    start
    rm app
    build_app <<<'int main() {}'
    expect_json '.classes[].name' Old census --pid "$pid" --no-system
}

@test "a truncated core, another build's, or a file that is no core is refused" {
    needs gdb
    build_app <<<'struct One { virtual void f() {} } one; int main() { ready(); }'
    start
    dump_core
    head -c "$(($(stat -c %s core) / 2))" core >half
    expect_error 2 'half: truncated' census --core half app
    expect_error 2 'app: is not a core file' census --core app core
    expect_error 2 'core is both an input and the output' census --core core app -o core
    mv app first
    build_app <<<'struct One { virtual void f() {} long more; } one; int main() { ready(); }'
    expect_error 2 'app is from another build than the one in core' census --core core app
    same "$output" ''
    expect_json '.classes[].size' 8 census --core core first --no-system
}

@test "300 damaged cores each get an answer or a reason" {
    needs gdb
    start_shop
    dump_core
    "$ROOT/tests/fuzz/mutate.py" "$LAYOUTDUMP" mutants --count 300 --file core \
        --way "census $BATS_FILE_TMPDIR/shop --core" \
        --way "census $BATS_FILE_TMPDIR/shop -t Customer --instances --assert friend_->id --core"
}
