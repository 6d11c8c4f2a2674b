#!/usr/bin/env bats
# Where a census starts, and what a pointer leads to: stacks, --root, arrays and headers.

load helpers
load census

@test "the variables of every thread's frames are roots, however they were compiled" {
    needs clang
    cat >app.c <<'END'
struct item { struct item *next; long id; char name[24]; };
struct list { struct item *head; long length; };
struct job { struct job *next; char note[56]; };
static atomic_int waiting;
APART static struct item *items(int count) {
    struct item *head = NULL;
    while (count--) { struct item *item = calloc(1, sizeof *item); item->next = head; head = item; }
    return head;
}
static void wait_here(int signal) { waiting++; for (;;) pause(); }
APART static void interrupted(void) {
    struct item *behind_a_handler = items(10000);
    struct job below_its_stack = {0};
    use(&below_its_stack);
    sigaltstack(&(stack_t){.ss_sp = malloc(100000), .ss_size = 100000}, NULL);
    raise(SIGUSR1);
    use(&below_its_stack);
    use(behind_a_handler);
}
static inline __attribute__((always_inline)) void inlined(void) {
    struct item *in_a_register = items(1000);
    interrupted();
    use(in_a_register);
}
static void *work(void *unused) { inlined(); return NULL; }
static void *spin(void *unused) {
    struct job *job = calloc(1, sizeof *job);
    struct timespec now;
    for (waiting++; clock_gettime(CLOCK_MONOTONIC, &now) == 0;) use(job);
    return job;
}
APART static void recurse(int depth) {
    struct item *one_in_each_frame = items(1);
    if (depth > 1) recurse(depth - 1); else ready();
    use(one_in_each_frame);
}
int main(void) {
    _Alignas(64) struct list realigned = {items(200)};
    struct list in_pieces = {items(30), 30};
    pthread_t thread;
    use(&realigned);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = wait_here, .sa_flags = SA_ONSTACK}, NULL);
    pthread_create(&thread, NULL, work, NULL);
    pthread_create(&thread, NULL, spin, NULL);
    while (waiting < 2) usleep(1000);
    recurse(4);
    use(in_pieces.head);
    use(&realigned);
}
END
    for compiler in 'gcc -O0' 'gcc -O2' 'clang -O0' 'clang -O2' 'gcc -O2 -gdwarf-4 -gz -static' \
        'gcc -O2 -gsplit-dwarf' 'clang -O2 -gdwarf-4 -gsplit-dwarf' 'gcc -O2 -flto' \
        'clang -O2 -ffunction-sections -fno-asynchronous-unwind-tables'; do
        build_c
        start
        expect_counts 'item 11234, job 2' -t item -t job
        said_nothing
    done
    dump_core
    expect_json '.classes[].instances' 11234 census -t item --core core app
}

@test "a local object and its containers are counted, and assertions reach them" {
    needs clang++
    for compiler in 'g++ -O0' 'g++ -O2' 'clang++ -O2'; do
        build_app <<'END'
struct Item { int id; };
struct App { virtual ~App() {} std::vector<Item *> items; };
void (*volatile wait_here)() = ready;
int main() {
    App app;
    std::vector<Item> values;
    for (int i = 0; i < 1000; i++) app.items.push_back(new Item{i});
    for (int i = 0; i < 20; i++) values.push_back({i});
    wait_here();
    return app.items.size() + values.size();
}
END
        start
        expect_exit 1 census --pid "$pid" -t Item --assert 'id != 999'
        printed 'broken by 1 of 1020 instances of Item; only some instances may have been found'
    done
}

@test "a variable whose declaration has not run, or whose block has ended, is no root" {
    cat >app.c <<'END'
struct item { struct item *next; long id; };
static void step(int is_last) {
    { struct item ended = {0}; use(&ended); }
    struct item declared = {0};
    struct item waiting = {.id = is_last ? (ready(), 0) : 1};
    struct item later = {calloc(1, sizeof later)};
}
int main(void) { step(0); step(1); }
END
    build_c
    start
    expect_counts 'item 1' -t item
}

@test "a stack that cannot be unwound is named" {
    cat >app.c <<'END'
__asm__(".text; bare: push %rax; call *%rdi");
void bare(void (*)(void));
struct item { long id; };
int main(void) {
    struct item *lost = calloc(1, sizeof *lost);
    bare(ready);
}
END
    build_c
    start
    expect_json '[.stacks_cut_short, .classes[].instances]' '[1,0]' census -t item --pid "$pid"
    said "the stack of thread $pid cannot be unwound past 0x"
}

