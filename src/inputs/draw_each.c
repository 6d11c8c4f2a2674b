// Building a report changes the handle, which remembers what it has worked out. So each batch of
// types is built in a *fork*: a copy of the handle that shares its types and symbols, which no
// longer change, and has a branch of its shapes and its own memory for whatever is still missing.
#include "inputs/draw_each.h"

#include "base/parallel.h"
#include "inputs/describer.h"
#include "inputs/unknowns.h"

enum {
    ROWS_PER_BATCH = 512,
    MIN_BATCHES = 8,
};

struct batch {
    struct inputs fork;
    problem_list problems;
    struct arena arena;
    struct text drawn;
    const struct unknown_reason **unknowns; // by type
};

struct drawing {
    struct inputs *inputs;
    const selection *types;
    const struct report_options *wanted;
    const struct report_drawer *drawer;
    VECTOR(size_t) starts; // of each batch in `types`, and then their end
    struct batch *batches; // by slot
    bool needs_vtables;
};

// The other parts of a report depend on caches that all reports fill, in their order.
static bool is_plain_diagram(const struct report_options *wanted)
{
    return !wanted->types && !wanted->details && !wanted->deep_padding && !wanted->locks &&
           !wanted->parts && !wanted->savings && !wanted->order && !wanted->each_arm &&
           !wanted->listing && !wanted->offset_count && !wanted->generated && !wanted->expanded;
}

// Returns false if some type is from a snapshot.
static bool cut_into_batches(struct drawing *drawing)
{
    uint64_t rows = ROWS_PER_BATCH;

    for (size_t i = 0; i < drawing->types->count; i++) {
        const struct shape *shape = drawing->types->items[i]->shape;

        if (!shape)
            return false;
        drawing->needs_vtables |= shape->is_dynamic;
        if (rows >= ROWS_PER_BATCH) {
            VECTOR_PUSH(&drawing->starts, i);
            rows = 0;
        }
        rows += 2 + shape->row_count + shape->function_count;
    }
    VECTOR_PUSH(&drawing->starts, drawing->types->count);
    return true;
}

static void fork_inputs(struct inputs *inputs, struct batch *batch)
{
    struct inputs *fork = &batch->fork;

    *fork = *inputs;
    fork->problems = &batch->problems;
    fork->system_paths = (struct map){0};
    fork->shapes = shapes_branch(&inputs->shapes, 0);
    fork->layouts = (struct layouts){
        .shapes = &fork->shapes, .find_vtable = inputs->layouts.find_vtable, .context = fork};
}

static void batch_free(struct batch *batch, struct inputs *inputs)
{
    map_free(&batch->fork.system_paths);
    layouts_free(&batch->fork.layouts);
    shapes_close_branch(&batch->fork.shapes, &inputs->shapes);
    problems_free(&batch->problems);
    arena_free(&batch->arena);
    text_free(&batch->drawn);
}

static void draw_batch(void *context, size_t index, size_t slot)
{
    const struct drawing *drawing = context;
    struct batch *batch = &drawing->batches[slot];
    size_t first = drawing->starts.items[index];
    size_t count = drawing->starts.items[index + 1] - first;

    arena_free(&batch->arena);
    text_truncate(&batch->drawn, 0);
    batch->unknowns = ARENA_ARRAY(&batch->arena, const struct unknown_reason *, count);
    for (size_t i = 0; i < count; i++) {
        const struct report *report =
            describe_type(&batch->fork, drawing->types->items[first + i], drawing->wanted,
                          &batch->arena, &batch->unknowns[i]);

        if (report)
            drawing->drawer->draw(drawing->drawer->context, report, &batch->drawn);
    }
}

// The log of unknowns is the handle's own, in every fork.
static bool take_batch(void *context, size_t index, size_t slot)
{
    const struct drawing *drawing = context;
    struct batch *batch = &drawing->batches[slot];
    size_t first = drawing->starts.items[index];

    for (size_t i = first; i < drawing->starts.items[index + 1]; i++)
        if (batch->unknowns[i - first])
            unknown_log_add(&batch->fork, drawing->types->items[i], batch->unknowns[i - first]);
    VECTOR_EACH (problem, &batch->problems)
        VECTOR_PUSH(drawing->inputs->problems, *problem);
    batch->problems.count = 0;
    return drawing->drawer->take(drawing->drawer->context, &batch->drawn);
}

bool inputs_draw_each(struct inputs *inputs, const selection *types,
                      const struct report_options *wanted, const struct report_drawer *drawer)
{
    struct drawing drawing = {.inputs = inputs, .types = types, .wanted = wanted, .drawer = drawer};
    unsigned threads = inputs->options.read.threads;
    bool is_worthwhile = threads > 1 && is_plain_diagram(wanted) && cut_into_batches(&drawing) &&
                         drawing.starts.count > MIN_BATCHES;

    if (is_worthwhile) {
        struct pipeline pipeline = {drawing.starts.count - 1, threads, &drawing, draw_batch,
                                    take_batch};
        size_t slots = pipeline_slots(&pipeline);

        if (drawing.needs_vtables)
            index_vtable_symbols(inputs);
        drawing.batches = xcalloc(slots, sizeof *drawing.batches);
        ARRAY_EACH (batch, drawing.batches, slots)
            fork_inputs(inputs, batch);
        pipeline_run(&pipeline);
        ARRAY_EACH (batch, drawing.batches, slots)
            batch_free(batch, inputs);
        free(drawing.batches);
    }
    VECTOR_FREE(&drawing.starts);
    return is_worthwhile;
}
