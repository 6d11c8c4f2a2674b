// One function for each kind of type DIE.
#include "frontend/dwarf/node.h"

#include "frontend/dwarf/scan/deferred.h"
#include "model/spelling.h"

static enum scalar_kind scalar_kind(uint64_t encoding)
{
    switch (encoding) {
    case DW_ATE_boolean:
        return SCALAR_BOOLEAN;
    case DW_ATE_float:
    case DW_ATE_decimal_float:
    case DW_ATE_imaginary_float:
        return SCALAR_FLOAT;
    case DW_ATE_complex_float:
    case DW_ATE_lo_user: // both compilers use it for a complex integer
        return SCALAR_COMPLEX;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
    case DW_ATE_signed_fixed:
        return SCALAR_SIGNED;
    default:
        return SCALAR_UNSIGNED;
    }
}

// clang calls every complex type "complex", so its parts are told by their size.
static const char *complex_part_name(const struct die *die)
{
    uint64_t size = die_size(die) / 2;
    const char *stated = after_prefix(die->name, "complex ");

    if (stated)
        return stated;
    if (die_number(die, NUMBER_ENCODING, 0) == DW_ATE_lo_user)
        return size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long long";
    return size == 2 ? "_Float16" : size == 4 ? "float" : size == 8 ? "double" : "long double";
}

static const char *scalar_name(struct decoder *decoder, const struct type *draft,
                               const struct die *die)
{
    SCOPED(text_free) struct text name = {0};

    if (!die->name || !is_c_family(draft->toolchain))
        return store_string(decoder->store, die->name ? die->name : "?");
    if (draft->scalar == SCALAR_COMPLEX)
        text_add(&name, "_Complex ");
    text_add_canonical(&name, draft->scalar == SCALAR_COMPLEX ? complex_part_name(die) : die->name);
    return store_string(decoder->store, text_string(&name));
}

// The type tags that outlines leave out, since no language that is modelled has them.
static bool may_be_type(unsigned tag)
{
    switch (tag) {
    case DW_TAG_coarray_type:
    case DW_TAG_dynamic_type:
    case DW_TAG_file_type:
    case DW_TAG_interface_type:
    case DW_TAG_packed_type:
    case DW_TAG_set_type:
    case DW_TAG_string_type:
    case DW_TAG_unspecified_type:
        return true;
    default:
        return !tag_is_known(tag);
    }
}

// Where the data lies elsewhere, or has a length of its own, DW_AT_byte_size is not the object's.
static const struct type *store_other_type(struct decoder *decoder, struct node node,
                                           const struct die *die)
{
    struct type draft = node_draft(decoder, node, TYPE_OTHER);
    SCOPED(text_free) struct text name = {0};

    if (die->name)
        text_add(&name, die->name);
    else if (!tag_is_known(die->tag))
        text_printf(&name, "<tag 0x%x>", die->tag);
    else
        text_add(&name, die->tag == DW_TAG_string_type ? "character" : "?");
    draft.name = store_string(decoder->store, text_string(&name));
    if (!die_has(die, NUMBER_DATA_LOCATION) && !die_has(die, NUMBER_STRING_LENGTH))
        draft.stated_size = die_size(die);
    return store_type(decoder->store, &draft);
}

// Kept out of line so that its DIE is not on the stack at every level of nesting.
__attribute__((noinline)) const struct type *decode_unlisted(struct decoder *decoder,
                                                             struct node unit, uint64_t offset)
{
    struct type draft = node_draft(decoder, unit, TYPE_VOID);
    struct die die;

    if (!offset) {
        draft.name = store_string(decoder->store, "void");
        return store_type(decoder->store, &draft);
    }
    if (!node_read_at(decoder, unit, offset, &die))
        return NULL;
    if (is_c_family(draft.toolchain) && !may_be_type(die.tag))
        return decoder_fail(decoder, error_damaged("a reference leads to no type"));
    return store_other_type(decoder, unit, &die);
}

// The types whose DIE says everything: scalars, nullptr_t, and Go's pointers and functions, whose
// names are complete and whose targets can lead back to themselves.
static __attribute__((noinline)) const struct type *decode_leaf(struct decoder *decoder,
                                                                struct node node)
{
    struct type draft = node_draft(decoder, node, TYPE_SCALAR);
    struct die die;

    if (!node_read(decoder, node, &die))
        return NULL;
    draft.scalar = scalar_kind(die_number(&die, NUMBER_ENCODING, 0));
    draft.name = scalar_name(decoder, &draft, &die);
    draft.has_reversed_bytes = die_number(&die, NUMBER_ENDIANITY, DW_END_default) ==
                               (draft.toolchain->target.big_endian ? DW_END_little : DW_END_big);
    draft.stated_size = die_size(&die);
    draft.stated_align = die_alignment(&die);
    if (die.tag == DW_TAG_unspecified_type && !strings_equal(draft.name, "std::nullptr_t"))
        return store_other_type(decoder, node, &die);
    if (die.tag != DW_TAG_base_type && draft.stated_size == UNKNOWN)
        draft.stated_size = draft.toolchain->target.pointer_size;
    return store_type(decoder->store, &draft);
}

