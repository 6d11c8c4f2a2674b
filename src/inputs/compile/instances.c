#include "inputs/compile/instances.h"

#include "base/hash.h"
#include "inputs/lookup.h"

#include <inttypes.h>

bool is_type_name(const char *typed)
{
    for (const char *at = typed; *at; at++)
        if (!is_name_character(*at) && !strchr(" :<>,*&()[]+-.'", *at))
            return false;
    return !is_surely_glob(typed) && !strstr(typed, "<lambda") && !strstr(typed, "<unnamed") &&
           !strstr(typed, "<coroutine");
}

const char *instance_alias(const char *typed, struct arena *arena)
{
    return arena_printf(arena, "layoutdump_instance_%" PRIx64, hash_string(typed));
}

// Past a comment, a literal or a line for the preprocessor; `at` itself for anything else.
static const char *skip_non_code(const char *at)
{
    if (starts_with(at, "/*"))
        return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);

    const char *ends = starts_with(at, "//") || *at == '#' ? "\n"
                       : *at == '"'                        ? "\"\n"
                       : *at == '\''                       ? "'\n"
                                                           : NULL;
    if (!ends)
        return at;
    for (at++; *at && !strchr(ends, *at); at++)
        at += at[0] == '\\' && at[1];
    return at + (*at != '\0');
}

static const char *skip_name(const char *at, const char *others)
{
    while (*at && (is_name_character(*at) || strchr(others, *at)))
        at++;
    return at;
}

// Each is written "::a::b". This reads no C++, only `namespace NAME {` and braces.
static void list_namespaces(const char *at, struct arena *arena, string_list *namespaces)
{
    AUTO(free) string_list open = {0}; // for each open brace, the namespace inside it

    VECTOR_PUSH(&open, "");
    while (*at) {
        const char *word_end = skip_name(at, "");
        const char *name = word_end + strspn(word_end, " \t\r\n");
        const char *name_end = word_end > at ? skip_name(name, ":") : name;
        const char *after = name_end + strspn(name_end, " \t\r\n");
        const char *outer = *VECTOR_LAST(&open);

        if (span_is(span_between(at, word_end), "namespace") && name_end > name && *after == '{') {
            VECTOR_PUSH(&open,
                        arena_printf(arena, "%s::%.*s", outer, (int)(name_end - name), name));
            string_list_add_once(namespaces, *VECTOR_LAST(&open));
            word_end = after + 1;
        } else if (*at == '{') {
            VECTOR_PUSH(&open, outer);
        } else if (*at == '}' && open.count > 1) {
            open.count--;
        }
        at = word_end > at ? word_end : MAX(skip_non_code(at), at + 1);
    }
}

// Each is opened anew first, in case an #if has hidden it from the compiler.
static void add_using_directives(struct text *code, struct bytes header)
{
    SCOPED(arena_free) struct arena arena = {0};
    AUTO(free) string_list namespaces = {0};

    VECTOR_PUSH(&namespaces, "::std");
    list_namespaces(arena_strndup(&arena, (const char *)header.data, header.size), &arena,
                    &namespaces);
    VECTOR_EACH (name, &namespaces) {
        struct span rest = span_of(*name + strlen("::"));
        size_t depth = 0;

        for (struct span part; name_next_part(&rest, &part); depth++)
            text_printf(code, "namespace %.*s { ", (int)part.length, part.start);
        while (depth-- > 0)
            text_add(code, "}");
        text_printf(code, " namespace layoutdump_scope { using namespace %s; }\n", *name);
    }
}

void text_add_instantiations(struct text *code, const string_list *names, struct bytes header)
{
    SCOPED(arena_free) struct arena arena = {0};

    if (header.size)
        add_using_directives(code, header);
    text_add(code, "namespace layoutdump_scope {\n");
    for (size_t i = 0; i < names->count; i++) {
        const char *alias = instance_alias(names->items[i], &arena);

        text_printf(code,
                    "void use_%zu() { typedef\n#line 1 \"<-t>\"\n%s\n"
                    "%s; %s *p = 0; (void)sizeof *p; }\n",
                    i, names->items[i], alias, alias);
    }
    text_add(code, "}\n");
}
