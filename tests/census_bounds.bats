#!/usr/bin/env bats
# What a census says of its own reach, and the cases in which it once called a wrong count exact.

load helpers
load census

@test "every report gives the live bytes, those attributed, and the rest by block size" {
    cat >app.c <<'END'
struct item { struct item *next; char name[32]; } *items;
int main(void) {
    for (int i = 0; i < 1000; i++) { struct item *item = calloc(1, sizeof *item); item->next = items; items = item; }
    for (int i = 0; i < 3000; i++) use(malloc(1000));
    free(malloc(50000));
    puts("");
    struct mallinfo2 info = mallinfo2();
    printf("%zu %zu\n", info.uordblks, malloc_usable_size(items));
    ready();
}
END
    build_c
    start
    local in_use item
    read -r in_use item < <(sed -n 2p tally)
    expect_json '.heap | [.attributed_bytes, .unattributed[0]]' \
        "[$((1000 * item)),{\"block_size\":1000,\"blocks\":3000}]" census --pid "$pid"
    same "$(query '.heap | .live_bytes - ([.unattributed[] | .block_size * .blocks] | add)')" $((1000 * item))
    # malloc's own figure has a word for each block's size.
    same "$(query '.heap | .live_bytes + 8 * (1000 + ([.unattributed[].blocks] | add))')" "$in_use"
    said '98% of the heap is not attributed'
    expect_exit 0 census --pid "$pid" -t item
    printed "of which $((1000 * item)) (1%) are attributed"
    printed '        3000        1000     3000000'
    expect_exit 0 census --pid "$pid" --format html
    printed '3000000 bytes in 3000 blocks of 1000'
}

@test "an assertion that could be tried on none exits with 3, unless there can be none" {
    build_app <<'END'
struct Plain { int id; };
struct Pooled { virtual void f() {} int id; };
struct Other { virtual void f() {} };
struct Absent { virtual void f() {} int id; };
Plain *unused;
void *plain = new Plain{};
int main(int count, char **) {
    char *pool = (char *)calloc(1, 4096);
    new (pool + 256) Other;
    for (int i = 0; i < 50; i++) new (pool + 512 + 64 * i) Pooled;
    if (count > 1) new Absent;
    ready();
}
END
    start
    for class in Plain Pooled; do
        expect_error 3 "no instance of '$class' was found" census --pid "$pid" -t "$class" --assert 'id < 0'
        lacks "$output" holds
    done
    expect_json '.assertions[] | [.checked, .partial]' '[0,false]' census --pid "$pid" -t Absent --assert 'id < 0'
    expect_json '[.only_candidates[].name]' '["Pooled"]' census --pid "$pid" --no-system --top 1
    expect_exit 0 census --pid "$pid" --no-system --top 1
    lacks "$output" Other
}

@test "namesakes are told apart by their unit: structs and enums" {
    cat >app.c <<'END'
enum state { IDLE, BUSY };
struct table { struct table *next; enum state state; long used; } *tables;
void other(void);
int main(void) {
    for (int i = 0; i < 100; i++) { struct table *t = malloc(sizeof *t); *t = (struct table){tables, BUSY, 7}; tables = t; }
    other();
}
END
    cat >other.c <<'END'
enum state { CLOSED, OPEN };
struct table { enum state state; struct table *link; };
void other(void) {
    struct table *local = calloc(1, sizeof *local);
    *local = (struct table){OPEN, calloc(1, sizeof *local)};
    ready();
}
END
    build_c other.c
    start
    expect_json '[.classes[] | [.instances, .source]]' '[[100,"app.c:2"],[2,"other.c:2"]]' \
        census --pid "$pid" -t table --instances --assert '!next || next->used == 7'
    same "$(query '[.objects[].members.state] | unique')" '["BUSY","CLOSED","OPEN"]'
    same "$(query '[.assertions[].checked]')" '[100]'
}

@test "namesakes are told apart by their unit: vtables and containers" {
    local unit='#include <vector>
        namespace { struct Impl { virtual ~Impl() {} long data[N]; }; struct Item { long data[N]; }; std::vector<Item> items(N); }'
    g++ -g -c -DN=3 -o other.o -x c++ - <<<"$unit void *other = new Impl[N];"
    build_app -DN=5 other.o <<<"$unit int main() { new Impl[N]; ready(); }"
    start
    expect_json '[.classes[] | [.size, .instances, .bound]]' '[[48,5,"exact"],[40,5,"lower"],[32,3,"exact"],[24,3,"lower"]]' \
        census --pid "$pid" -t Impl -t Item
}

