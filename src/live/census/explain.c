// What makes a count less than exact, and what to do about it.
#include "live/census/census.h"

#include "base/path.h"
#include "inputs/system_code.h"

#include <inttypes.h>

enum {
    MAX_NOTES_OF_FOLDING = 10,
    MIN_NOTED_BYTES = 1 << 20, // libc and libstdc++ keep some hundred KiB for themselves
};

static void add_note(struct census *census, const char *what, const char *cure)
{
    problems_add_note(
        census->request.options.problems,
        error_with_cure(error_new(ERROR_NOTHING, "%s: %s", census->target.name, what), "%s", cure));
}

char *census_allocator_name(const struct census *census)
{
    const struct allocator *allocator = &census->target.allocator;

    if (census->result.heap_state == HEAP_FOREIGN)
        return allocator->malloc_from ? xasprintf("the malloc of %s", allocator->malloc_from)
                                      : xstrdup("an allocator that is not glibc's");
    return allocator->glibc_minor ? xasprintf("glibc 2.%u", allocator->glibc_minor)
                                  : xstrdup("glibc");
}

static void explain_allocator(struct census *census)
{
    const char *new_from = census->target.allocator.new_from;
    AUTO(free) char *name = census_allocator_name(census);
    struct arena *arena = &census->arena;
    bool has_upper_bound = false;

    VECTOR_EACH (row, &census->rows)
        has_upper_bound |= row->bound == BOUND_UPPER && !row->class->folded_into;
    if (census->result.heap_state == HEAP_PARTLY_WALKED)
        add_note(census, "part of the heap cannot be walked, so counts there are upper bounds",
                 "the heap may be corrupt, or the program calls sbrk itself");
    else if (census->result.heap_state == HEAP_FOREIGN)
        add_note(
            census,
            arena_printf(arena,
                         "it uses %s, so freed objects may be counted: the counts are upper bounds",
                         name),
            "run it with glibc's malloc for exact counts");
    else if (census->result.heap_state == HEAP_TOO_NEW)
        add_note(census,
                 arena_printf(arena,
                              "%s is newer than 2.%d, the last whose malloc is known, so freed "
                              "objects may be counted: the counts are upper bounds",
                              name, NEWEST_KNOWN_GLIBC),
                 "use a later layoutdump");
    else if (has_upper_bound && new_from)
        add_note(
            census,
            arena_printf(arena,
                         "%s has its own operator new, which may keep freed objects in a pool: "
                         "the counts are upper bounds where they are marked so",
                         new_from),
            "run it with the C++ library's operator new for exact counts");
}

static void explain_folding(struct census *census)
{
    SCOPED(map_free) struct map noted = {0};

    VECTOR_EACH (row, &census->rows) {
        const struct class *folded = row->class->folded_into;
        SCOPED(text_free) struct text text = {0};

        if (!folded || !folded->tally.instances || noted.count == MAX_NOTES_OF_FOLDING ||
            !map_add(&noted, (uintptr_t)folded))
            continue;
        VECTOR_EACH (class, &folded->alternatives)
            text_printf(&text, "%s'%s'",
                        class == folded->alternatives.items           ? ""
                        : class == VECTOR_LAST(&folded->alternatives) ? " and "
                                                                      : ", ",
                        (*class)->name);
        text_printf(&text,
                    " share one vtable, so %" PRIu64 " of their objects cannot be told apart, and "
                    "count under each",
                    folded->tally.instances);
        add_note(census, text.data, "link without --icf=all, or build with RTTI");
    }
}

static void explain_stacks(struct census *census)
{
    const struct unwinding *unwinding = &census->result.unwinding;
    const struct code_module *module = code_module_at(&census->target.code, unwinding->address);
    SCOPED(text_free) struct text text = {0};

    if (!unwinding->cut_short)
        return;
    if (!unwinding->address) {
        add_note(census,
                 "its stacks cannot be unwound, so what only their variables lead to is missed",
                 "stacks are read on x86-64 and AArch64; name such objects with --root");
        return;
    }
    text_printf(&text, "the stack of thread %" PRIu32 " cannot be unwound past 0x%" PRIx64,
                unwinding->thread, unwinding->address);
    if (module)
        text_printf(&text, " in %s", path_basename(module->path));
    if (unwinding->cut_short > 1)
        text_printf(&text, ", nor can %zu more", unwinding->cut_short - 1);
    text_add(&text, ", so what only the outer frames lead to is missed");
    add_note(census, text.data,
             module && !module->image
                 ? "put that file, as it was then, beside PROGRAM or in a --debug-dir"
                 : "that code has no unwind table, or the stack is corrupt; name such objects with "
                   "--root");
}

static void explain_usage(struct census *census)
{
    const struct heap_usage *usage = &census->result.usage;
    uint64_t rest = usage->live_bytes - usage->attributed_bytes;

    if (rest >= MIN_NOTED_BYTES && rest > usage->attributed_bytes)
        add_note(census,
                 arena_printf(&census->arena,
                              "%" PRIu64
                              "%% of the heap is not attributed to any object, so counts "
                              "of classes without a vfptr may be far too low",
                              rest * 100 / usage->live_bytes),
                 "it may be plain data; else name what a void * or a union leads to with --root");
}

// Namesakes each have the assertion, and it is enough that one of them has instances.
static void explain_assertions(struct census *census)
{
    VECTOR_EACH (assertion, &census->assertions) {
        const struct assertion *first = NULL;
        bool was_tried = false;
        bool is_partial = false;

        VECTOR_EACH (other, &census->assertions)
            if (other->text == assertion->text && other->type == assertion->type) {
                first = first ? first : other;
                was_tried |= other->checked > 0;
                is_partial |= other->is_partial;
            }
        if (was_tried || first != assertion)
            continue;

        struct error *error =
            error_new(ERROR_NOTHING, "no instance of '%s' was found, so '%s' was not tried",
                      assertion->type, assertion->text);
        if (is_partial)
            problems_add(census->request.options.problems,
                         error_with_cure(error, "it may have some that no known pointer leads to; "
                                                "name one with --root"));
        else
            problems_add_note(census->request.options.problems, error);
    }
}

void census_explain(struct census *census)
{
    const char *sizeless = NULL;

    explain_assertions(census);
    explain_allocator(census);
    explain_folding(census);
    explain_stacks(census);
    explain_usage(census);
    VECTOR_EACH (row, &census->rows)
        if (row->size == UNKNOWN && !is_system_type(row->name, NULL, LANGUAGE_CXX))
            sizeless = row->name;
    if (sizeless)
        add_note(census,
                 arena_printf(&census->arena,
                              "'%s' has a vtable, but no one definition in the debug info, so its "
                              "size is unknown",
                              sizeless),
                 "build its library with -g, or pass --debug-dir");
    if (census->target.memory.omitted)
        add_note(census,
                 arena_printf(&census->arena,
                              "%" PRIu64 " GiB in mappings of over 1 TiB were not read",
                              census->target.memory.omitted >> 30),
                 "objects there are missed; a core file would hold them");
    inputs_explain_unknowns(census->target.inputs);
}
