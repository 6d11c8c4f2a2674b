#!/usr/bin/env bats
# Counting. Each program prints its own tally of live objects.

load helpers
load census
needs clang

LEAF='struct Leaf : Counted<Leaf> { COUNTED(Leaf) virtual ~Leaf() {} char c = 1; long n = 2; short s = 3; };'

@test "freed objects are left out, wherever malloc has put their memory" {
    build_app <<END
$LEAF
static_assert(sizeof(Leaf) == 32);
Leaf *all[10000];
int main() {
    for (auto &leaf : all) leaf = new Leaf;
    for (int i = 0; i < 10000; i++) if (i < 4000 || i % 3 == 0) delete all[i];
    for (int i = 0; i < 40; i++) delete[] new Leaf[1 + i % 3]; // into the cache and the fast bins
    Leaf *arrays[30];
    for (auto &array : arrays) array = new Leaf[2];
    for (auto array : arrays) delete[] array;
    delete[] new Leaf[1000];
    memset(malloc(32000), 0, 64); // over those
    ready();
}
END
    start
    expect_tally
    same "$(query '.classes[0] | [.instances, .size, .bytes, .padding_bytes, .savings, .bound]')" \
        '[4000,32,128000,52000,32000,"exact"]'
    (($(of Leaf candidates) > 500))
}

@test "an object with several or virtual bases counts once, under its dynamic type" {
    needs ld.lld
    for compiler in g++ 'clang++ -O2' 'g++ -no-pie -fno-rtti' 'g++ -static' 'g++ -gsplit-dwarf' \
        'clang++ -fuse-ld=lld -fdebug-types-section'; do
        build_app <<'END'
struct A : Counted<A> { COUNTED(A) virtual ~A() {} int a; };
struct B : Counted<B> { COUNTED(B) virtual ~B() {} int b; };
struct Both : A, B, Counted<Both, A, B> { COUNTED(Both) };
struct Left : virtual A { virtual void l() {} };
struct Right : virtual A { long r; };
struct Diamond : Left, Right, Counted<Diamond, A> { COUNTED(Diamond) B member; };
struct Plain { int p; };
struct NoFunctions : virtual Plain, Counted<NoFunctions> { COUNTED(NoFunctions) };
void *volatile keep;
Diamond global;
template <class T> void make(int count) { while (count--) keep = new T; }
int main() { make<A>(3); make<B>(5); make<Both>(7); make<Diamond>(11); make<NoFunctions>(13); ready(); }
END
        start
        expect_tally
    done
}

@test "arrays, vectors, embedded members, globals and make_shared blocks" {
    build_app <<END
$LEAF
struct NoDestructor { virtual void f() {} int i; };
struct alignas(64) Wide : Counted<Wide> { COUNTED(Wide) virtual ~Wide() {} };
struct Holder : Counted<Holder> { COUNTED(Holder) long id; Leaf pair[2][3]; };
struct Shelf : Counted<Shelf> { COUNTED(Shelf) virtual ~Shelf() {} Holder holder; std::vector<Leaf> leaves; };
Leaf single, table[5];
const Wide constant;
struct Statics { static Leaf member; };
Leaf Statics::member;
std::vector<Leaf> emptied(1), shrunk(100);
std::weak_ptr<Leaf> expired;
Holder *holder = new Holder;
Leaf &lazy() { static Leaf leaf; return leaf; }
Holder &never() { static Holder holder; return holder; }
int main() {
    lazy();
    new Leaf[7]; new Leaf[20000]; new Wide[3]; new Wide[5000]; new NoDestructor[9];
    emptied.clear(); shrunk.resize(10);
    for (int i = 0; i < 4; i++) { auto shelf = new Shelf; shelf->leaves.resize(i + 1); shelf->leaves.pop_back(); }
    auto shared = std::make_shared<Leaf>();
    auto inside = std::make_shared<Holder>();
    expired = std::make_shared<Leaf>();
    std::vector<Leaf> local(8);
    local.resize(3);
    ready();
}
END
    start
    expect_tally --exclude NoDestructor
    expect_exit 0 census --format json --pid "$pid"
    same "$(of NoDestructor instances)" 9
}

