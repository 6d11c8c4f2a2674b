#include "cli/advice.h"

#include "inputs/patching.h"

#define OWNER struct common_options

// clang-format off
static const struct option_spec specs[] = {
    {"keep", 0, "MEMBER", "no member may move across this one; repeatable", LIST(kept_members)},
    {"ignore-intent", 0, NULL, "the smallest order, even if it moves what was placed on purpose",
     FLAG(ignores_intent)},
};
// clang-format on

const struct option_table advice_option_table = {"Advice", specs, ARRAY_LENGTH(specs), true};

struct advice_options run_advice_options(const struct run *run)
{
    return (struct advice_options){run->options.kept_members.items, run->options.kept_members.count,
                                   run->options.ignores_intent};
}

bool run_check_advice_options(struct run *run, struct inputs *inputs, const selection *chosen,
                              bool wants_patch)
{
    const string_list *snapshots = inputs_snapshot_paths(inputs);
    bool is_well = true;

    if (snapshots->count &&
        (wants_patch || run->options.kept_members.count || run->options.ignores_intent))
        return run_check(
            run,
            error_new(
                ERROR_INPUT,
                "%s: --keep, --ignore-intent and --format patch need the objects, not a snapshot",
                snapshots->items[0]));
    if (wants_patch && run->output.path && inputs_have_source(inputs, run->output.path))
        return run_check(
            run,
            error_with_cure(error_new(ERROR_INPUT, "%s: is a source file, and is left as it is",
                                      run->output.path),
                            "write the patch elsewhere, and apply it with patch -p1"));
    VECTOR_EACH (name, &run->options.kept_members)
        if (!inputs_have_member(inputs, chosen, *name))
            is_well = run_check(
                run,
                error_with_cure(
                    error_new(ERROR_INPUT, "--keep: no selected type has a member '%s'", *name),
                    "give the name of one of a type's own members, without the type"));
    return is_well;
}

void run_print_patch(struct run *run, struct inputs *inputs, const selection *chosen,
                     const struct report_options *wanted)
{
    struct patch_counts counts = inputs_write_patch(inputs, chosen, wanted, &run->output.text);
    struct error *summary = error_new(ERROR_NOTHING, "%zu type%s patched, %zu declined",
                                      counts.patched, plural(counts.patched), counts.declined);
    if (counts.patched)
        error_with_cure(
            summary, "no debug info shows what else depends on the order, so look for positional "
                     "and designated initialisers, structured bindings, casts, and copies of "
                     "the layout in files, on the wire or in other builds");
    problems_add_note(&run->problems, summary);
}
