// The contents of a struct, class or union.
#include "frontend/dwarf/record_draft.h"

#include "base/path.h"
#include "frontend/dwarf/scan/deferred.h"
#include "model/name.h"
#include "model/spelling.h"

static void record_draft_free(struct record_draft *draft)
{
    VECTOR_FREE(&draft->bases);
    VECTOR_FREE(&draft->members);
    VECTOR_FREE(&draft->virtual_methods);
    VECTOR_FREE(&draft->implicit_methods);
    VECTOR_FREE(&draft->variants);
    VECTOR_FREE(&draft->template_arguments);
    free(draft);
}
DEFINE_AUTO(struct record_draft, record_draft_free)

// A member with no location is at 0, except after a variable-length one, where gcc gives up.
static uint64_t byte_offset(const struct record_draft *draft)
{
    if (die_has(&draft->die, NUMBER_LOCATION))
        return die_location(&draft->die, is_big_endian(draft));
    return draft->record.size == UNKNOWN && draft->record.kind != RECORD_UNION &&
                   draft->members.count
               ? UNKNOWN
               : 0;
}

// DW_AT_bit_offset counts from the most significant bit of a storage unit, and is negative where
// a packed field overhangs the unit. Unsigned arithmetic wraps to the right answer.
static uint64_t bit_offset(const struct record_draft *draft, const struct member *member)
{
    const struct die *die = &draft->die;
    uint64_t offset = byte_offset(draft);

    if (die_has(die, NUMBER_DATA_BIT_OFFSET))
        return die_number(die, NUMBER_DATA_BIT_OFFSET, UNKNOWN);
    if (offset > MAX_TYPE_SIZE)
        return UNKNOWN;
    if (!die_has_constant(die, NUMBER_BIT_OFFSET))
        return 8 * offset;

    uint64_t from_top = die->numbers[NUMBER_BIT_OFFSET];
    uint64_t unit = die_number(die, NUMBER_BYTE_SIZE, type_bare(member->type)->stated_size);
    return 8 * offset + (is_big_endian(draft) ? from_top : 8 * unit - from_top - member->bit_size);
}

// From DWARF 3 on, what a `class` holds is private unless it says otherwise.
static enum access access_of(const struct die *die, bool is_in_class, struct node node)
{
    bool is_usually_private = is_in_class && node.outline->root.unit->sizes.version > 2;
    uint64_t stated = die_number(die, NUMBER_ACCESSIBILITY,
                                 is_usually_private ? DW_ACCESS_private : DW_ACCESS_public);

    return stated == DW_ACCESS_public      ? ACCESS_PUBLIC
           : stated == DW_ACCESS_protected ? ACCESS_PROTECTED
                                           : ACCESS_PRIVATE;
}

static bool is_vfptr(const struct die *die)
{
    return (die->flags & DIE_ARTIFICIAL) && die->name &&
           (starts_with(die->name, "_vptr.") || starts_with(die->name, "_vptr$"));
}

// A position that is not a constant, or that is given in bits for a member of no known width, is
// worth nothing without the rest.
static void place_member(struct decoder *decoder, struct node node, struct record_draft *draft,
                         struct member *member)
{
    const struct die *die = &draft->die;
    bool takes_width_of_type = die_has(die, NUMBER_DATA_BIT_OFFSET) &&
                               !die_has(die, NUMBER_BIT_SIZE) &&
                               !is_c_family(draft->record.toolchain);
    uint64_t width = takes_width_of_type             ? bit_width_of_type(decoder, node)
                     : die_has(die, NUMBER_BIT_SIZE) ? die_number(die, NUMBER_BIT_SIZE, UNKNOWN)
                                                     : 0;

    member->bit_size = width == UNKNOWN ? 0 : width;
    member->bit_offset = width == UNKNOWN ? UNKNOWN : bit_offset(draft, member);
}

static struct part_ahead found_ahead(struct node node)
{
    uint32_t place = node_entry(node)->ahead;

    return place ? node.outline->decoded_ahead.items[place - 1] : (struct part_ahead){0};
}

static const struct type *decode_type_of_part(struct decoder *decoder, struct node node)
{
    const struct type *type = found_ahead(node).type;

    return type ? type : decode_type_of(decoder, node, REACH_VALUE);
}

bool decode_member(struct decoder *decoder, struct node node, struct record_draft *draft,
                   struct member *member)
{
    const struct die *die = &draft->die;
    const struct type *type = decode_type_of_part(decoder, node);

    if (!type || !node_read_layout(decoder, node, &draft->die))
        return false;

