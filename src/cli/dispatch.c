// From the command line to the command, and to its exit code.
#include "cli/command_line.h"
#include "cli/help.h"
#include "cli/hints.h"
#include "layoutdump.h"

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

static struct error *open_output(struct run *run)
{
    VECTOR_EACH (path, &run->options.paths)
        PASS(run_refuse_to_overwrite(run, *path));
    return output_open(run->command->runs_program ? NULL : run->options.output_path, &run->output);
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