@test "a module's class is one class" {
    printf '%s\n' 'export module zoo;' 'export struct Cat { virtual void purr(); long lives = 9; };' 'void Cat::purr() {}' >zoo.cpp
    printf '%s\n' 'import zoo;' 'extern "C" void wait_here();' 'int main() { new Cat[5]; wait_here(); }' >main.cpp
    echo 'void wait_here(void) { ready(); }' >app.c
    g++ -std=c++20 -fmodules-ts -g -c zoo.cpp main.cpp
    build_c main.o zoo.o -lstdc++
    start
    expect_counts 'Cat 5' --match Cat
}

@test "classes whose vtables were folded are not told apart, except where a type says which" {
    needs clang++ ld.lld
    compiler=clang++ build_app -O1 -fno-rtti -fno-pie -no-pie -ffunction-sections -fdata-sections \
        -fuse-ld=lld -Wl,--icf=all <<'END'
struct Disc { virtual int sides() { return 1; } long radius; };
struct Ring { virtual int sides() { return 1; } long width; } typed;
void *volatile keep = &typed;
int main() { for (int i = 0; i < 30; i++) keep = new Disc; for (int i = 0; i < 5; i++) keep = new Ring; ready(); }
END
    same "$(nm app | awk '/_ZTV4(Disc|Ring)/ { print $1 }' | uniq | wc -l)" 1
    start
    expect_json '[.classes[] | [.name, .instances, .bound, .not_told_apart_from]]' \
        '[["Ring",36,"upper",["Disc"]],["Disc",35,"upper",["Ring"]]]' census --pid "$pid" --no-system
    said 'share one vtable, so 35 of their objects cannot be told apart'
    expect_exit 3 census --pid "$pid" -t Disc --assert 'radius == 0'
}

@test "members are read in their stated byte order" {
    cat >app.c <<'END'
enum kind { NONE, DATA };
struct __attribute__((scalar_storage_order("big-endian"))) wire {
    unsigned version : 4, length : 9; int delta : 7;
    unsigned short port; enum kind kind; float scale; short pair[2];
} wire = {4, 300, -5, 80, DATA, 1.5, {1, -2}};
int main(void) { ready(); }
END
    build_c
    start
    JQ=jq expect_json '.objects[].members' \
        '{"version":4,"length":300,"delta":-5,"port":80,"kind":"DATA","scale":1.5,"pair":[1,-2]}' \
        census --pid "$pid" -t wire --instances --assert 'port == 80 && kind == DATA && pair[1] == -2'
}

@test "the allocator is named truly" {
    gcc -shared -fPIC -o unused.so -x c - <<<'void *malloc(unsigned long size) { return 0; }'
    build_app <<'END'
#include <dlfcn.h>
struct Leaf { virtual ~Leaf() {} };
void *operator new(size_t size) { return (char *)malloc(size + 16) + 16; }
int main() { dlopen("./unused.so", RTLD_NOW); new Leaf; ready(); }
END
    start
    expect_json '[.allocator, .allocator_name, (.classes[] | .instances, .bound)]' \
        "[\"glibc\",\"$(getconf GNU_LIBC_VERSION)\",1,\"upper\"]" census --pid "$pid" -t Leaf
    said 'app has its own operator new'
}

@test "a glibc that is newer than those known gives bounds" {
    python3 - "$(gcc -print-file-name=libc.so.6)" <<'END'
import re, sys
with open(sys.argv[1], "rb") as old, open("libc.so.6", "wb") as new:
    new.write(re.sub(rb"(release version|glibc) 2\.\d\d", rb"\1 2.99", old.read()))
END
    build_app <<<'struct Leaf { virtual ~Leaf() {} }; int main() { new Leaf; ready(); }'
    start env LD_LIBRARY_PATH=. ./app
    expect_json '[.allocator, (.classes[] | .instances, .bound)]' '["glibc",1,"upper"]' census --pid "$pid" -t Leaf
    said 'glibc 2.99 is newer than'
}

