#include "inputs/shape_all.h"

#include "base/parallel.h"
#include "inputs/lookup.h"
#include "inputs/state.h"
#include "inputs/vtable_choice.h"

enum {
    RECORDS_PER_BATCH = 256,
    MIN_BATCHES = 8,
};

struct shaping {
    struct inputs *inputs;
    struct shapes *branches; // by thread
    atomic_size_t next;      // the first definition that no thread has taken
    atomic_bool has_indexed_vtables;
};

// Layouts with virtual bases are told apart by their vtables. The first thread to meet one indexes
// the symbols, while the others go on.
static void shape_batches(void *context, size_t thread)
{
    struct shaping *shaping = context;
    const struct catalog *catalog = &shaping->inputs->catalog;
    size_t count = catalog->definitions.count;

    for (size_t first; (first = atomic_fetch_add(&shaping->next, RECORDS_PER_BATCH)) < count;)
        ARRAY_EACH (each, catalog->definitions.items + first,
                    MIN(RECORDS_PER_BATCH, count - first)) {
            const struct shape *shape = !(*each)->is_extra && definition_is_listed(*each)
                                            ? shape_of(&shaping->branches[thread], (*each)->record)
                                            : NULL;

            if (shape && shape->virtual_base_count && !shaping->has_indexed_vtables &&
                !atomic_exchange(&shaping->has_indexed_vtables, true))
                index_vtable_symbols(shaping->inputs);
        }
}

void shape_all(struct inputs *inputs)
{
    size_t count = inputs->catalog.definitions.count;
    size_t batches = count / RECORDS_PER_BATCH;
    unsigned threads = (unsigned)MIN(inputs->options.read.threads, batches);

    if (threads < 2 || batches < MIN_BATCHES)
        return;

    AUTO(free) struct shapes *branches = xcalloc(threads, sizeof *branches);
    struct shaping shaping = {.inputs = inputs, .branches = branches};
    ARRAY_EACH (branch, branches, threads)
        *branch = shapes_branch(&inputs->shapes, count + count / 2);
    parallel_for(threads, threads, shape_batches, &shaping);
    ARRAY_EACH (branch, branches, threads)
        shapes_close_branch(branch, &inputs->shapes);
}