    // gcc puts two underscores before what a lambda captures.
    const char *name = die->name && *die->name ? die->name : NULL;
    if (name && (outline_entry(node.outline, node_entry(node)->parent)->flags & ENTRY_IS_LAMBDA) &&
        draft->record.toolchain->compiler == COMPILER_GCC && starts_with(name, "__"))
        name += 2;
    *member = (struct member){
        .name = name == node_entry(node)->name && found_ahead(node).name
                    ? found_ahead(node).name
                    : store_string(decoder->store, name),
        .type = type,
        .stated_align = die_alignment(die),
        .is_vfptr = is_vfptr(die),
        .is_artificial = die->flags & DIE_ARTIFICIAL,
        .is_embedded = die->flags & DIE_EMBEDDED,
        .line = (uint32_t)die_number(die, NUMBER_LINE, 0),
        .access = access_of(die, draft->record.kind == RECORD_CLASS, node),
    };
    place_member(decoder, node, draft, member);
    if (member->bit_size <= UINT32_MAX &&
        (member->bit_offset == UNKNOWN ||
         member->bit_offset / 8 <= MIN(draft->record.size, MAX_TYPE_SIZE)))
        return !decoder->error;
    if (is_c_family(draft->record.toolchain))
        return decoder_fail(decoder,
                            error_damaged("member '%s' lies outside its type", name ? name : ""));
    // Another language's compiler may have its reasons.
    member->bit_offset = UNKNOWN;
    member->bit_size = 0;
    return true;
}

// A DIE of an unknown kind that has a place in the record holds something, of an unknown size.
static bool add_unknown_part(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    struct member member;

    if (!node_read(decoder, node, &draft->die))
        return false;
    if (!die_has(&draft->die, NUMBER_LOCATION) && !die_has(&draft->die, NUMBER_DATA_BIT_OFFSET))
        return true;
    if (!decode_member(decoder, node, draft, &member))
        return false;

    struct type type = node_draft(decoder, node, TYPE_OTHER);
    AUTO(free) char *name = xasprintf("<tag 0x%x>", node_entry(node)->tag);
    type.name = store_string(decoder->store, name);
    member.type = store_type(decoder->store, &type);
    VECTOR_PUSH(&draft->members, member);
    return true;
}

static bool add_member(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    struct member member;

    if (!decode_member(decoder, node, draft, &member))
        return false;
    // A static member may be marked only as external; an unnamed bit-field holds nothing.
    if (!(draft->die.flags & DIE_EXTERNAL) &&
        (member.name || !die_has(&draft->die, NUMBER_BIT_SIZE)))
        VECTOR_PUSH(&draft->members, member);
    return true;
}

static bool add_base(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    struct base base = {.type = decode_type_of_part(decoder, node), .offset = UNKNOWN};

    if (!base.type || !node_read_layout(decoder, node, &draft->die))
        return false;
    base.type = type_bare(base.type);
    base.is_virtual = die_number(&draft->die, NUMBER_VIRTUALITY, 0) != DW_VIRTUALITY_none;
    if (base.is_virtual)
        base.vtable_offset = die_vtable_offset(&draft->die, is_big_endian(draft));
    else
        base.offset = byte_offset(draft);
    if (is_c_family(draft->record.toolchain) &&
        (base.type->kind == TYPE_OTHER ||
         (!base.is_virtual && base.offset == UNKNOWN && die_has(&draft->die, NUMBER_LOCATION) &&
          !die_has_constant(&draft->die, NUMBER_LOCATION))))
        return decoder_fail(
            decoder,
            error_new(ERROR_INPUT, "a base class is described in a way that is unsupported"));
    // In another language this is no damage, and the bytes that are left out pass for no padding.
    if (node_language(node) == LANGUAGE_OTHER &&
        (base.type->kind != TYPE_RECORD || (!base.is_virtual && base.offset > MAX_TYPE_SIZE)))
        return true;
    if (base.type->kind != TYPE_RECORD ||
        (!base.is_virtual && base.offset > MIN(draft->record.size, MAX_TYPE_SIZE)))
        return decoder_fail(decoder, error_damaged("a base class is invalid"));
    VECTOR_PUSH(&draft->bases, base);
    return true;
}

static bool decode_method(struct decoder *decoder, struct node node, struct record_draft *draft,
                          struct method *method)
{
    const struct die *die = &draft->die;

    if (!node_read_layout(decoder, node, &draft->die))
        return false;

