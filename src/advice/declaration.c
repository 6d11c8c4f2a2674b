#include "advice/declaration.h"

#include "advice/local_names.h"
#include "layout/extent.h"
#include "model/name.h"
#include "model/type_text.h"

#include <inttypes.h>

#define AS_WRITTEN "/* as it is written now */"

enum {
    MAX_DECLARATION_LENGTH = 1 << 16,
};

const struct type *nameless_core(const struct type *type)
{
    while (!type->name && type->target)
        type = type->target;
    return (type->kind == TYPE_RECORD || type->kind == TYPE_ENUM) && type->naming >= NAMED_BY_USE
               ? type
               : NULL;
}

struct namer_context {
    const struct declaration_scope *scope;
    const struct type *core; // until it has been met
    size_t core_position;
};

// In C++ a member or a function of the same name hides a tag, as POSIX's stat() does.
static bool is_hidden_tag(const struct record *record, const char *name)
{
    static const char *const functions[] = {"stat",    "stat64",    "statx",    "statfs",
                                            "statvfs", "sigaction", "timezone", "flock",
                                            "sysinfo", "mallinfo"};

    ARRAY_EACH (member, record->members, record->member_count)
        if (strings_equal(member->name, name))
            return true;
    for (size_t i = 0; i < ARRAY_LENGTH(functions); i++)
        if (strings_equal(functions[i], name))
            return true;
    return false;
}

static void add_type_name(void *data, struct text *text, const struct type *type)
{
    struct namer_context *context = data;
    const struct declaration_scope *scope = context->scope;
    SCOPED(text_free) struct text name = {0};

    if (type == context->core) {
        context->core = NULL;
        context->core_position = text->length;
        return;
    }
    text_add_local_name(&name, scope->store, scope->record, type->name ? type->name : "?");
    if ((type->kind == TYPE_RECORD || type->kind == TYPE_ENUM) && type->naming == NAMED_BY_TAG &&
        (type->toolchain->language == LANGUAGE_C || is_hidden_tag(scope->record, name.data)))
        text_printf(text, "%s ",
                    type->kind == TYPE_ENUM ? "enum" : record_kind_name(type->record_kind));
    text_add(text, text_string(&name));
    // clang leaves the width out of the name.
    if (type->kind == TYPE_SCALAR && ends_with(text_string(&name), "_BitInt"))
        text_printf(text, "(%" PRIu64 " /* or fewer */)", 8 * type->stated_size);
}

static void add_rust_type(struct text *text, const struct declaration_scope *scope,
                          const struct type *type)
{
    if (!type->name && type->kind == TYPE_ARRAY) {
        text_add(text, "[");
        add_rust_type(text, scope, type->target);
        text_printf(text, "; %" PRIu64 "]", type->count == UNKNOWN ? 0 : type->count);
    } else {
        text_add_local_name(text, scope->store, scope->record, type->name ? type->name : "_");
    }
}

static void add_go_field(struct text *text, const struct declaration_scope *scope,
                         const struct member *member)
{
    const struct type *type = member->type;

    if (!member->is_embedded)
        text_printf(text, "%s ", member->name ? member->name : "_");
    // Go names every type in its debug info, but the model keeps no name for an array.
    for (; !type->name && type->target; type = type->target)
        if (type->kind == TYPE_ARRAY)
            text_printf(text, "[%" PRIu64 "]", type->count == UNKNOWN ? 0 : type->count);
        else if (type->kind == TYPE_POINTER)
            text_add(text, "*");
    text_add_local_name(text, scope->store, scope->record, type->name ? type->name : "?");
}

void text_add_declarator(struct text *before, struct text *after,
                         const struct declaration_scope *scope, const struct member *member,
                         const struct type *core)
{
    struct namer_context context = {scope, core, 0};

    if (scope->record->toolchain->language == LANGUAGE_GO) {
        add_go_field(before, scope, member);
        return;
    }
    if (scope->record->toolchain->language == LANGUAGE_RUST) {
        // The fields of a tuple struct are called __0, __1 and so on.
        if (member->name && !starts_with(member->name, "__"))
            text_printf(before, "%s: ", member->name);
        add_rust_type(before, scope, member->type);
        return;
    }
    text_add_declaration_with(before, member->type, member->name,
                              &(struct type_namer){add_type_name, &context});
    if (member->bit_size)
        text_printf(before, " : %" PRIu64, member->bit_size);
    if (core && !context.core) {
        text_add(after, text_string(before) + context.core_position);
        text_truncate(before, context.core_position);
    }
}

