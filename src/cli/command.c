#include "cli/command.h"

const struct command *const commands[] = {
    &show_command,
    &check_command,
    &diff_command,
    &locate_command,
#if WITH_LIVE
    &census_command,
    &trace_command,
    &replay_command,
#endif
    NULL,
};

const struct command *command_named(const char *word)
{
    const struct command *const *each = commands + 1;

    while (*each && !strings_equal((*each)->name, word))
        each++;
    return *each;
}

struct error *require_paths(const struct common_options *common)
{
    if (common->paths.count)
        return NULL;
    return error_with_cure(error_new(ERROR_INPUT, "no input file"),
                           "usage: layoutdump [-t TYPE | --all] FILE...; see 'layoutdump --help'");
}
