// Template arguments come twice: as text in the name, and as child DIEs. Neither is enough.
// -gsimple-template-names drops the text, gcc drops the DIEs of parameters without a name, and for
// a local class or a lambda each compiler writes text of its own. So the text is normalized, and
// an argument is rebuilt from its DIE where the text is missing or cannot be trusted.
#include "frontend/dwarf/node.h"

#include "model/name.h"
#include "model/spelling.h"
#include "model/type_text.h"

enum {
    MAX_NAME_LENGTH = 1 << 20,
};

// Entries are in tree order, so stepping into a pack is just not stepping over it.
static void list_parameters(struct node node, entry_list *parameters)
{
    for (uint32_t index = outline_first_parameter(node.outline, node.index);
         index < node_entry(node)->after;) {
        const struct entry *entry = outline_entry(node.outline, index);
        bool is_pack = entry->tag == DW_TAG_GNU_template_parameter_pack;

        if (!is_pack && die_role(entry->tag) == ROLE_TEMPLATE_PARAMETER)
            VECTOR_PUSH(parameters, index);
        index = is_pack ? index + 1 : entry->after;
    }
}

static size_t count_arguments(struct span arguments)
{
    size_t count = 0;

    for (struct span argument; name_next_argument(&arguments, &argument);)
        count++;
    return count;
}

static void add_value(struct text *name, const struct type *type, uint64_t value)
{
    const struct type *scalar = type;

    if (type->kind == TYPE_ENUM) {
        text_printf(name, "(%s)", type->name);
        scalar = type->target && type->target->kind != TYPE_VOID ? type_bare(type->target) : type;
    }
    if (type->scalar == SCALAR_BOOLEAN)
        text_add(name, value ? "true" : "false");
    else if (strings_equal(type->name, "char"))
        text_add_char_literal(name, (unsigned char)value);
    else if (scalar->scalar == SCALAR_SIGNED)
        text_add_signed(name, (int64_t)value);
    else
        text_add_unsigned(name, value);
}

static __attribute__((noinline)) bool
rebuild_other_argument(struct decoder *decoder, struct node parameter, struct text *name)
{
    const struct type *type = decode_type_of(decoder, parameter, REACH_VALUE);
    struct die die;

    if (!type || !node_read(decoder, parameter, &die))
        return false;
    if (die.second_name)
        text_add_canonical(name, die.second_name);
    else if (die_has_constant(&die, NUMBER_CONSTANT))
        add_value(name, type_bare(type), die.numbers[NUMBER_CONSTANT]);
    else
        text_add(name, "?");
    return true;
}

// `written` has a NULL start where the name has no text for this argument.
static bool add_argument(struct decoder *decoder, struct node parameter, struct span written,
                         struct text *name, bool *is_irregular)
{
    const struct entry *entry = node_entry(parameter);
    bool is_type = entry->tag == DW_TAG_template_type_parameter;

    if (!is_type && !written.start)
        return rebuild_other_argument(decoder, parameter, name);

    const struct type *type = decode_type_of(decoder, parameter, REACH_MENTION);
    if (!type)
        return false;
    type = is_type ? type : type_bare(type);
    if (is_type && (!written.start || type_bare(type)->has_irregular_name)) {
        *is_irregular |= type_bare(type)->has_irregular_name;
        text_add_type(name, type, TYPE_WITHOUT_TYPEDEFS);
        return true;
    }
    // gcc writes the address of a function without its '&'.
    if (!is_type && type->kind == TYPE_POINTER && !(entry->flags & ENTRY_HAS_CONSTANT) &&
        written.length && *written.start != '&' && !span_is(written, "nullptr")) {
        text_add(name, "&");
        *is_irregular = true;
    }
    text_add_span(name, written.start, written.length);
    return true;
}

// Compilers spell one type in different ways, so the text is written anew:
//
//   Table<long unsigned int, char const*>   ->   Table<unsigned long, const char*>
static struct span normalize(const char *name, struct text *buffer)
{
    if (!strchr(name, '<') && !strchr(name, '@'))
        return span_of(name);
    text_add_canonical(buffer, name);
    return (struct span){text_string(buffer), buffer->length};
}

bool decode_template_name(struct decoder *decoder, struct node node, struct text *name,
                          bool *is_irregular)
{
    const struct entry *entry = node_entry(node);
    SCOPED(text_free) struct text buffer = {0};
    SCOPED_VECTOR(struct span) arguments = {0};
    AUTO(free) entry_list parameters = {0};
    struct span own = normalize(entry->name, &buffer);
    bool has_parameters =
        (entry->flags & ENTRY_IS_TEMPLATE) && (entry->flags & ENTRY_KEEPS_TEMPLATE_PARAMETERS);
    struct span rest = has_parameters ? part_arguments(own) : (struct span){0};
    bool has_arguments = rest.start != NULL;

    if (has_parameters)
        list_parameters(node, &parameters);
    for (struct span argument; name_next_argument(&rest, &argument);)
        VECTOR_PUSH(&arguments, argument);
    if (!has_parameters || span_starts_with(own, "operator") ||
        (has_arguments && arguments.count != parameters.count)) {
        text_add_span(name, own.start, own.length);
        return true;
    }

    text_reserve(name, own.length);
    text_add_span(name, own.start, part_stem(own).length);
    text_add(name, "<");
    for (size_t i = 0; i < parameters.count; i++) {
        struct span written = i < arguments.count ? arguments.items[i] : (struct span){0};

        text_add(name, i ? ", " : "");
        if (!add_argument(decoder, node_at(node, parameters.items[i]), written, name, is_irregular))
            return false;
        if (name->length > MAX_NAME_LENGTH)
            return decoder_fail(decoder,
                                error_damaged("its name is longer than %d bytes", MAX_NAME_LENGTH));
    }
    text_add(name, ">");
    return true;
}

void note_default_arguments(struct decoder *decoder, struct node node, const char *name)
{
    AUTO(free) entry_list parameters = {0};

    if (!(node_entry(node)->flags & ENTRY_IS_TEMPLATE) || node_language(node) != LANGUAGE_CXX)
        return;
    list_parameters(node, &parameters);

    size_t required = parameters.count;
    while (required > 0 && (outline_entry(node.outline, parameters.items[required - 1])->flags &
                            ENTRY_IS_DEFAULT_ARGUMENT))
        required--;
    if (required < parameters.count)
        store_note_required_arguments(decoder->store, name, required, parameters.count);
}

bool decode_template_arguments(struct decoder *decoder, struct node node, const char *name,
                               type_list *arguments)
{
    AUTO(free) entry_list parameters = {0};

    list_parameters(node, &parameters);
    if (count_arguments(part_arguments(name_last_part(span_of(name), NULL))) != parameters.count)
        return true;
    VECTOR_EACH (index, &parameters) {
        bool is_type = outline_entry(node.outline, *index)->tag == DW_TAG_template_type_parameter;
        const struct type *type =
            is_type ? decode_type_of(decoder, node_at(node, *index), REACH_MENTION) : NULL;

        if (is_type && !type)
            return false;
        VECTOR_PUSH(arguments, type);
    }
    return true;
}
