#include "advice/declaration.h"

#include "layout/extent.h"
#include "model/type_text.h"

enum {
    MAX_DECLARATION_LENGTH = 1 << 16,
};

// The type at the core of a declarator, if the source gave it no name.
static const struct type *nameless_core(const struct type *type)
{
    while (!type->name && type->target)
        type = type->target;
    return (type->kind == TYPE_RECORD || type->kind == TYPE_ENUM) && type->naming >= NAMED_BY_USE
               ? type
               : NULL;
}

static void add_body(struct text *text, struct shapes *shapes, const struct type *type)
{
    const struct shape *shape = shape_of_type(shapes, type);

    text_add(text, type->kind == TYPE_ENUM             ? "enum { "
                   : type->record_kind == RECORD_UNION ? "union { "
                                                       : "struct { ");
    // DWARF lacks enumerators' spellings, unnamed bit-fields and packing.
    if (!shape || shape->is_packed || shape->has_unexplained_gap ||
        text->length > MAX_DECLARATION_LENGTH) {
        text_add(text, "/* as it is written now */ }");
        return;
    }
    ARRAY_EACH (member, shape->record->members, shape->record->member_count) {
        text_add_member_declaration(text, shapes, member);
        text_add(text, " ");
    }
    text_add(text, "}");
    if (shape->record->stated_align)
        text_printf(text, " __attribute__((aligned(%llu)))",
                    (unsigned long long)shape->record->stated_align);
}

void text_add_member_declaration(struct text *text, struct shapes *shapes,
                                 const struct member *member)
{
    enum language language = member->type->toolchain->language;
    const struct type *core = nameless_core(member->type);
    SCOPED(text_free) struct text plain = {0};

    if (language == LANGUAGE_GO) {
        text_printf(text, "%s ", member->name ? member->name : "_");
        text_add_type(text, member->type, TYPE_AS_DECLARED);
        return;
    }
    if (member->stated_align > lowest_bit(type_align(shapes, member->type)))
        text_printf(text, "%s(%llu) ", language == LANGUAGE_C ? "_Alignas" : "alignas",
                    (unsigned long long)member->stated_align);
    text_add_declaration(&plain, member->type, member->name, TYPE_AS_SOURCE);

    const char *rest = text_string(&plain);
    const char *made_up = core ? strstr(rest, core->name) : NULL;
    if (made_up) {
        text_add_span(text, rest, (size_t)(made_up - rest));
        add_body(text, shapes, core);
        rest = made_up + strlen(core->name);
    }
    text_add(text, rest);
    if (member->bit_size)
        text_printf(text, " : %llu", (unsigned long long)member->bit_size);
    text_add(text, ";");
}
