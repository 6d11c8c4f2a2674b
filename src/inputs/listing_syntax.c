#include "inputs/listing_syntax.h"

#include "advice/declaration.h"
#include "layout/extent.h"
#include "model/name_match.h"
#include "model/type_text.h"

#include <inttypes.h>

enum {
    MAX_ENUM_LINE = 40, // longer lists of enumerators get a line for each
};

static const char *keep(const struct syntax *syntax, const struct text *text)
{
    return arena_strdup(syntax->arena, text_string(text));
}

static bool is_tuple_field(const struct syntax *syntax, const char *name)
{
    const char *number = name ? after_prefix(name, "__") : NULL;

    return syntax->language == LANGUAGE_RUST && number && *number &&
           !number[strspn(number, "0123456789")];
}

bool syntax_is_tuple(const struct syntax *syntax, const struct record *record)
{
    ARRAY_EACH (member, record->members, record->member_count)
        if (!is_tuple_field(syntax, member->name))
            return false;
    return record->member_count > 0;
}

// Fields are listed in the order of their offsets, so those of a tuple need their numbers.
static const char *rust_field_prefix(const struct syntax *syntax, const char *name)
{
    return is_tuple_field(syntax, name) ? arena_printf(syntax->arena, "/* .%s */ ", name + 2)
                                        : arena_printf(syntax->arena, "%s: ", name ? name : "_");
}

struct declarator syntax_declarator(const struct syntax *syntax, const struct member *member,
                                    const struct type *core)
{
    struct declaration_scope scope = {&syntax->inputs->shapes, &syntax->inputs->store,
                                      syntax->record};
    SCOPED(text_free) struct text before = {0};
    SCOPED(text_free) struct text after = {0};

    text_add_declarator(&before, &after, &scope, member, core);
    if (is_tuple_field(syntax, member->name))
        text_insert(&before, 0, rust_field_prefix(syntax, member->name));
    return (struct declarator){keep(syntax, &before), keep(syntax, &after)};
}

struct declarator syntax_expanded_declarator(const struct syntax *syntax,
                                             const struct member *member)
{
    const char *name = member->name;
    unsigned qualifiers = 0;

    if (syntax->language == LANGUAGE_RUST)
        return (struct declarator){rust_field_prefix(syntax, name), ""};
    if (syntax->language == LANGUAGE_GO)
        return (struct declarator){arena_printf(syntax->arena, "%s ", name ? name : "_"), ""};
    type_bare_qualified(member->type, &qualifiers);
    return (struct declarator){arena_printf(syntax->arena, "%s%s",
                                            qualifiers & QUALIFIER_CONST ? "const " : "",
                                            qualifiers & QUALIFIER_VOLATILE ? "volatile " : ""),
                               name ? arena_printf(syntax->arena, " %s", name) : ""};
}

const char *syntax_readable(const struct syntax *syntax, const char *name)
{
    SCOPED(text_free) struct text readable = {0};

    text_add_readable(&readable, &syntax->inputs->store, name);
    return keep(syntax, &readable);
}

// The name of a class that is opened goes into a comment, since C would take it for a second
// definition.
const char *syntax_opening(const struct syntax *syntax, const struct record *record,
                           const char *name)
{
    SCOPED(text_free) struct text opening = {0};

    if (syntax->language == LANGUAGE_RUST)
        return arena_printf(syntax->arena, "%s%s", name ? name : "_",
                            syntax_is_tuple(syntax, record) ? "(" : " {");
    text_add(&opening, record_kind_name(record->kind));
    if (name) {
        text_add(&opening, " /* ");
        text_add_commented(&opening, syntax_readable(syntax, name));
        text_add(&opening, " */");
    }
    text_add(&opening, " {");
    return keep(syntax, &opening);
}

static const char *attribute(const struct syntax *syntax, bool is_packed, uint64_t aligned)
{
    if (!aligned)
        return is_packed ? " __attribute__((packed))" : "";
    return arena_printf(syntax->arena, " __attribute__((%saligned(%" PRIu64 ")))",
                        is_packed ? "packed, " : "", aligned);
}

