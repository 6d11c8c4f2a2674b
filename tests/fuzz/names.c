// Two lines: what a user types, and a name from an input.
#include "harness.h"

#include "abi/symbol_names.h"
#include "base/escape.h"
#include "inputs/query.h"
#include "model/spelling.h"

static void escape(const char *name)
{
    SCOPED(text_free) struct text text = {0};

    text_add_printable(&text, name);
    text_add_json(&text, name);
    text_add_markup(&text, name);
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.data[i] < ' ' || text.data[i] == 0x7f)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(free) char *both = memcpy(xcalloc(size + 1, 1), data, size);
    AUTO(free) char *typed = xstrndup(both, strcspn(both, "\n"));
    const char *name = both + strlen(typed) + (both[strlen(typed)] != '\0');
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(store_free) struct store store = {0};
    SCOPED(keywords_free) struct keywords keywords = {0};
    SCOPED(text_free) struct text canonical = {0};
    SCOPED(text_free) struct text scratch = {0};
    struct pattern pattern = pattern_new(typed, &arena);

    text_add_canonical(&canonical, name);
    store_note_inline_namespace(&store, "__cxx11");
    store_note_required_arguments(&store, text_string(&canonical), 1, 2);
    pattern_add_keywords(&pattern, &keywords);
    keywords_match(&keywords, name);
    pattern_match(&pattern, &(struct name_context){.store = &store}, text_string(&canonical));
    glob_matches_name(typed, text_string(&canonical));
    text_add_readable(&scratch, &store, text_string(&canonical));
    text_add_demangled(&scratch, name);
    structor_variant(name);
    escape(name);
    return 0;
}
