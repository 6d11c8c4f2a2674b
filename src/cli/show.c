// `layoutdump SELECT [VIEW] FILE...`
#include "cli/run.h"

#include "render/diagram.h"
#include "snapshot/write.h"

static void note_conflicts(const selection *chosen)
{
    VECTOR_EACH (selected, chosen)
        if ((*selected)->is_named && (*selected)->layout_number == 2)
            print_note("conflict: '%s' has %zu different layouts", (*selected)->name,
                       (*selected)->layout_count);
}

static void print_types(struct run *run, struct program *program, const selection *chosen)
{
    const struct options *options = &run->options;
    bool is_json = options->format == FORMAT_JSON;
    struct page page = {.out = &run->output.text, .is_hex = options->is_hex};
    struct json json = {.out = &run->output.text};
    struct wishes wishes = {
        .types = is_json,
        .deep_padding = is_json,
        .vftables = !options->hides_vftables,
        .generated = options->shows_generated,
    };

    if (is_json)
        snapshot_begin(&json);
    for (size_t i = 0; i < chosen->count && output_flush(&run->output); i++) {
        SCOPED(arena_free) struct arena arena = {0};
        const struct report *report = program_report(program, chosen->items[i], &wishes, &arena);

        if (report && is_json)
            snapshot_write_type(&json, report);
        else if (report)
            draw_type(&page, report);
    }
    if (is_json)
        snapshot_end(&json);
    run_check(run, output_commit(&run->output));
}

void command_show(struct run *run)
{
    const struct options *options = &run->options;
    AUTO(program_free)
    struct program *program = run_open_program(run, options->inputs.items, options->inputs.count);
    AUTO(free) selection chosen = {0};

    program_select(program, &options->query, &chosen);
    if (chosen.count)
        print_types(run, program, &chosen);
    if (!run->output.failure) {
        note_conflicts(&chosen);
        program_explain_unknowns(program);
    }
    run_drain(run, program);
}