const char *syntax_attributes(const struct syntax *syntax, const struct shape *shape,
                              const struct record_plan *plan)
{
    const struct toolchain *toolchain = shape->record->toolchain;

    if (!is_c_family(toolchain))
        return "";

    const char *stated =
        plan ? attribute(syntax, plan->is_packed && !plan->is_under_pragma, plan->aligned)
             : attribute(syntax, shape->is_packed, shape->record->stated_align);
    // So that the declaration needs no -mms-bitfields.
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (member->bit_size && toolchain->swaps_bit_field_rules &&
            toolchain_has_microsoft_bit_fields(toolchain))
            return arena_printf(syntax->arena, " __attribute__((ms_struct))%s", stated);
    return stated;
}

void syntax_finish_member(const struct syntax *syntax, const struct planned_member *plan,
                          struct listing_row *row)
{
    const char **last_line = row->closing ? &row->closing : &row->text;
    // The standard's keyword can only raise an alignment.
    bool is_standard = !plan->is_packed && plan->aligned > highest_bit(plan->align);

    if (is_standard)
        row->text = arena_printf(syntax->arena, "%s(%" PRIu64 ") %s",
                                 syntax->language == LANGUAGE_C ? "_Alignas" : "alignas",
                                 plan->aligned, row->text);
    *last_line = arena_printf(syntax->arena, "%s%s%s", *last_line,
                              is_standard ? "" : attribute(syntax, plan->is_packed, plan->aligned),
                              syntax->language == LANGUAGE_RUST ? ","
                              : syntax->language == LANGUAGE_GO ? ""
                                                                : ";");
    row->filler = plan->filler;
}

// Rust and Go declare a type by its own name alone, without its module or package.
static const char *own_name(const struct syntax *syntax, const char *name)
{
    const char *own = name;

    if (syntax->language == LANGUAGE_RUST)
        return is_name_character(*name) ? name_last_part(span_of(name), NULL).start : name;
    for (const char *at = name; *at && !strchr("[ ", *at); at++)
        own = *at == '.' ? at + 1 : own;
    return own;
}

static void enclose_c_type(const struct syntax *syntax, const struct record *record,
                           const char *name, const char *attributes, struct listing_row *whole)
{
    SCOPED(text_free) struct text heading = {0};
    bool has_tag = record->naming == NAMED_BY_TAG;
    bool is_typedef = !has_tag && record->naming != NAMED_BY_USE;

    name = syntax_readable(syntax, name);
    text_printf(&heading, "%s%s%s%s", is_typedef ? "typedef " : "", record_kind_name(record->kind),
                has_tag ? " " : "", has_tag ? name : "");
    ARRAY_EACH (base, record->bases, record->base_count)
        text_printf(&heading, "%s%s%s", base == record->bases ? " : " : ", ",
                    base->is_virtual ? "virtual " : "",
                    syntax_readable(syntax, base->type->name ? base->type->name : "?"));
    whole->text = arena_printf(syntax->arena, "%s {", heading.data);
    whole->closing = arena_printf(syntax->arena, "}%s%s%s;", attributes, is_typedef ? " " : "",
                                  is_typedef ? name : "");
    if (!has_tag && !is_typedef)
        whole->note = name;
}

void syntax_enclose_type(const struct syntax *syntax, const struct shape *shape, const char *name,
                         const char *attributes, struct listing_row *whole)
{
    const struct record *record = shape->record;
    bool is_tuple = syntax_is_tuple(syntax, record);

    if (syntax->language != LANGUAGE_RUST && syntax->language != LANGUAGE_GO) {
        enclose_c_type(syntax, record, name, attributes, whole);
        return;
    }

    const char *own = own_name(syntax, name);
    if (syntax->language == LANGUAGE_GO)
        whole->text = arena_printf(syntax->arena, "type %s struct {", own);
    else
        whole->text = arena_printf(syntax->arena, "%s %s%s",
                                   record->variant_count ? "enum" : record_kind_name(record->kind),
                                   own, is_tuple ? "(" : " {");
    whole->closing = is_tuple ? ");" : "}";
    whole->note = own == name ? NULL : name;
}