@test "a thread's cache is found when it got a chunk that is too large" {
    cat >app.c <<'END'
struct row { char body[200]; } *stale[5];
static pthread_barrier_t go;
static void *churn(void *unused) {
    pthread_barrier_wait(&go);
    for (int i = 0; i < 5; i++) stale[i] = calloc(1, sizeof(struct row));
    for (int i = 1; i < 5; i++) free(stale[i]);
    ready();
}
int main(void) {
    void *holes[8];
    pthread_t thread;
    pthread_barrier_init(&go, NULL, 2);
    pthread_create(&thread, NULL, churn, NULL);
    for (int i = 0; i < 8; i++) { holes[i] = malloc(0x290); use(malloc(24)); }
    for (int i = 0; i < 8; i++) free(holes[i]);
    pthread_barrier_wait(&go);
    for (;;) pause();
}
END
    build_c
    start env MALLOC_ARENA_MAX=1 ./app
    expect_counts 'row 1' -t row
}

# The tests have one glibc, so the program lays these out by hand, as malloc/malloc.c of 2.43 does.
@test "the mapped chunks of glibc 2.43, and the large bins of its cache, are read" {
    cat >app.c <<'END'
#include <sys/mman.h>
struct frame { char pixels[300000]; } *frames[3];
struct row { char body[2000]; } *rows[3];
static void *map_chunk(size_t offset) {
    size_t length = 74 * 4096, *chunk = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    chunk[1] = (length - 16) | 2;
    chunk += offset / 8;
    chunk[0] = offset, chunk[1] = (length - offset - 16) | 2;
    return chunk + 2;
}
static void put(size_t *cache, int bin, void *block) {
    *(size_t *)block = cache[19 + bin] ^ (size_t)block >> 12;
    cache[19 + bin] = (size_t)block;
}
int main(void) {
    size_t *cache = calloc(1, 760 + 16);
    for (int i = 0; i < 3; i++) { frames[i] = map_chunk(i ? 0 : 16); rows[i] = malloc(sizeof(struct row)); }
    put(cache, 64, rows[1]); put(cache, 64, rows[2]); put(cache, 72, frames[2]);
    ready();
}
END
    build_c
    start
    expect_counts 'frame 2, row 1' -t frame -t row
}

@test "a core is read whatever the order of its segments and mapped files" {
    echo 'struct cell { long id; } cells[100000] = {1}, more[100000]; int main(void) {
        struct cell *local = malloc(8);
        ready();
    }' >app.c
    build_c
    start
    dump_core
    python3 - <<'END'
import struct
core = bytearray(open("core", "rb").read())
(table,), (count,) = struct.unpack_from("<Q", core, 32), struct.unpack_from("<H", core, 56)
segments = [list(struct.unpack_from("<IIQQQQQQ", core, table + 56 * i)) for i in range(count)]
for i, segment in enumerate(sorted(segments, key=lambda segment: segment[5])):
    start, size, segment[2] = segment[2], segment[5], len(core)
    core += core[start:start + size]
    struct.pack_into("<IIQQQQQQ", core, table + 56 * i, *segment)
note = core.rindex(b"ELIFCORE")
(size,), (files,) = struct.unpack_from("<I", core, note - 4), struct.unpack_from("<Q", core, note + 12)
ranges, paths, end = note + 28, note + 28 + 24 * files, note + 12 + size
core[ranges:end] = (b"".join(core[at:at + 24] for at in reversed(range(ranges, paths, 24))) +
                    b"\0".join(reversed(core[paths:end - 1].split(b"\0"))) + b"\0")
open("sorted", "wb").write(core)
END
    expect_json '.classes[].instances' 200001 census -t cell --core sorted app
}

@test "a process whose main thread has exited is read" {
    echo 'struct cell { long id; } cells[7]; static void *idle(void *unused) { ready(); }
        int main(void) { pthread_t thread; pthread_create(&thread, NULL, idle, NULL); pthread_exit(NULL); }' >app.c
    build_c
    start
    until grep -q 'State:.Z' "/proc/$pid/status"; do sleep 0.02; done
    expect_counts 'cell 7' -t cell
}

@test "a thread that cannot be stopped does not hold the others" {
    cat >app.c <<'END'
static void *beat(void *unused) { for (;; usleep(10000)) write(1, "beat\n", 5); }
struct cell { long id; } cell;
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, beat, NULL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (vfork() == 0) { // the parent waits in the kernel until the child is gone
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (write(1, "ready\n", 6); access("go", F_OK) != 0;) usleep(10000);
        _exit(0);
    }
    for (write(1, "resumed\n", 8);;) pause();
}
END
    build_c
    start
    expect_error 2 "thread $pid did not stop within 0.1 s, so the others were let go" census --pid "$pid" --pause-limit 100ms
    touch go
    until grep -A1 resumed tally | grep -q beat; do sleep 0.02; done
    expect_counts 'cell 1' -t cell
}
