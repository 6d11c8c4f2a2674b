// Where a count starts: the variables with a fixed address, those of the stacks, and what the user
// names.
#include "abi/itanium/runtime_symbols.h"
#include "live/census/counter.h"

#include <inttypes.h>

enum {
    RED_ZONE = 128,
};

// A stack is the mapping that its pointer is in, and what lies below the pointer is dead.
void find_stacks(struct counter *counter, const struct stacks *stacks)
{
    VECTOR_EACH (each, &stacks->pointers) {
        uint64_t pointer = *each;
        const struct range *found = ranges_find(&counter->memory->regions, pointer);
        if (!found || ranges_hold(&counter->heap.ranges, pointer) ||
            memory_mapping_at(counter->memory, pointer))
            continue;

        // The kernel may have joined it to neighbours that are malloc's.
        struct range stack = *found;
        VECTOR_EACH (range, &counter->heap.ranges) {
            stack.start = range->end <= pointer ? MAX(stack.start, range->end) : stack.start;
            stack.end = range->start > pointer ? MIN(stack.end, range->start) : stack.end;
        }
        uint64_t top = MAX(stack.start, (pointer - RED_ZONE) & ~(uint64_t)(WORD - 1));
        VECTOR_PUSH(&counter->dead_stacks, (struct range){stack.start, top});
        VECTOR_PUSH(&counter->stacks, (struct range){top, stack.end});
    }
    ranges_sort(&counter->stacks);
    ranges_sort(&counter->dead_stacks);
}

// A function's static object has a guard, which is 0 until it has been constructed.
static bool awaits_construction(struct counter *counter, const struct variable *variable,
                                uint64_t bias)
{
    const struct symbols *symbols =
        build_symbols(inputs_build(counter->classes->inputs, variable->build));
    size_t count = 0;
    const struct symbol *symbol = symbols_at(symbols, variable->address, &count);
    const struct symbol *guard = symbol ? find_guard_variable(symbols, symbol) : NULL;

    return guard && (memory_word(counter->memory, bias + guard->address) & 0xff) == 0;
}

// A temporary has no variable, and an optimizer can lose one. But a vector shows by its three
// pointers: to a block, to the end of that block, and between them. Maps each such block to the end
// of its use.
void find_vectors_on_stacks(struct counter *counter)
{
    struct map *ends = &counter->vector_ends;

    VECTOR_EACH (stack, &counter->stacks) {
        const struct area *frames = memory_area_at(counter->memory, stack->start);

        for (uint64_t at = stack->start;
             frames && at + UINT64_C(3) * WORD <= MIN(stack->end, frames->end); at += WORD) {
            uint64_t block = area_word(frames, at);
            uint64_t used = area_word(frames, at + WORD) - block;
            uint64_t capacity = area_word(frames, at + CHUNK_HEADER) - block;
            const struct area *area = used <= capacity ? counter_area(counter, block, WORD) : NULL;

            if (area && block % WORD == 0 &&
                is_marked(counter->heap.starts, word_number(area, block)) &&
                block_fits(block_room(area, block), capacity) &&
                block + used > (uintptr_t)map_get(ends, block))
                map_put(ends, block, (void *)(uintptr_t)(block + used));
        }
    }
}

static void cover_globals(struct counter *counter, const uint64_t *biases, stack_root_list *globals)
{
    SCOPED(map_free) struct map met = {0};

    VECTOR_EACH (variable, &inputs_catalog(counter->classes->inputs)->variables) {
        uint64_t bias = biases[variable->build - 1];
        struct stack_root global = {.address = bias + variable->address};

        global.type =
            slot_type_of(counter->classes, variable->type,
                         (struct unit_ref){variable->build, variable->unit}, &global.count);
        uint64_t size = global.count * global.type.size;
        const struct area *area = counter_area(counter, global.address, size);
        // A linker gives the address 0 to what it has dropped.
        if (bias == UNKNOWN || variable->address == 0 || !global.type.class || !size || !area ||
            !map_add(&met, global.address) || awaits_construction(counter, variable, bias))
            continue;
        mark_bytes(counter->covered, area, global.address, size);
        VECTOR_PUSH(globals, global);
    }
}