static bool is_signed_enum(const struct type *type)
{
    return type->target && type_bare(type->target)->scalar == SCALAR_SIGNED;
}

// A value has only as many bits as its enum.
static int64_t signed_value(uint64_t value, uint64_t size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);

    return (int64_t)(((value & (2 * sign - 1)) ^ sign) - sign);
}

// The size that `packed` would give the enum: the least that holds its values.
static uint64_t packed_enum_size(const struct type *type, uint64_t size)
{
    uint64_t magnitudes = 0;
    bool has_negative = false;
    uint64_t packed = 1;

    ARRAY_EACH (enumerator, type->enumerators, type->enumerator_count) {
        bool is_negative = is_signed_enum(type) && signed_value(enumerator->value, size) < 0;

        has_negative |= is_negative;
        magnitudes |=
            is_negative ? ~(uint64_t)signed_value(enumerator->value, size) : enumerator->value;
    }
    while (packed < 8 && magnitudes >> (8 * packed - has_negative))
        packed *= 2;
    return packed;
}

static void list_enumerators(const struct syntax *syntax, const struct type *type, uint64_t size,
                             struct listing_row *row)
{
    uint64_t implied = 0;

    row->rows = ARENA_ARRAY(syntax->arena, struct listing_row, type->enumerator_count);
    ARRAY_EACH (enumerator, type->enumerators, type->enumerator_count) {
        SCOPED(text_free) struct text line = {0};

        text_add(&line, enumerator->name ? enumerator->name : "?");
        if (enumerator->value != implied && is_signed_enum(type))
            text_printf(&line, " = %" PRId64, signed_value(enumerator->value, size));
        else if (enumerator->value != implied)
            text_printf(&line, " = %" PRIu64 "%s", enumerator->value,
                        enumerator->value > INT64_MAX ? "u" : "");
        text_add(&line, ",");
        implied = enumerator->value + 1;
        row->rows[row->row_count++] =
            (struct listing_row){.kind = LISTING_TEXT, .text = keep(syntax, &line)};
    }
}

static const char *integer_type(uint64_t size, bool is_signed)
{
    const char *type = size == 1   ? "unsigned char"
                       : size == 2 ? "unsigned short"
                       : size == 4 ? "unsigned int"
                                   : "unsigned long long";

    return is_signed ? type + strlen("un") : type;
}

void syntax_write_enum(const struct syntax *syntax, const struct type *type,
                       struct declarator declarator, bool may_define, struct listing_row *row)
{
    SCOPED(text_free) struct text line = {0};
    uint64_t size = type_size(&syntax->inputs->shapes, type);
    uint64_t packed = size >= 1 && size <= 8 ? packed_enum_size(type, size) : 0;

    if (!may_define || !type->enumerator_count || !packed ||
        (size != packed && size != MAX(packed, 4))) {
        row->text = arena_printf(syntax->arena, "%s%s%s", declarator.before,
                                 integer_type(size, is_signed_enum(type)), declarator.after);
        row->note = "a nameless enum";
        return;
    }

    const char *opening = arena_printf(syntax->arena, "%senum%s {", declarator.before,
                                       attribute(syntax, size < 4, 0));
    list_enumerators(syntax, type, size, row);
    ARRAY_EACH (enumerator, row->rows, row->row_count)
        text_printf(&line, " %s", enumerator->text);
    if (line.length > MAX_ENUM_LINE) {
        row->text = opening;
        row->closing = arena_printf(syntax->arena, "}%s", declarator.after);
        return;
    }
    text_truncate(&line, line.length - strlen(","));
    row->text = arena_printf(syntax->arena, "%s%s }%s", opening, line.data, declarator.after);
    row->row_count = 0;
}