@test "--root names what only a void pointer leads to, and a mistake in it is named" {
    cat >app.c <<'END'
typedef struct item { struct item *next; long id; } item_t;
void *one, *several, *pointers, *freed;
item_t *known;
int main(void) {
    ((item_t *)(one = calloc(1, sizeof(item_t))))->next = calloc(1, sizeof(item_t));
    several = calloc(10, sizeof(item_t));
    ((item_t **)(pointers = calloc(3, 8)))[2] = calloc(1, sizeof(item_t));
    known = calloc(1, sizeof(item_t));
    printf("%p %p %p %p ", one, several, pointers, known);
    printf("%p\n", freed = malloc(sizeof(item_t)));
    free(freed);
    ready();
}
END
    build_c
    start
    local one several pointers known freed
    read -r one several pointers known freed <tally
    expect_counts 'item 1' -t item
    expect_counts 'item 3' -t item --root "item@$one" --root "item@$((one))" --root "item@$known"
    expect_counts 'item 12' -t item --root "item_t[10]@$several" --root "struct item *[3] @ $pointers"
    expect_error 2 "--root 'item': expected TYPE@ADDRESS" census --pid "$pid" --root item
    expect_error 2 'expected a number above 0' census --pid "$pid" --root "item[-1]@$one"
    expect_error 2 'the process has no data there' census --pid "$pid" --root item@0x10
    expect_error 2 'that memory has been freed' census --pid "$pid" --root "item@$freed"
    expect_error 2 'it needs 176 bytes, and the block there has 168' census --pid "$pid" --root "item[11]@$several"
    expect_error 3 "no type 'itme'" census --pid "$pid" --root "itme@$one"
}

@test "a pointer leads to a whole array where its block shows one, and never to spare room" {
    cat >app.c <<'END'
struct whole { long a, b, c; } *whole;
struct mapped { long id; char bytes[92]; } *mapped;
struct used { long id, other; };
struct { struct used *items; size_t count, capacity; } growing;
struct bucketed { struct bucketed *next; long key[3]; } **buckets;
struct labelled { struct labelled *next; long length; } *labelled;
struct tiny { int id; };
struct tiny *reused[50];
int main(void) {
    whole = calloc(1000, sizeof *whole);
    mapped = malloc(5000 * sizeof *mapped);
    for (int i = 0; i < 5000; i++) mapped[i].id = 1;
    growing.items = memset(malloc(64 * sizeof(struct used)), 1, 64 * sizeof(struct used));
    growing.count = 40, growing.capacity = 64;
    buckets = calloc(128, sizeof *buckets);
    for (int i = 1; i < 128; i += 2) buckets[i] = calloc(1, sizeof **buckets);
    labelled = memset(calloc(1, sizeof *labelled + 64), 0, sizeof *labelled);
    memset(labelled + 1, 'x', 64);

    // Each of these gets a free chunk that is 16 bytes too large, and full of old bytes.
    void *holes[57];
    for (int i = 0; i < 57; i++) { holes[i] = memset(malloc(40), 1, 40); use(malloc(40)); }
    for (int i = 0; i < 57; i++) free(holes[i]);
    use(malloc(5000));
    for (int i = 0; i < 50; i++) reused[i] = malloc(sizeof(struct tiny));
    if (malloc_usable_size(reused[10]) != 40) abort();
    ready();
}
END
    build_c
    start
    expect_counts 'bucketed 64, labelled 0, mapped 5000, tiny 50, used 40, whole 1000' \
        -t whole -t mapped -t used -t bucketed -t labelled -t tiny
}

@test "a larger object is never counted as the header that it starts with" {
    cat >app.c <<'END'
struct object { struct object *next; struct owner *owner; } *objects;
struct owner { char name[100]; };
struct number { struct object base; long value; } *unused;
struct table { struct object *next; struct owner *owner; long slots[6]; } *known;
struct text { long length; char bytes[]; } *text;
static void *add(void *memory) { ((struct object *)memory)->next = objects; return objects = memory; }
int main(void) {
    ((struct object *)add(calloc(1, sizeof(struct number))))->owner = calloc(1, sizeof(struct owner));
    for (int i = 0; i < 9; i++) add(calloc(1, sizeof(struct number)));
    for (int i = 0; i < 10; i++) known = add(calloc(1, sizeof(struct table)));
    add((char *)calloc(1, 4096) + 512);
    text = calloc(1, sizeof *text + 1000);
    ready();
}
END
    build_c
    start
    expect_counts 'object 0, owner 1, table 1, text 1' -t object -t owner -t table -t text
    same "$(of object candidates)" 20
}

# The program maps a file from /dev/shm, and is not run from there, since containers often forbid that.
@test "a file under /dev/shm is read like any other, also once it is deleted" {
    cat >app.c <<'END'
#include <sys/mman.h>
struct cell { long value; };
struct table { struct cell *first; } *table;
int main(int argc, char **argv) {
    int file = fileno(fopen(argv[1], "w+"));
    ftruncate(file, 4096);
    table = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    table->first = calloc(1, sizeof(struct cell));
    ready();
}
END
    build_c
    mapped=$(mktemp /dev/shm/census.XXXXXX)
    start ./app "$mapped"
    expect_counts 'cell 1' -t cell
    rm "$mapped"
    expect_counts 'cell 1' -t cell
}
