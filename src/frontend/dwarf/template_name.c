#include "frontend/dwarf/template_name.h"

#include "frontend/dwarf/scan/fingerprint.h"
#include "model/spelling.h"

enum {
    LOOK_AHEAD = 16,
};

static const struct template_name *parse(const char *name, struct arena *arena)
{
    struct template_name *parsed = ARENA_NEW(arena, struct template_name);
    SCOPED(text_free) struct text canonical = {0};
    SCOPED_VECTOR(struct span) arguments = {0};

    parsed->text = span_of(name);
    if (strchr(name, '<') || strchr(name, '@')) {
        text_add_canonical(&canonical, name);
        parsed->text = (struct span){
            arena_strndup(arena, text_string(&canonical), canonical.length), canonical.length};
    }

    struct span rest = part_arguments(parsed->text);
    parsed->stem = part_stem(parsed->text);
    parsed->has_arguments = rest.start != NULL;
    for (struct span argument; name_next_argument(&rest, &argument);)
        VECTOR_PUSH(&arguments, argument);
    parsed->arguments = ARENA_COPY_VECTOR(arena, &arguments);
    parsed->argument_count = arguments.count;
    return parsed;
}

static uint64_t fingerprint_of_name(const struct outline *outline, uint32_t index)
{
    return outline_known_fingerprint(outline, index, REACH_MENTION);
}

void template_names_prepare(struct outline *outline, const struct shared_set *claimed)
{
    if (outline->toolchain.language != LANGUAGE_CXX)
        return;
    VECTOR_EACH (index, &outline->landmarks) {
        uint64_t fingerprint = fingerprint_of_name(outline, *index);

        if (VECTOR_LAST(&outline->landmarks) - index >= LOOK_AHEAD)
            shared_set_prefetch(claimed, fingerprint_of_name(outline, index[LOOK_AHEAD]));
        if (fingerprint && shared_set_add(claimed, fingerprint) &&
            outline_entry(outline, *index)->name)
            map_put(&outline->template_names, *index,
                    parse(outline_entry(outline, *index)->name, &outline->name_arena));
    }
}

const struct template_name *template_name_of(const struct outline *outline, uint32_t index,
                                             struct arena *arena)
{
    const struct template_name *prepared = map_get(&outline->template_names, index);

    return prepared ? prepared : parse(outline_entry(outline, index)->name, arena);
}
