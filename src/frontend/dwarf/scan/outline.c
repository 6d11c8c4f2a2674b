#include "frontend/dwarf/scan/outline.h"

#include "base/hash.h"
#include "frontend/dwarf/scan/nameless.h"
#include "frontend/dwarf/scan/producer.h"
#include "frontend/dwarf/scan/unsized.h"
#include "model/identity.h"

enum die_role die_role(uint64_t tag)
{
    switch (tag) {
    case DW_TAG_array_type:
    case DW_TAG_atomic_type:
    case DW_TAG_base_type:
    case DW_TAG_class_type:
    case DW_TAG_const_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_immutable_type:
    case DW_TAG_imported_unit:
    case DW_TAG_inheritance:
    case DW_TAG_member:
    case DW_TAG_module:
    case DW_TAG_namespace:
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type:
    case DW_TAG_reference_type:
    case DW_TAG_restrict_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_shared_type:
    case DW_TAG_structure_type:
    case DW_TAG_subprogram:
    case DW_TAG_subrange_type:
    case DW_TAG_subroutine_type:
    case DW_TAG_template_alias:
    case DW_TAG_typedef:
    case DW_TAG_union_type:
    case DW_TAG_unspecified_type:
    case DW_TAG_variant:
    case DW_TAG_variant_part:
    case DW_TAG_volatile_type:
    case TAG_POINTER_AUTHENTICATION:
        return ROLE_KEPT;
    case DW_TAG_formal_parameter:
    case DW_TAG_unspecified_parameters:
        return ROLE_PARAMETER;
    case DW_TAG_template_type_parameter:
    case DW_TAG_template_value_parameter:
    case DW_TAG_GNU_template_template_parameter:
    case DW_TAG_GNU_template_parameter_pack:
        return ROLE_TEMPLATE_PARAMETER;
    case DW_TAG_enumerator:
        return ROLE_ENUMERATOR;
    case DW_TAG_variable:
        return ROLE_VARIABLE;
    case DW_TAG_inlined_subroutine: // its types are in the function that was inlined
    case DW_TAG_call_site:
    case DW_TAG_GNU_call_site:
        return ROLE_BARREN;
    default:
        return tag_is_known(tag) ? ROLE_TRANSPARENT : ROLE_UNKNOWN;
    }
}

// Most units of a program have one producer, whose options are then read once.
static void identify_toolchain(struct outline *outline)
{
    const struct unit_root *root = &outline->root;
    const struct target *target = &root->unit->source->image->target;
    unsigned version = root->unit->sizes.version;
    uint64_t key = hash_mix_string(hash_mix(hash_mix(target_hash(target), root->language), version),
                                   root->producer ? root->producer : "");

    if (outline->language && key == outline->producer_key)
        return;
    outline->producer_key = key;
    outline->language = language_identify(root->language, root->producer);
    outline->toolchain = toolchain_identify(target, outline->language, root->producer, version);
    outline->toolchain_hash = toolchain_identity(&outline->toolchain);
}

void outline_reserve(struct outline *outline, size_t extra)
{
    VECTOR_RESERVE(&outline->entries, outline->entries.count + extra);
    VECTOR_RESERVE(&outline->type_offsets, outline->entries.count + extra);
    VECTOR_RESERVE(&outline->landmarks, outline->landmarks.count + extra);
    VECTOR_RESERVE(&outline->wrappers, outline->wrappers.count + extra);
}

static void reserve_stretches(struct outline *outline, uint64_t unit_size)
{
    entry_list *table = &outline->last_in_stretch;
    size_t count = unit_size / OUTLINE_STRETCH + 1;

    if (count <= table->count)
        return;
    free(table->items);
    table->count = MAX(count, 2 * table->count);
    table->items = xcalloc(table->count, sizeof *table->items);
}

struct error *outline_begin(struct outline *outline, const struct unit *unit)
{
    struct unit_root *root = &outline->root;

    outline->entries.count = outline->fingerprints.count = outline->decoded_ahead.count = 0;
    outline->landmarks.count = outline->wrappers.count = outline->deferred.count = 0;
    outline->has_traits = outline->may_defer = false;
    outline->abbrevs = NULL;
    text_truncate(&outline->ordered_abbrevs, 0);
    outline->merged_strings = outline->options->has_many_builds
                                  ? (struct bytes){0}
                                  : unit->source->sections.of[DEBUG_STR];
    outline->salt = unit->source->salt;
    file_table_reset(&outline->files, root);
    PASS(unit_read_root(unit, root));
    unit_root_inherit(root);
    identify_toolchain(outline);
    reserve_stretches(outline, unit->bytes.size);
    outline_reserve(outline, 1);
    *outline_next(outline) = (struct entry){.flags = ENTRY_KEEPS_VARIABLES};
    outline_append(outline, false, false);
    return NULL;
}

void outline_free(struct outline *outline)
{
    file_table_free(&outline->files);
    VECTOR_FREE(&outline->entries);
    VECTOR_FREE(&outline->fingerprints);
    VECTOR_FREE(&outline->last_in_stretch);
    VECTOR_FREE(&outline->type_offsets);
    VECTOR_FREE(&outline->landmarks);
    VECTOR_FREE(&outline->wrappers);
    VECTOR_FREE(&outline->deferred);
    VECTOR_FREE(&outline->decoded_ahead);
    text_free(&outline->ordered_abbrevs);
}

// Of a member function. A constructor's tell whether it can be `= default`, where nothing else
// does.
static bool needs_parameters(const struct outline *outline, const struct entry *function)
{
    return entry_is_virtual_method(function) ||
           (entry_is_implicit_method(function) && outline->options->wants_implicit_methods) ||
           (entry_may_construct(function) &&
            !toolchain_records(&outline->toolchain, RECORDS_DEFAULTED));
}

void outline_enter(struct outline *outline, struct entry *entry)
{
    if (tag_is_record(entry->tag) || entry->tag == DW_TAG_GNU_template_parameter_pack) {
        entry->flags |= ENTRY_KEEPS_TEMPLATE_PARAMETERS;
    } else if (entry->tag == DW_TAG_subroutine_type) {
        entry->flags |= ENTRY_KEEPS_PARAMETERS;
    } else if (entry->tag == DW_TAG_namespace) {
        entry->flags |= ENTRY_KEEPS_VARIABLES;
    } else if (entry->tag == DW_TAG_subprogram) {
        if (needs_parameters(outline, entry) &&
            tag_is_record(outline_entry(outline, entry->parent)->tag))
            entry->flags |= ENTRY_KEEPS_PARAMETERS;
        // A function's name can be part of a local class's, and clang may leave its arguments out.
        if (outline->toolchain.compiler == COMPILER_CLANG)
            entry->flags |= ENTRY_KEEPS_TEMPLATE_PARAMETERS;
    }
}

void outline_finish(struct outline *outline)
{
    outline_leave(outline, 0);
    // Room for the deferred children, so that no entry moves when they are read.
    VECTOR_RESERVE(&outline->entries, outline->entries.count + outline->deferred.count);
    VECTOR_RESERVE(&outline->type_offsets, outline->entries.count + outline->deferred.count);
    name_the_nameless(outline);
    if (outline->toolchain.language == LANGUAGE_RUST)
        mark_unsized_tails(outline);
}
