#include "inputs/cures.h"

#include "base/text.h"

// In C, a struct that a unit only declares is one whose definition the compiler never saw.
void definition_cures_note(struct definition_cures *cures, const struct toolchain *toolchain)
{
    bool lacks_option =
        toolchain->language == LANGUAGE_CXX && !(toolchain->options & OPTION_ALL_CLASSES);

    cures->for_gcc |= lacks_option && toolchain->compiler == COMPILER_GCC;
    cures->for_clang |= lacks_option && toolchain->compiler == COMPILER_CLANG;
    cures->drops_gcc_filter |= (toolchain->options & OPTION_FEWER_STRUCTS) != 0;
}

struct error *definition_cures_add(struct error *error, const struct definition_cures *cures,
                                   const char *first)
{
    const char *with = cures->for_gcc && cures->for_clang
                           ? "-femit-class-debug-always (gcc) or -fstandalone-debug (clang)"
                       : cures->for_gcc   ? "-femit-class-debug-always"
                       : cures->for_clang ? "-fstandalone-debug"
                                          : NULL;
    SCOPED(text_free) struct text cure = {0};

    text_add(&cure, first);
    if (with)
        text_printf(&cure, ", or build with %s", with);
    if (cures->drops_gcc_filter)
        text_printf(&cure, "%s without the -femit-struct-debug option",
                    with ? " and" : ", or build");
    return error_with_cure(error, "%s", text_string(&cure));
}

// Naming an instance of a template, as a typedef or a pointer does, does not instantiate it, and
// then the compiler has no layout to describe, whatever its options.
struct error *cure_missing_definition(struct error *error, const struct store *store,
                                      const char *name)
{
    static const char pass_file[] = "pass the file that defines it (--types-from FILE)";
    struct definition_cures cures = {0};
    const struct toolchain *toolchain;

    for (size_t at = 0; (toolchain = shared_map_next(&store->toolchains, &at));)
        definition_cures_note(&cures, toolchain);
    if (!strchr(name, '<'))
        return definition_cures_add(error, &cures, pass_file);

    AUTO(free)
    char *first =
        xasprintf("if no code instantiates it, define a variable of it; else %s", pass_file);
    return definition_cures_add(error, &cures, first);
}

struct error *cure_missing_type(struct error *error, const struct store *store)
{
    bool may_add_option = !shared_map_next(&store->toolchains, &(size_t){0});
    bool has_option = false;
    bool has_rust = false;
    const struct toolchain *toolchain;

    for (size_t at = 0; (toolchain = shared_map_next(&store->toolchains, &at));) {
        has_rust |= toolchain->language == LANGUAGE_RUST;
        if (!is_c_family(toolchain))
            continue;
        has_option |= (toolchain->options & OPTION_UNUSED_TYPES) != 0;
        may_add_option |= !(toolchain->options & OPTION_UNUSED_TYPES);
    }
    if (has_rust && store->records.count == 0)
        return error_with_cure(error, "rustc describes types only at -C debuginfo=2, which is "
                                      "Cargo's `debug = true`, and only those that code uses");
    if (may_add_option)
        return error_with_cure(error, "compilers drop the types that no code uses; "
                                      "-fno-eliminate-unused-debug-types keeps them");
    if (has_option)
        return error_with_cure(error, "the build keeps unused types, so include the definition in "
                                      "one of its sources, and instantiate it if it is a template");
    return error_with_cure(
        error, "compilers drop the types that no code uses; use it in a function that is built");
}
