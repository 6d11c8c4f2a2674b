// A declarator wraps round its name, so each type has a part that goes before the name and a part
// that goes after it: `int (*` name `)[3]`.
#include "model/type_text.h"

#include <ctype.h>

enum {
    // Function types can share their parameters, and so double in length at each level.
    MAX_SPELLING_LENGTH = 1 << 20,
};

struct writer {
    struct text *text;
    size_t start;
    enum type_style style;
    const struct type_namer *namer; // or NULL
};

static void write_type(const struct writer *writer, const struct type *type, const char *name);

static const struct type *unwrap(const struct writer *writer, const struct type *type,
                                 unsigned *qualifiers)
{
    if (writer->style == TYPE_WITHOUT_TYPEDEFS)
        return type_bare_qualified(type, qualifiers);
    for (; type->kind != TYPE_TYPEDEF && type != type_bare(type); type = type->target)
        *qualifiers |= type->kind == TYPE_CONST      ? QUALIFIER_CONST
                       : type->kind == TYPE_VOLATILE ? QUALIFIER_VOLATILE
                                                     : QUALIFIER_RESTRICT;
    return type;
}

static bool is_declarator(const struct type *type)
{
    return !type->name && (type_is_pointer(type) || type->kind == TYPE_MEMBER_POINTER ||
                           type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION);
}

static bool needs_parentheses(const struct writer *writer, const struct type *pointer)
{
    unsigned qualifiers = 0;
    const struct type *pointee = unwrap(writer, pointer->target, &qualifiers);

    return is_declarator(pointee) &&
           (pointee->kind == TYPE_ARRAY || pointee->kind == TYPE_FUNCTION);
}

static void write_trailing_qualifiers(struct text *text, unsigned qualifiers)
{
    text_add(text, qualifiers & QUALIFIER_CONST ? " const" : "");
    text_add(text, qualifiers & QUALIFIER_VOLATILE ? " volatile" : "");
    text_add(text, qualifiers & QUALIFIER_RESTRICT ? " __restrict" : "");
    text_add(text, qualifiers & QUALIFIER_LVALUE ? "&" : qualifiers & QUALIFIER_RVALUE ? "&&" : "");
}

static void write_specifier(const struct writer *writer, const struct type *type)
{
    struct text *text = writer->text;

    if (type->kind == TYPE_ATOMIC) {
        text_add(text, "_Atomic(");
        write_type(writer, type->target, NULL);
        text_add(text, ")");
    } else if (type->kind == TYPE_VECTOR) {
        write_type(writer, type->target, NULL);
        text_add(text, " __attribute__((vector_size(");
        text_add_unsigned(text, type->count);
        text_add(text, " * sizeof(");
        write_type(writer, type->target, NULL);
        text_add(text, "))))");
    } else if (writer->namer) {
        writer->namer->add_name(writer->namer->context, text, type);
    } else {
        bool has_tag = writer->style == TYPE_AS_SOURCE && type->naming == NAMED_BY_TAG &&
                       type->toolchain->language == LANGUAGE_C;

        if (has_tag && type->kind == TYPE_RECORD)
            text_printf(text, "%s ", record_kind_name(type->record_kind));
        text_add(text, has_tag && type->kind == TYPE_ENUM ? "enum " : "");
        text_add(text, type->name ? type->name : "?");
    }
}

static void write_before(const struct writer *writer, const struct type *type, unsigned qualifiers)
{
    struct text *text = writer->text;

    type = unwrap(writer, type, &qualifiers);
    if (!is_declarator(type)) {
        text_add(text, qualifiers & QUALIFIER_CONST ? "const " : "");
        text_add(text, qualifiers & QUALIFIER_VOLATILE ? "volatile " : "");
        write_specifier(writer, type);
        return;
    }
    write_before(writer, type->target, type->kind == TYPE_ARRAY ? qualifiers : 0);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
        return;
    if (needs_parentheses(writer, type))
        text_add(text, " (");
    if (type->kind == TYPE_MEMBER_POINTER) {
        text_add(text, text_last(text) == '(' ? "" : " ");
        write_type(writer, type->owner, NULL);
        text_add(text, "::");
    }
    text_add(text, type->kind == TYPE_REFERENCE          ? "&"
                   : type->kind == TYPE_RVALUE_REFERENCE ? "&&"
                                                         : "*");
    write_trailing_qualifiers(text, qualifiers);
}

static void write_parameters(const struct writer *writer, const struct type *function)
{
    struct text *text = writer->text;

    text_add(text, "(");
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const struct type *parameter = function->parameters[i];

        text_add(text, i ? ", " : "");
        write_type(writer,
                   writer->style == TYPE_WITHOUT_TYPEDEFS ? type_bare(parameter) : parameter, NULL);
    }
    // Debug info describes C's `f()`, which has no prototype, as it would `f(...)`.
    if (function->parameter_count)
        text_add(text, function->is_variadic ? ", ..." : "");
    else if (!function->is_variadic)
        text_add(text, function->toolchain->language == LANGUAGE_C ? "void" : "");
    else if (writer->style != TYPE_AS_SOURCE || function->toolchain->language != LANGUAGE_C)
        text_add(text, "...");
    text_add(text, ")");
    write_trailing_qualifiers(text, function->qualifiers);
}

static void write_after(const struct writer *writer, const struct type *type)
{
    unsigned qualifiers = 0;

    type = unwrap(writer, type, &qualifiers);
    if (!is_declarator(type))
        return;
    if (type->kind == TYPE_FUNCTION) {
        write_parameters(writer, type);
    } else if (type->kind == TYPE_ARRAY) {
        text_add(writer->text, type->has_variable_length ? "[*" : "[");
        if (type->count != UNKNOWN)
            text_add_unsigned(writer->text, type->count);
        text_add(writer->text, "]");
    } else if (needs_parentheses(writer, type)) {
        text_add(writer->text, ")");
    }
    write_after(writer, type->target);
}

static void write_type(const struct writer *writer, const struct type *type, const char *name)
{
    struct text *text = writer->text;

    if (text->length - writer->start > MAX_SPELLING_LENGTH)
        return;
    write_before(writer, type, 0);
    if (name) {
        bool follows_parenthesis = text->length >= 2 && text->data[text->length - 2] == '(' &&
                                   !isalpha((unsigned char)text_last(text));

        text_add(text, follows_parenthesis ? "" : " ");
        text_add(text, name);
    }
    write_after(writer, type);
}

void text_add_declaration(struct text *text, const struct type *type, const char *name,
                          enum type_style style)
{
    write_type(&(struct writer){text, text->length, style, NULL}, type, name);
}

void text_add_declaration_with(struct text *text, const struct type *type, const char *name,
                               const struct type_namer *namer)
{
    write_type(&(struct writer){text, text->length, TYPE_AS_SOURCE, namer}, type, name);
}

void text_add_type(struct text *text, const struct type *type, enum type_style style)
{
    text_add_declaration(text, type, NULL, style);
}

void text_add_parameters(struct text *text, const struct type *function, enum type_style style)
{
    write_parameters(&(struct writer){text, text->length, style, NULL}, function);
}