@test "the containers of libstdc++ and libc++ place what they hold" {
    needs "$LLVM/include/c++/v1"
    for compiler in g++ 'clang++ -stdlib=libc++ -fstandalone-debug'; do
        build_app <<END
$LEAF
struct Point : Counted<Point> { COUNTED(Point) int x, y; };
template <class T> struct All {
    std::vector<T> vector; std::list<T> list; std::forward_list<T> chain; std::deque<T> deque;
    std::map<int, T> map; std::unordered_map<int, T> hash;
    std::vector<std::unique_ptr<T>> owned; std::map<int, T *> pointed; std::vector<std::shared_ptr<T>> shared;
    std::optional<T> full{T()}, empty{T()};
    std::variant<long, T> chosen{T()}, other{T()};
    All() {
        for (int i = 0; i < 1000; i++) {
            vector.emplace_back(); list.emplace_back(); chain.emplace_front(); deque.emplace_back();
            map[i]; hash[i]; owned.emplace_back(new T); pointed[i] = new T; shared.push_back(std::make_shared<T>());
        }
        for (int i = 0; i < 333; i++) {
            vector.pop_back(); list.pop_front(); chain.pop_front(); deque.pop_front();
            map.erase(3 * i); hash.erase(3 * i); owned[i].reset(); shared[i].reset();
        }
        deque.pop_back(); empty.reset(); other = 1L;
    }
};
All<Leaf> leaves;
All<Point> points;
int main() { ready(); }
END
        start
        expect_tally --exclude All*
    done
}

@test "every thread's arena and cache is read, also when an arena has several heaps" {
    build_app <<END
$LEAF
struct Page : Counted<Page> { COUNTED(Page) virtual ~Page() {} char bytes[60000]; };
std::atomic<int> done;
void work(int pages) {
    static thread_local Leaf *arrays[300];
    for (auto &array : arrays) array = new Leaf[2];
    for (int i = 0; i < 300; i += 2) delete[] arrays[i];
    while (pages--) { new Page; new Leaf; }
    done++;
    for (;;) pause();
}
int main() {
    for (int i = 0; i < 4; i++) std::thread(work, i ? 1 : 1300).detach();
    while (done < 4) usleep(1000);
    ready();
}
END
    start
    expect_tally
    said_nothing
    same "$(of Leaf candidates)" 0
}

@test "classes of a shared library are counted, also a stripped one's and one loaded later" {
    needs gdb
    echo 'struct Part { virtual ~Part(); int i; }; Part *make();' >part.h
    g++ -g -shared -fPIC -o libpart.so -x c++ - <<'END'
#include "part.h"
namespace { struct Hidden : Part { long more[4]; } one; }
Part::~Part() {}
Part *make() { return new Hidden; }
END
    g++ -g -shared -fPIC -o plugin.so -x c++ - <<<'struct Plugin { virtual void f() {} } *p = new Plugin[4];'
    build_app -L. -lpart -Wl,-rpath,"$PWD" <<'END'
#include "part.h"
#include <dlfcn.h>
int main() { make(); make(); new Part; dlopen("./plugin.so", RTLD_NOW); ready(); }
END
    local counts='[.classes[] | [.name, .size, .instances]]'
    local expected='[["(anonymous namespace)::Hidden",48,3],["Part",16,1],["Plugin",8,4]]'
    objcopy --only-keep-debug libpart.so part.debug
    strip libpart.so
    start
    dump_core
    expect_json "$counts" "$expected" census --no-system --sort name --debug-file part.debug --pid "$pid"
    expect_json "$counts" "$expected" census --no-system --sort name --debug-file part.debug --core core app
    expect_json "$counts" '[["Part",null,1],["Plugin",8,4]]' census --no-system --sort name --pid "$pid"
    said "'Part' has a vtable, but no one definition"

    mkdir moved
    mv plugin.so moved
    expect_error 2 'plugin.so cannot be opened, so its classes are not counted' census --core core app
    expect_exit 0 census --core core app --debug-dir moved
    printed Plugin
    g++ -g -shared -fPIC -o plugin.so -x c++ - <<<'int other;'
    expect_error 2 'plugin.so is from another build than the one in core' census --core core app
}