static struct range range_of(const struct stack_root *root)
{
    return (struct range){root->address, root->address + root->count * root->type.size};
}

// A fibre's stack is a block of the heap.
static bool lies_on_stack(const struct counter *counter, const struct stack_root *root)
{
    return root->is_in_frame || ranges_hold(&counter->stacks, root->address);
}

// A frame's variable lies outside the stack where it is a result that is built in its caller's
// object, or where an optimizer finds it in the place that it was copied from. Those have other
// owners.
static bool is_own_object(const struct counter *counter, const struct stack_root *root)
{
    return root->is_constructed && !root->type.pointers && lies_on_stack(counter, root);
}

static void visit_stack_root(struct counter *counter, const struct stack_root *root)
{
    struct range range = range_of(root);

    // Under another allocator nothing can confirm a pointer, so one that has been declared must do.
    if (!root->is_assigned && (counter->knows_blocks || !root->is_constructed))
        counter->untrusted = range;
    if (!is_own_object(counter, root))
        counter->uncounted = range;
    if (root->is_constructed || root->address >= KERNEL_ADDRESSES)
        counter->typed = range;
    visit_slots(counter, root->type, root->address, root->count);
    visit_too_deep(counter);
    counter->untrusted = counter->uncounted = counter->typed = (struct range){0};
}

// All variables are covered before any is visited, since they point at each other.
void visit_variables(struct counter *counter, const uint64_t *biases, const stack_root_list *roots)
{
    AUTO(free) stack_root_list globals = {0};

    cover_globals(counter, biases, &globals);
    VECTOR_EACH (root, roots) {
        uint64_t size = root->count * root->type.size;
        const struct area *area = counter_area(counter, root->address, size);

        if (area && lies_on_stack(counter, root))
            mark_bytes(counter->covered, area, root->address, size);
    }
    VECTOR_EACH (global, &globals) {
        visit_slots(counter, global->type, global->address, global->count);
        visit_too_deep(counter);
    }
    VECTOR_EACH (root, roots)
        if (is_own_object(counter, root))
            visit_stack_root(counter, root);
}

void visit_doubtful_variables(struct counter *counter, const stack_root_list *roots)
{
    for (int wants_assigned = true; wants_assigned >= false; wants_assigned--)
        VECTOR_EACH (root, roots)
            if (!is_own_object(counter, root) && root->is_assigned == wants_assigned)
                visit_stack_root(counter, root);
}

// Its vfptr may be that of a class derived from the one that the user gave.
static struct class *class_at_root(struct counter *counter, const struct area *area,
                                   const struct user_root *root)
{
    return root->type.pointers || !root->type.class->is_polymorphic || root->type.size < WORD
               ? root->type.class
               : class_of_vfptr(counter->classes, area_word(area, root->address));
}

struct error *check_user_root(struct counter *counter, const struct user_root *root)
{
    uint64_t size;
    const struct area *area = __builtin_mul_overflow(root->count, root->type.size, &size) ||
                                      root->address >= KERNEL_ADDRESSES
                                  ? NULL
                                  : counter_area(counter, root->address, size);

    if (!area)
        return error_new(ERROR_INPUT, "the process has no data there, or not so much");
    if (is_marked(counter->covered, word_number(area, root->address)))
        return error_new(ERROR_INPUT, "that memory has been freed");
    if (starts_block(counter, area, root->address) && size > block_room(area, root->address))
        return error_new(ERROR_INPUT,
                         "it needs %" PRIu64 " bytes, and the block there has %" PRIu64, size,
                         block_room(area, root->address));
    return class_at_root(counter, area, root)
               ? NULL
               : error_new(ERROR_INPUT, "no object with a vfptr starts there");
}

void visit_user_root(struct counter *counter, const struct user_root *root)
{
    const struct area *area = counter_area(counter, root->address, 1);
    struct slot_type type = root->type;

    type.class = class_at_root(counter, area, root);
    if (type.class != root->type.class && root->count == 1 &&
        area_holds(area, root->address, type.class->size))
        type.size = type.class->size;
    visit_uncovered_slots(counter, area, type, root->address, root->count);
    if (starts_block(counter, area, root->address))
        mark(counter->owned, word_number(area, root->address));
    visit_too_deep(counter);
}