static void add_alignas(struct text *text, const struct declaration_scope *scope, uint64_t align)
{
    text_printf(text, "%s(%" PRIu64 ") ",
                scope->record->toolchain->language == LANGUAGE_C ? "_Alignas" : "alignas", align);
}

// The enumerators are not at hand, so an integer of the same size stands in.
static void add_enum_stand_in(struct text *text, const struct declaration_scope *scope,
                              const struct type *type)
{
    uint64_t size = type_size(scope->shapes, type);

    if (type->target)
        text_add_type(text, type->target, TYPE_WITHOUT_TYPEDEFS);
    else
        text_add(text, size == 1 ? "char" : size == 2 ? "short" : size == 8 ? "long long" : "int");
    text_add(text, " /* the enum, as it is written now */");
}

// Debug info lacks unnamed bit-fields and packing, so bytes of the same alignment stand in for a
// body that has them. `offset` makes their name unique.
static void add_body(struct text *text, const struct declaration_scope *scope,
                     const struct type *type, uint64_t offset)
{
    const struct shape *shape = shape_of_type(scope->shapes, type);

    text_add(text, type->record_kind == RECORD_UNION ? "union { " : "struct { ");
    if (!shape) {
        text_add(text, AS_WRITTEN " }");
    } else if (shape->is_packed || shape->has_unexplained_gap || shape->record->base_count ||
               shape->is_dynamic || text->length > MAX_DECLARATION_LENGTH) {
        add_alignas(text, scope, lowest_bit(shape->align));
        text_printf(text, "char bytes_at_%" PRIu64 "[%" PRIu64 "]; " AS_WRITTEN " }", offset,
                    shape->record->size);
    } else {
        ARRAY_EACH (member, shape->record->members, shape->record->member_count) {
            text_add_member_declaration(text, scope, member);
            text_add(text, " ");
        }
        text_add(text, "}");
        if (shape->record->stated_align)
            text_printf(text, " __attribute__((aligned(%" PRIu64 ")))",
                        shape->record->stated_align);
    }
}

void text_add_member_declaration(struct text *text, const struct declaration_scope *scope,
                                 const struct member *member)
{
    enum language language = scope->record->toolchain->language;
    SCOPED(text_free) struct text after = {0};

    if (language == LANGUAGE_GO || language == LANGUAGE_RUST) {
        text_add_declarator(text, &after, scope, member, NULL);
        text_add(text, language == LANGUAGE_RUST ? "," : "");
        return;
    }

    const struct type *core = nameless_core(member->type);
    if (member->stated_align > lowest_bit(type_align(scope->shapes, member->type)))
        add_alignas(text, scope, member->stated_align);
    text_add_declarator(text, &after, scope, member, core);
    if (core && core->kind == TYPE_ENUM)
        add_enum_stand_in(text, scope, core);
    else if (core)
        add_body(text, scope, core, member->bit_offset / 8);
    text_printf(text, "%s;", text_string(&after));
}

const struct member *first_named_member(struct shapes *shapes, const struct member *member)
{
    const struct shape *shape = member->name ? NULL : shape_of_type(shapes, member->type);

    return shape && shape->record->member_count ? first_named_member(shapes, shape->record->members)
                                                : member;
}

const char *member_label(const struct declaration_scope *scope, const struct member *member,
                         struct arena *arena)
{
    const char *name = first_named_member(scope->shapes, member)->name;

    // Go allows any number of fields called _.
    if (!name || (scope->record->toolchain->language == LANGUAGE_GO && strings_equal(name, "_")))
        return arena_printf(arena, "(%s at offset %" PRIu64 ")", name ? name : "member",
                            member->bit_offset / 8);
    if (member->name)
        return name;
    return arena_printf(arena, "(%s with %s)",
                        record_kind_name(type_bare(member->type)->record_kind), name);
}

const char *local_name_of_record(const struct declaration_scope *scope, struct arena *arena)
{
    const struct record *record = scope->record;
    SCOPED(text_free) struct text name = {0};

    if (record->naming >= NAMED_BY_USE || strstr(record->name, "<lambda") ||
        record->toolchain->language == LANGUAGE_GO)
        return NULL;
    text_add_spellable_name(&name, scope->store, record->name);

    // Only its own scope may name a type that is private, or that lies in a nameless one.
    const char *written = text_string(&name);
    if (record->is_hidden || strstr(written, "<unnamed") || !is_c_family(record->toolchain))
        written = name_last_part(span_of(written), NULL).start;
    if (is_c_family(record->toolchain) && record->naming == NAMED_BY_TAG && !strpbrk(written, ":<"))
        return arena_printf(arena, "%s %s", record_kind_name(record->kind), written);
    return arena_strdup(arena, written);
}
