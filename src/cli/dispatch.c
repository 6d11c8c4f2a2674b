#include "cli/run.h"

#include "layoutdump.h"

static void command_version(struct run *run)
{
    text_printf(&run->output.text, "layoutdump %s", LAYOUTDUMP_VERSION);
    for (const struct frontend *const *each = frontends; *each; each++)
        if ((*each)->library_name)
            text_printf(&run->output.text, " (%s %s)", (*each)->library_name,
                        (*each)->library_version());
    text_add(&run->output.text, "\n");
    run_check(run, output_commit(&run->output));
}

static struct error *refuse_to_overwrite_input(const struct options *options)
{
    if (!options->output_path || !file_exists(options->output_path))
        return NULL;
    const char *clash =
        options->core_path && files_are_same(options->core_path, options->output_path)
            ? options->core_path
            : NULL;
    VECTOR_EACH (path, &options->paths)
        clash = files_are_same(*path, options->output_path) ? *path : clash;
    return clash ? error_with_cure(
                       error_new(ERROR_INPUT, "%s is both an input and the output", clash),
                       "give -o another name")
                 : NULL;
}

static void run_command(struct run *run)
{
    static void (*const commands[COMMAND_COUNT])(struct run *) = {
        [COMMAND_SHOW] = command_show,     [COMMAND_LOCATE] = command_locate,
        [COMMAND_CHECK] = command_check,   [COMMAND_DIFF] = command_diff,
        [COMMAND_CENSUS] = command_census, [COMMAND_TRACE] = command_trace,
        [COMMAND_REPLAY] = command_replay,
    };

    if (run->options.wants_help)
        command_help(run);
    else if (run->options.wants_version)
        command_version(run);
    else
        commands[run->options.command](run);
}

int run_command_line(struct run *run, int count, char **arguments)
{
    if (run_check(run, options_parse(count, arguments, &run->options)) &&
        run_check(run, refuse_to_overwrite_input(&run->options)) &&
        run_check(
            run, // A trace is written by the program itself.
            output_open(run->options.command == COMMAND_TRACE ? NULL : run->options.output_path,
                        &run->output)))
        run_command(run);
    output_close(&run->output);
    options_free(&run->options);
    problems_free(&run->problems);
    return run->code ? (int)run->code : run->program_code;
}
