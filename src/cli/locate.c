// `layoutdump locate FILE`
#include "cli/run.h"

#include "render/location.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
};

struct locate_command_options {
    enum format format;
};

static const struct choice formats[] = {{"text", FORMAT_TEXT}, {"json", FORMAT_JSON}, {0}};

#define OWNER struct locate_command_options
// clang-format off
static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};
// clang-format on

// The first image's keys stand at the top, so that a plain file gives a plain object. The other
// members of an archive, or slices of a universal binary, follow in a list.
static void write_all(struct json *json, const struct inputs *inputs)
{
    json_begin_object(json, NULL);
    write_location(json, inputs_builds(inputs)->items[0]);
    json_break(json);
    json_begin_list(json, "other_images");
    for (size_t i = 1; i < inputs_builds(inputs)->count; i++) {
        json_begin_object(json, NULL);
        write_location(json, inputs_builds(inputs)->items[i]);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
    text_add(json->out, "\n");
}

static void run_locate(struct run *run, const void *own)
{
    const struct locate_command_options *options = own;
    AUTO(inputs_free)
    struct inputs *inputs = run_open_inputs(run, run_inputs_options(run), run->options.paths.items,
                                            run->options.paths.count);
    struct page page = run_page(run);
    bool is_any_found = false;

    VECTOR_EACH (build, inputs_builds(inputs)) {
        is_any_found |= build_load_whole(*build, &run->problems);

        if (options->format == FORMAT_TEXT)
            draw_location(&page, *build);
    }
    if (options->format == FORMAT_JSON && inputs_builds(inputs)->count)
        write_all(&(struct json){.out = &run->output.text}, inputs);
    if (inputs_builds(inputs)->count)
        run_check(run, output_commit(&run->output));
    VECTOR_EACH (path, inputs_snapshot_paths(inputs))
        print_note("%s: is a snapshot, which has no debug info to locate", *path);
    if (!is_any_found)
        run_raise(run, EXIT_NOTHING);
    run_report_problems(run, &run->problems);
}

static struct error *validate(const struct common_options *common, const void *own)
{
    (void)own;
    return require_paths(common);
}

const struct command locate_command = {
    .name = "locate",
    .summary = "show the search for debug info",
    .usage = STRINGS("[OPTION]... FILE..."),
    .description = "Shows a file's identity, each place where its debug info was looked for, and "
                   "what was found there.",
    .examples = STRINGS("layoutdump locate /usr/bin/app",
                        "layoutdump locate --debug-dir symbols --format json app"),
    .tables = TABLES(&debug_file_options, OPTION_TABLE("General", format_specs), &output_options,
                     &general_options),
    .defaults = &(const struct locate_command_options){0},
    .options_size = sizeof(struct locate_command_options),
    .validate = validate,
    .run = run_locate,
};
