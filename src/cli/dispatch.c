#include "cli/run.h"

#include "dwarf/version.h"
#include "layoutdump.h"

#include <sys/stat.h>

static void command_version(struct run *run)
{
    text_printf(&run->output.text, "layoutdump %s (libdwarf %s)\n", LAYOUTDUMP_VERSION,
                libdwarf_version());
    run_check(run, output_commit(&run->output));
}

static struct error *refuse_to_overwrite_input(const struct options *options)
{
    struct stat output;
    struct stat input;

    if (!options->output_path || stat(options->output_path, &output) != 0 ||
        !S_ISREG(output.st_mode))
        return NULL;
    VECTOR_EACH (path, &options->inputs)
        if (stat(*path, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return error_with_cure(
                error_new(ERROR_INPUT, "%s is both an input and the output", *path),
                "give -o another name");
    return NULL;
}

static void run_command(struct run *run)
{
    static void (*const commands[COMMAND_COUNT])(struct run *) = {
        [COMMAND_SHOW] = command_show,
        [COMMAND_LOCATE] = command_locate,
        [COMMAND_CHECK] = command_check,
        [COMMAND_DIFF] = command_diff,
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
        run_check(run, output_open(run->options.output_path, &run->output)))
        run_command(run);
    output_close(&run->output);
    options_free(&run->options);
    return (int)run->code;
}
