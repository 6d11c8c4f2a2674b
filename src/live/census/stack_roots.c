#include "live/census/stack_roots.h"

#include "live/process/unwind.h"

enum {
    MAX_ASSEMBLED_SIZE = 1024,
};

struct root_finder {
    const struct memory *memory;
    struct classes *classes;
    stack_root_list *roots;
    VECTOR(uint8_t) assembled;
    struct map types; // by variable, since a deep recursion has the same ones in each frame
    struct arena arena;
};

static struct stack_root describe(struct root_finder *finder, const struct frame_variable *variable,
                                  uint32_t build)
{
    struct stack_root *root = map_get(&finder->types, (uintptr_t)variable);

    if (!root) {
        root = ARENA_NEW(&finder->arena, struct stack_root);
        root->type = slot_type_of(finder->classes, variable->type,
                                  (struct unit_ref){build, variable->unit}, &root->count);
        root->is_constructed = variable->is_constructed;
        root->is_assigned = variable->is_assigned;
        map_put(&finder->types, (uintptr_t)variable, root);
    }
    return *root;
}

// Returns the address of the copy.
static uint64_t assemble(struct root_finder *finder, const struct frame *frame, uint64_t bias,
                         const struct frame_variable *variable, uint64_t size)
{
    size_t start = finder->assembled.count;
    uint64_t offset = 0;

    do
        VECTOR_PUSH(&finder->assembled, 0);
    while (finder->assembled.count < start + align_up(size, WORD));
    ARRAY_EACH (piece, variable->pieces, variable->piece_count) {
        uint8_t *out = finder->assembled.items + start + offset;
        uint64_t length = MIN(piece->size, size - offset);
        uint64_t value;

        offset += length;
        if (!frame_evaluate(finder->memory, frame, bias, &piece->formula, &value))
            continue;
        if (piece->is_value)
            store_unsigned(out, (unsigned)MIN(length, WORD), false, value);
        else if (length && memory_from(finder->memory, value).size >= length)
            memcpy(out, memory_from(finder->memory, value).data, length);
    }
    return KERNEL_ADDRESSES + start;
}

static void add_frame(struct root_finder *finder, const struct frame *frame)
{
    const struct code_module *module = code_module_at(finder->classes->code, frame->address);
    if (!module || !module->build)
        return;

    struct frame_scope scope = code_scope_at(finder->classes->code, module, frame->address);
    ARRAY_EACH (variable, scope.variables, scope.count) {
        struct stack_root root = describe(finder, variable, module->build->id);
        uint64_t size = root.count * root.type.size;
        const struct piece_of_variable *first = variable->pieces;

        if (!root.type.class || size == 0)
            continue;
        if (!first->is_value && first->size >= size) {
            if (!frame_evaluate(finder->memory, frame, module->bias, &first->formula,
                                &root.address) ||
                root.address >= KERNEL_ADDRESSES)
                continue;
            root.is_in_frame =
                root.address >= frame->stack_pointer && root.address < frame->frame_address;
            VECTOR_PUSH(finder->roots, root);
        } else if (size <= MAX_ASSEMBLED_SIZE) {
            root.address = assemble(finder, frame, module->bias, variable, size);
            VECTOR_PUSH(finder->roots, root);
        }
    }
}

static int compare_roots(const void *a, const void *b)
{
    const struct stack_root *first = a;
    const struct stack_root *second = b;
    int order = COMPARE(first->address, second->address);

    order =
        order ? order : COMPARE(second->count * second->type.size, first->count * first->type.size);
    return order ? order : COMPARE(second->is_constructed, first->is_constructed);
}

// Two frames can name one object: a parameter that is passed by a hidden pointer, or a result that
// is built in its caller's variable. An optimizer also finds a pointer in the member that it came
// from.
static void drop_overlaps(stack_root_list *roots)
{
    size_t kept = 0;
    uint64_t end = 0;

    VECTOR_SORT(roots, compare_roots);
    VECTOR_EACH (root, roots)
        if (root->address >= end) {
            end = root->address + root->count * root->type.size;
            roots->items[kept++] = *root;
        }
    roots->count = kept;
}

static void add_assembled_area(struct memory *memory, struct bytes assembled)
{
    uint64_t size = align_up(assembled.size, MIN_PAGE_SIZE);

    if (size)
        memory_add_area(memory, (struct range){KERNEL_ADDRESSES, KERNEL_ADDRESSES + size},
                        memcpy(arena_alloc(&memory->arena, size), assembled.data, assembled.size),
                        true);
}

static void add_stack_pointers(struct stacks *stacks, const struct memory *memory,
                               const struct thread_state *thread, const frame_list *frames)
{
    const struct range *region = ranges_find(&memory->regions, thread->stack_pointer);

    VECTOR_PUSH(&stacks->pointers, thread->stack_pointer);
    VECTOR_EACH (frame, frames)
        if (!region || !range_holds(*region, frame->stack_pointer)) {
            region = ranges_find(&memory->regions, frame->stack_pointer);
            if (region)
                VECTOR_PUSH(&stacks->pointers, frame->stack_pointer);
        }
}

void stacks_free(struct stacks *stacks)
{
    VECTOR_FREE(&stacks->roots);
    VECTOR_FREE(&stacks->pointers);
}

struct unwinding stacks_read(struct stacks *stacks, struct memory *memory, struct classes *classes)
{
    stack_root_list *roots = &stacks->roots;
    struct root_finder finder = {.memory = memory, .classes = classes, .roots = roots};
    struct unwinding unwinding = {.cut_short = memory->threads.count == 0};

    VECTOR_EACH (thread, &memory->threads) {
        AUTO(free) frame_list frames = {0};

        if (!unwind_thread(memory, thread, code_rule_at, classes->code, &frames) &&
            unwinding.cut_short++ == 0) {
            unwinding.thread = thread->id;
            unwinding.address = frames.count ? VECTOR_LAST(&frames)->address : 0;
        }
        add_stack_pointers(stacks, memory, thread, &frames);
        VECTOR_EACH (frame, &frames)
            add_frame(&finder, frame);
    }
    drop_overlaps(roots);
    add_assembled_area(memory, (struct bytes){finder.assembled.items, finder.assembled.count});
    VECTOR_FREE(&finder.assembled);
    map_free(&finder.types);
    arena_free(&finder.arena);
    return unwinding;
}