@test "random allocations and frees match the program's own tally" {
    for compiler in g++ 'clang++ -O2'; do
        $compiler -g -std=c++17 -pthread "$FIXTURES/census/random.cpp" -o app
        for seed in 1 2 3 4; do
            start ./app "$seed"
            (($(wc -l <tally) == 6))
            expect_tally
        done
    done
}

@test "in C, structs that typed pointers lead to are lower bounds" {
    cat >app.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct point { char tag; double x; };
typedef struct node { struct node *next; struct point at, *extra; } node_t;
node_t *head, *dangling, **slot = &head;
struct point *inner;
void *untyped;
int main(void) {
    for (int i = 0; i < 100000; i++) { node_t *node = calloc(1, sizeof *node); node->next = head; head = node; }
    head->extra = head->next->extra = calloc(1, sizeof(struct point));
    inner = &head->next->next->at;
    untyped = calloc(1, sizeof(node_t));
    free(dangling = calloc(1, sizeof(node_t)));
    puts("node 100000\npoint 100001\nready"); fflush(stdout);
    pause();
}
END
    gcc -g app.c -o app
    start
    expect_tally
    same "$(of node bound)" lower
    expect_exit 0 census --pid "$pid"
    printed 'node (at least)'
}

@test "objects in pools are candidates, and leftover bytes at a block's start count" {
    build_app <<END
$LEAF
int main() {
    alignas(Leaf) char bytes[3 * sizeof(Leaf)];
    for (int i = 0; i < 3; i++) new (bytes + i * sizeof(Leaf)) Leaf;
    char *pool = (char *)calloc(1, 4096);
    new (pool + 64) Leaf;
    // The one case that cannot be told: a block that is never written starts with an old vfptr.
    Leaf *gone = new (malloc(32)) Leaf;
    gone->~Leaf();
    ready();
}
END
    start
    expect_json '.classes[] | [.instances, .candidates, .on_stacks]' '[1,4,3]' census -t Leaf --pid "$pid"
    expect_exit 0 census -t Leaf --pid "$pid"
    printed $'candidates, which are not counted above\n           3           1  Leaf'
}

@test "under another allocator the counts are upper bounds, and say so" {
    gcc -shared -fPIC -o bump.so -x c - <<'END'
#include <stddef.h>
static _Alignas(16) char pool[1 << 24];
static size_t used;
void *malloc(size_t size) { used += (size + 15) & ~15; return pool + used - ((size + 15) & ~15); }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void free(void *block) {}
END
    build_app <<<"$LEAF int main() { for (int i = 0; i < 100; i++) { auto l = new Leaf; if (i % 2) delete l; } ready(); }"
    start env LD_PRELOAD="$PWD/bump.so" ./app
    expect_json '[.allocator, (.classes[] | .instances, .bound)]' '["other",100,"upper"]' \
        census -t Leaf --pid "$pid"
    said 'the counts are upper bounds'
}

@test "a corrupt heap gives upper bounds, not silence" {
    build_app <<<"$LEAF int main() { new Leaf; auto l = new Leaf; new Leaf; ((long *)l)[-1] = 3; ready(); }"
    start
    expect_json '.classes[] | [.instances, .bound]' '[3,"upper"]' census -t Leaf --pid "$pid"
    said 'part of the heap cannot be walked'
}

@test "the kernel's own core file is read" {
    [[ $(cat /proc/sys/kernel/core_pattern) == core* ]] || skip 'this machine sends cores elsewhere'
    ulimit -c unlimited || skip 'core files are not allowed'
    g++ -g -std=c++17 -pthread "$FIXTURES/census/random.cpp" -o app
    start ./app 9
    kill -ABRT "$pid"
    wait "$pid" || true
    counts_match --core core* app
}