static __attribute__((noinline)) bool read_size_and_alignment(struct decoder *decoder,
                                                              struct node node, struct type *draft)
{
    struct die die;

    if (!node_read_traits(decoder, node, &die))
        return false;
    draft->stated_size = die_size(&die);
    draft->stated_align = die_alignment(&die);
    if (draft->kind == TYPE_ENUM)
        draft->scalar = scalar_kind(die_number(&die, NUMBER_ENCODING, DW_ATE_signed));
    return true;
}

static __attribute__((noinline)) const struct type *
store_with_enumerators(struct decoder *decoder, struct node node, struct type *draft)
{
    SCOPED_VECTOR(struct enumerator) found = {0};
    struct die die;

    OUTLINE_EACH_CHILD (child, node.outline, node.index) {
        if (outline_entry(node.outline, child)->tag != DW_TAG_enumerator)
            continue;
        if (!node_read(decoder, node_at(node, child), &die))
            return NULL;
        if (die.name && die_has_constant(&die, NUMBER_CONSTANT))
            VECTOR_PUSH(&found, (struct enumerator){store_string(decoder->store, die.name),
                                                    die.numbers[NUMBER_CONSTANT]});
    }
    draft->enumerators = found.items;
    draft->enumerator_count = (uint32_t)found.count;
    return store_type(decoder->store, draft);
}

// A typedef, an enum, a qualifier or a pointer: one DIE round another type.
static const struct type *decode_wrapper(struct decoder *decoder, struct node node,
                                         enum type_kind kind, enum reach reach)
{
    struct type draft = node_draft(decoder, node, kind);
    const struct entry *entry = node_entry(node);
    bool is_named = kind == TYPE_TYPEDEF || kind == TYPE_ENUM;

    if (is_named && !decode_name(decoder, node, &draft))
        return NULL;
    if (kind == TYPE_ENUM && reach == REACH_MENTION)
        return store_type(decoder->store, &draft);
    if (type_is_pointer(&draft) && node_language(node) == LANGUAGE_RUST)
        draft.name = store_string(decoder->store, entry->name);
    if (kind == TYPE_TYPEDEF)
        draft.is_member_typedef = typedef_is_member(node.outline, node.index);
    if (kind == TYPE_MEMBER_POINTER) {
        struct node owner = node_origin(decoder, node);

        if (!owner.outline || !(draft.owner = decode_node(decoder, owner, REACH_MENTION)))
            return NULL;
    }
    if (!read_size_and_alignment(decoder, node, &draft))
        return NULL;
    draft.target = decode_type_of(decoder, node, reach);
    if (draft.target && kind == TYPE_ENUM && decoder->options->wants_values)
        return store_with_enumerators(decoder, node, &draft);
    return draft.target ? store_type(decoder->store, &draft) : NULL;
}

// A type of its own in Ada and Pascal. gcc puts it wherever it was first needed, which is no scope.
static const struct type *decode_subrange(struct decoder *decoder, struct node node)
{
    struct type draft = node_draft(decoder, node, TYPE_ENUM);

    if (!read_size_and_alignment(decoder, node, &draft) ||
        !(draft.target = decode_type_of(decoder, node, REACH_VALUE)))
        return NULL;
    draft.name = node_entry(node)->name ? store_string(decoder->store, node_entry(node)->name)
                                        : draft.target->name;
    draft.name = draft.name ? draft.name : store_string(decoder->store, "?");
    return store_type(decoder->store, &draft);
}

// A member function's qualifiers are those of what its `this` points to.
static unsigned qualifiers_of_this(const struct type *this)
{
    unsigned qualifiers = 0;

    if (type_is_pointer(type_bare(this)))
        type_bare_qualified(type_bare(this)->target, &qualifiers);
    return qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
}

const struct type *decode_function(struct decoder *decoder, struct node node, unsigned die_flags)
{
    struct type draft = node_draft(decoder, node, TYPE_FUNCTION);
    SCOPED_VECTOR(const struct type *) parameters = {0};
    unsigned qualifiers = (die_flags & DIE_LVALUE_ONLY ? QUALIFIER_LVALUE : 0) |
                          (die_flags & DIE_RVALUE_ONLY ? QUALIFIER_RVALUE : 0);
    uint32_t holder = read_children(node.outline, node.index);

    OUTLINE_EACH_CHILD (child, node.outline, holder) {
        const struct entry *entry = outline_entry(node.outline, child);

        draft.is_variadic |= entry->tag == DW_TAG_unspecified_parameters;
        if (entry->tag != DW_TAG_formal_parameter || !entry_is_parameter(entry))
            continue;

        const struct type *parameter = decode_type_of(decoder, node_at(node, child), REACH_MENTION);
        if (!parameter)
            return NULL;
        if (!(entry->flags & ENTRY_ARTIFICIAL))
            VECTOR_PUSH(&parameters, parameter);
        else if (parameters.count == 0)
            qualifiers |= qualifiers_of_this(parameter);
    }
    draft.parameters = parameters.items;
    draft.parameter_count = (uint32_t)parameters.count;
    draft.qualifiers = (uint8_t)qualifiers;
    draft.target = decode_type_of(decoder, node, REACH_MENTION);
    return draft.target ? store_type(decoder->store, &draft) : NULL;
}