    const char *name = die->name ? die->name : "?";
    *method = (struct method){
        .linkage_name = store_string(decoder->store, die->second_name),
        .type = decode_function(decoder, node, die->flags),
        .is_destructor = name[0] == '~',
        .is_pure = die_number(die, NUMBER_VIRTUALITY, 0) == DW_VIRTUALITY_pure_virtual,
        .is_deleted = die->flags & DIE_DELETED,
    };
    if (!method->type)
        return false;
    // Only Microsoft's ABI has one slot for a destructor. Elsewhere gcc states none, and clang 0.
    bool has_slot =
        !method->is_destructor || draft->record.toolchain->target.platform == PLATFORM_MSVC;
    method->stated_slot = has_slot ? die_location(die, is_big_endian(draft)) : UNKNOWN;
    method->name = store_method_name(decoder->store, name, method->type);
    return true;
}

// Only a copy, a move or a default constructor can be `= default`, which keeps a class POD.
static bool cannot_be_defaulted(struct node function)
{
    size_t count = 0;

    OUTLINE_EACH_CHILD (child, function.outline, function.index) {
        const struct entry *parameter = outline_entry(function.outline, child);
        unsigned tag =
            outline_entry(function.outline, outline_type_of(function.outline, child))->tag;

        if (parameter->tag == DW_TAG_formal_parameter && !(parameter->flags & ENTRY_ARTIFICIAL) &&
            (++count > 1 || tag == DW_TAG_base_type || tag == DW_TAG_pointer_type))
            return true;
    }
    return false;
}

static bool has_body(const struct die *function)
{
    return !(function->flags & DIE_DELETED) &&
           die_number(function, NUMBER_DEFAULTED, DW_DEFAULTED_no) != DW_DEFAULTED_in_class;
}

static bool note_constructor(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    const char *name = node_entry(node)->name;
    const char *class_name = outline_entry(node.outline, node_entry(node)->parent)->name;

    if (draft->record.has_user_constructor || !name || !class_name ||
        (name[0] != '~' && !spans_equal(span_of(name), part_stem(span_of(class_name)))))
        return true;

    bool is_certain =
        toolchain_records(draft->record.toolchain, RECORDS_DEFAULTED) || cannot_be_defaulted(node);
    if (!is_certain && draft->record.is_nontrivial)
        return true;
    if (!node_read_traits(decoder, node, &draft->die))
        return false;
    draft->record.has_user_constructor = is_certain && has_body(&draft->die);
    draft->record.is_nontrivial |= has_body(&draft->die);
    return true;
}

static bool add_function(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    const struct entry *entry = node_entry(node);
    struct method method;

    if (entry_is_virtual_method(entry)) {
        if (!decode_method(decoder, node, draft, &method))
            return false;
        VECTOR_PUSH(&draft->virtual_methods, method);
    } else if (entry_is_implicit_method(entry) && decoder->options->wants_implicit_methods) {
        if (!decode_method(decoder, node, draft, &method))
            return false;
        VECTOR_PUSH(&draft->implicit_methods, method);
    }
    if (entry_may_construct(entry) && entry->name && entry->name[0] == '~') {
        if (!node_read_traits(decoder, node, &draft->die))
            return false;
        draft->record.has_user_destructor =
            (toolchain_records(draft->record.toolchain, RECORDS_DEFAULTED) ||
             draft->is_passed_by_reference) &&
            has_body(&draft->die);
    }
    return !entry_may_construct(entry) || note_constructor(decoder, node, draft);
}

static bool add_child(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    const struct entry *entry = node_entry(node);

    if (entry_is_data_member(entry))
        return add_member(decoder, node, draft);
    if (entry->tag == DW_TAG_inheritance)
        return add_base(decoder, node, draft);
    if (entry->tag == DW_TAG_subprogram)
        return add_function(decoder, node, draft);
    if (!tag_is_known(entry->tag))
        return add_unknown_part(decoder, node, draft);
    return entry->tag != DW_TAG_variant_part || add_variant_part(decoder, node, draft);
}

const struct listed_file *decode_file(struct decoder *decoder, struct outline *outline,
                                      uint64_t index)
{
    struct listed_file *file = file_table_find(&outline->files, index);

    if (!file || file->path)
        return file;

    AUTO(free) char *path = file_table_path(&outline->files, file);
    AUTO(free) char *directory = xstrdup(outline->root.directory ? outline->root.directory : "");
    path_normalize(directory);
    file->path = store_string(decoder->store, path);
    file->short_path = directory[0] && directory[1] ? path_below(file->path, directory) : NULL;
    file->short_path = file->short_path ? file->short_path : file->path;
    return file;
}

