// From the command line to the command, and to its exit code.
#include "base/path.h"
#include "cli/command_line.h"
#include "cli/help.h"
#include "cli/hints.h"
#include "layoutdump.h"

#include <unistd.h>

static void text_add_version(struct text *out)
{
    text_printf(out, "layoutdump %s", LAYOUTDUMP_VERSION);
    for (const struct frontend *const *each = frontends; *each; each++)
        if ((*each)->library_name)
            text_printf(out, " (%s %s)", (*each)->library_name, (*each)->library_version());
    text_add(out, "\n");
}

static void print_help_or_version(struct run *run)
{
    if (run->options.wants_help)
        text_add_help(&run->output.text, run->command);
    else
        text_add_version(&run->output.text);
    run_check(run, output_commit(&run->output));
}

// A baseline need not exist yet, so paths are compared as well as files.
static struct error *refuse_to_overwrite(const string_list *paths, const char *output)
{
    AUTO(free) char *absolute_output = path_absolute(output);

    VECTOR_EACH (path, paths) {
        AUTO(free) char *absolute = path_absolute(*path);

        if (file_exists(output)
                ? files_are_same(*path, output)
                : access(output, F_OK) != 0 && strings_equal(absolute, absolute_output))
            return output_clash(*path);
    }
    return NULL;
}

static struct error *open_output(struct run *run)
{
    const char *path = run->options.output_path;

    if (path && (file_exists(path) || !run->command->runs_program))
        PASS(refuse_to_overwrite(&run->options.paths, path));
    if (path)
        PASS(refuse_to_overwrite(&run->named_files, path));
    return output_open(run->command->runs_program ? NULL : path, &run->output);
}

static void run_command(struct run *run)
{
    run->command->run(run, run->own_options);

    // This comes last, since the layouts of the files that do exist may fill the screen.
    bool takes_only_files = run->command == &show_command || run->command == &check_command;
    const char *type = takes_only_files && run->code == EXIT_BAD_INPUT
                           ? find_type_among_paths(&run->options)
                           : NULL;
    if (type)
        print_note("if '%s' is a type, name it with -t: -t '%s'", type, type);
}

int run_command_line(struct run *run, int count, char **arguments)
{
    if (run_check(run, command_line_parse(run, count, arguments)) &&
        run_check(run, open_output(run))) {
        if (run->options.wants_help || run->options.wants_version)
            print_help_or_version(run);
        else
            run_command(run);
    }
    output_close(&run->output);
    command_line_free(run);
    problems_free(&run->problems);
    return run->code ? (int)run->code : run->program_code;
}