static const struct type *decode_function_type(struct decoder *decoder, struct node node)
{
    struct die die = {0};

    if (node_language(node) == LANGUAGE_CXX && !node_read_traits(decoder, node, &die))
        return NULL;
    return decode_function(decoder, node, die.flags);
}

static const struct type *decode_named(struct decoder *decoder, struct node node,
                                       enum type_kind kind)
{
    struct type draft = node_draft(decoder, node, kind);

    // `struct` and `class` are interchangeable in a declaration.
    draft.record_kind = node_entry(node)->tag == DW_TAG_union_type ? RECORD_UNION : RECORD_STRUCT;
    if (!decode_name(decoder, node, &draft))
        return NULL;
    if (kind == TYPE_RECORD)
        note_default_arguments(decoder, node, draft.name);
    return store_type(decoder->store, &draft);
}

static const struct type *decode_record_type(struct decoder *decoder, struct node node)
{
    const struct type *mention = decode_node(decoder, node, REACH_MENTION);
    if (!mention)
        return NULL;

    struct type draft = *mention;
    if (node_entry(node)->flags & ENTRY_DECLARATION) {
        draft.build = decoder->build;
        if (!read_size_and_alignment(decoder, node, &draft))
            return NULL;
    } else if ((decoder->is_stuck = decoder->is_helper) ||
               !(draft.record = decode_record(decoder, node, mention))) {
        return NULL;
    }
    return store_type(decoder->store, &draft);
}

const struct type *decode_uncached(struct decoder *decoder, struct node node, enum reach reach)
{
    const struct entry *entry = node_entry(node);
    bool is_go = node_language(node) == LANGUAGE_GO;

    if (entry_is_proxy(entry) ||
        (entry->tag == DW_TAG_subprogram && entry->origin_class != CLASS_OTHER)) {
        node = node_origin(decoder, node);
        return node.outline ? decode_node(decoder, node, reach) : NULL;
    }
    switch (entry->tag) {
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return reach == REACH_VALUE ? decode_record_type(decoder, node)
                                    : decode_named(decoder, node, TYPE_RECORD);
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_subprogram:
        return decode_named(decoder, node, TYPE_OTHER);
    case DW_TAG_base_type:
    case DW_TAG_unspecified_type:
        return decode_leaf(decoder, node);
    case DW_TAG_enumeration_type:
        return decode_wrapper(decoder, node, TYPE_ENUM, reach);
    case DW_TAG_typedef:
    case DW_TAG_template_alias:
        return decode_wrapper(decoder, node, TYPE_TYPEDEF, reach);
    case DW_TAG_const_type:
    case DW_TAG_immutable_type: // D's
        return decode_wrapper(decoder, node, TYPE_CONST, reach);
    case DW_TAG_volatile_type:
        return decode_wrapper(decoder, node, TYPE_VOLATILE, reach);
    case DW_TAG_restrict_type:
        return decode_wrapper(decoder, node, TYPE_RESTRICT, reach);
    case DW_TAG_atomic_type:
        return decode_wrapper(decoder, node, TYPE_ATOMIC, reach);
    case DW_TAG_shared_type:         // D's and UPC's
    case TAG_POINTER_AUTHENTICATION: // it signs a pointer in bits that the address leaves free
        return decode_type_of(decoder, node, reach);
    case DW_TAG_pointer_type:
        return is_go ? decode_leaf(decoder, node)
                     : decode_wrapper(decoder, node, TYPE_POINTER, REACH_MENTION);
    case DW_TAG_reference_type:
        return decode_wrapper(decoder, node, TYPE_REFERENCE, REACH_MENTION);
    case DW_TAG_rvalue_reference_type:
        return decode_wrapper(decoder, node, TYPE_RVALUE_REFERENCE, REACH_MENTION);
    case DW_TAG_ptr_to_member_type:
        return decode_wrapper(decoder, node, TYPE_MEMBER_POINTER, REACH_MENTION);
    case DW_TAG_array_type:
        return decode_array(decoder, node, reach);
    case DW_TAG_subroutine_type:
        return is_go ? decode_leaf(decoder, node) : decode_function_type(decoder, node);
    case DW_TAG_subrange_type:
        return decode_subrange(decoder, node);
    default:
        return tag_is_known(entry->tag)
                   ? decoder_fail(decoder, error_damaged("a reference leads to no type"))
                   : decode_unlisted(decoder, node, entry->offset);
    }
}