static void set_position(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    const struct listed_file *file =
        decode_file(decoder, node.outline, die_number(&draft->die, NUMBER_FILE, UNKNOWN));

    draft->record.line = (uint32_t)die_number(&draft->die, NUMBER_LINE, 0);
    draft->record.path = file ? file->path : NULL;
    draft->record.file = file ? file->short_path : NULL;
}

static bool note_if_hidden(struct decoder *decoder, struct node node, struct record_draft *draft)
{
    for (; node_entry(node)->parent && !draft->record.is_hidden;
         node.index = node_entry(node)->parent) {
        unsigned scope = outline_entry(node.outline, node_entry(node)->parent)->tag;

        draft->record.is_hidden = scope == DW_TAG_subprogram;
        if (!tag_is_record(scope))
            continue;
        if (!node_read_traits(decoder, node, &draft->die))
            return false;
        draft->record.is_hidden =
            access_of(&draft->die, scope == DW_TAG_class_type, node) != ACCESS_PUBLIC;
    }
    return true;
}

static bool read_heading(struct decoder *decoder, struct node node, const struct type *mention,
                         struct record_draft *draft)
{
    const struct entry *entry = node_entry(node);

    if (!node_read_layout(decoder, node, &draft->die))
        return false;
    if (die_size(&draft->die) != die_number(&draft->die, NUMBER_BYTE_SIZE, UNKNOWN))
        return decoder_fail(decoder, error_new(ERROR_INPUT, "it claims to be larger than 64 PiB"));
    draft->record = (struct record){
        .name = mention->name,
        .kind = entry->tag == DW_TAG_class_type ? RECORD_CLASS : mention->record_kind,
        .naming = mention->naming,
        .size = die_size(&draft->die),
        .stated_align = die_alignment(&draft->die),
        .is_variant = node_language(node) == LANGUAGE_RUST &&
                      tag_is_record(outline_entry(node.outline, entry->parent)->tag),
        .toolchain = mention->toolchain,
    };
    draft->is_passed_by_reference =
        die_number(&draft->die, NUMBER_CALLING_CONVENTION, 0) == DW_CC_pass_by_reference;
    draft->record.is_nontrivial = draft->is_passed_by_reference;
    draft->flags = draft->die.flags;
    set_position(decoder, node, draft);
    note_default_arguments(decoder, node, mention->name);
    return note_if_hidden(decoder, node, draft);
}

// See bit_width_of_type.
static bool take_size_of_backing(struct decoder *decoder, struct node node, struct record *record)
{
    if (record->size != UNKNOWN || node_entry(node)->type_class == CLASS_OTHER)
        return true;

    const struct type *backing = decode_type_of(decoder, node, REACH_VALUE);
    if (backing && backing->kind == TYPE_SCALAR)
        record->size = backing->stated_size;
    return backing != NULL;
}

const struct record *decode_record(struct decoder *decoder, struct node node,
                                   const struct type *mention)
{
    AUTO(record_draft_free) struct record_draft *draft = xcalloc(1, sizeof *draft);
    struct record *record = &draft->record;

    if (!read_heading(decoder, node, mention, draft) ||
        !take_size_of_backing(decoder, node, record))
        return NULL;

    uint32_t holder = read_children(node.outline, node.index);
    OUTLINE_EACH_CHILD (child, node.outline, holder)
        if (!add_child(decoder, node_at(node, child), draft))
            return NULL;
    if (draft->flags & DIE_OBJC_CLASS && is_c_family(record->toolchain))
        correct_objc_class(decoder, draft->flags & DIE_OBJC_COMPLETE, draft);
    if (node_language(node) == LANGUAGE_RUST && record->kind == RECORD_STRUCT &&
        !record->is_variant && draft->members.count)
        correct_rust_tail(decoder, node, draft);

    if (decoder->options->wants_values &&
        !decode_template_arguments(decoder, node, record->name, &draft->template_arguments))
        return NULL;

    record->template_arguments = draft->template_arguments.items;
    record->template_argument_count = (uint32_t)draft->template_arguments.count;
    record->bases = draft->bases.items;
    record->base_count = (uint32_t)draft->bases.count;
    record->members = draft->members.items;
    record->member_count = (uint32_t)draft->members.count;
    record->virtual_methods = draft->virtual_methods.items;
    record->virtual_method_count = (uint32_t)draft->virtual_methods.count;
    record->implicit_methods = draft->implicit_methods.items;
    record->implicit_method_count = (uint32_t)draft->implicit_methods.count;
    record->variants = draft->variants.items;
    record->variant_count = (uint32_t)draft->variants.count;
    return store_record(decoder->store, record);
}
