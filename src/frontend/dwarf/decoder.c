#include "frontend/dwarf/node.h"

#include "base/hash.h"
#include "frontend/dwarf/walk.h"

#include <inttypes.h>

enum {
    MAX_REMEMBERED_FAILURE_DEPTH = 16,
    MAX_ORIGIN_CHAIN_LENGTH = 8,
};

struct decoder *decoder_new(struct store *store, const struct read_options *options)
{
    struct decoder *decoder = xcalloc(1, sizeof *decoder);

    decoder->store = store;
    decoder->options = options;
    decoder->decoded = xcalloc(1, sizeof *decoder->decoded);
    return decoder;
}

// Few units are ever referred to again, and the next can reuse the handle's memory while it is
// warm.
void decoder_finish_outline(struct decoder *decoder)
{
    struct handle **handles = decoder->handles;

    if (decoder->current && handles[0] && handles[0]->unit == decoder->current->root.unit) {
        handle_close(handles[0]);
        memmove(handles, handles + 1, (OPEN_HANDLES - 1) * sizeof(struct handle *));
        handles[OPEN_HANDLES - 1] = NULL;
    }
    decoder->current = NULL;
    map_free(&decoder->by_place);
}

void decoder_finish_sources(struct decoder *decoder)
{
    for (size_t i = 0; i < OPEN_HANDLES && decoder->handles[i]; i++)
        handle_close(TAKE(decoder->handles[i]));
    ARRAY_EACH (slot, decoder->other_outlines.slots, decoder->other_outlines.capacity) {
        if (slot->value)
            outline_free(slot->value);
        free(slot->value);
    }
    map_free(&decoder->other_outlines);
    shared_map_free(&decoder->decoded->dies_by_traits);
    arena_free(&decoder->die_arena);
    decoder_finish_outline(decoder);
}

void decoder_free(struct decoder *decoder)
{
    decoder_finish_sources(decoder);
    scanner_free(&decoder->scanner);
    shared_map_free(&decoder->decoded->by_fingerprint);
    free(decoder->decoded);
    ARRAY_EACH (slot, decoder->failures.slots, decoder->failures.capacity)
        error_free(slot->value);
    map_free(&decoder->failures);
    free(decoder);
}

void *decoder_fail(struct decoder *decoder, struct error *error)
{
    if (decoder->error)
        error_free(error);
    else
        decoder->error = error;
    return NULL;
}

static bool check(struct decoder *decoder, struct error *error)
{
    if (error)
        decoder_fail(decoder, error);
    return error == NULL;
}

static const struct handle *handle_for(struct decoder *decoder, const struct outline *outline)
{
    const struct unit *unit = outline->root.unit;
    struct handle **handles = decoder->handles;
    size_t position = 0;

    if ((decoder->is_stuck = decoder->is_helper))
        return NULL;
    while (position < OPEN_HANDLES - 1 && handles[position] && handles[position]->unit != unit)
        position++;
    if (handles[position] && handles[position]->unit != unit)
        handle_close(TAKE(handles[position]));
    if (!handles[position] &&
        !check(decoder, handle_open(unit, &outline->ordered_abbrevs, &handles[position])))
        return NULL;

    struct handle *found = handles[position];
    found->reads_frames = decoder->options->wants_only_frames;
    for (; position > 0; position--)
        handles[position] = handles[position - 1];
    return handles[0] = found;
}

bool node_read_at(struct decoder *decoder, struct node neighbour, uint64_t offset, struct die *die)
{
    const struct outline *outline = neighbour.outline;
    const struct handle *handle = handle_for(decoder, outline);

    return handle && check(decoder, die_read_at(handle, &outline->root, offset, die));
}

bool node_read(struct decoder *decoder, struct node node, struct die *die)
{
    return node_read_at(decoder, node, node_entry(node)->offset, die);
}

bool node_read_layout(struct decoder *decoder, struct node node, struct die *die)
{
    const struct outline *outline = node.outline;
    const struct entry *entry = node_entry(node);
    const struct abbrev *abbrev =
        outline->abbrevs && decoder->options->index_mode == INDEX_USED
            ? outline->abbrevs->by_code.items[abbrev_code_at(outline->root.unit, entry->offset)]
            : NULL;

    // A name that the scanner could not find may be damaged, which only libdwarf would report.
    if (!abbrev || abbrev->layout_attribute_count == MAX_LAYOUT_ATTRIBUTES ||
        (!entry->name && abbrev->name_class != CLASS_OTHER) || (entry->flags & ENTRY_IS_LAMBDA) ||
        !tag_is_known(entry->tag))
        return node_read(decoder, node, die);

    const struct handle *handle = handle_for(decoder, outline);
    if (!handle || !check(decoder, die_read_some(handle, &outline->root, entry->offset,
                                                 abbrev->layout_attributes,
                                                 abbrev->layout_attribute_count, die)))
        return false;
    die->name = entry->name;
    die_set_number(die, NUMBER_LINE, entry->line);
    die_set_number(die, NUMBER_FILE, entry->file);
    return true;
}

bool node_read_traits(struct decoder *decoder, struct node node, struct die *die)
{
    const struct entry *entry = node_entry(node);

    // A name that the scanner could not find may be damaged, which only libdwarf would report.
    if (!node.outline->has_traits || decoder->options->index_mode != INDEX_USED ||
        (tag_is_landmark(entry->tag) && !entry->name))
        return node_read(decoder, node, die);

    if (entry->traits == 0) {
        *die = (struct die){.tag = entry->tag};
        return true;
    }

    uint64_t key = hash_mix(entry->traits, entry->tag);
    const struct die *known = shared_map_get(&decoder->decoded->dies_by_traits, key);
    if (known)
        *die = *known;
    else if (node_read(decoder, node, die))
        shared_map_add(&decoder->decoded->dies_by_traits, key,
                       arena_copy(&decoder->die_arena, die, sizeof *die));
    else
        return false;
    return true;
}

static struct error *make_outline(struct decoder *decoder, const struct unit *unit,
                                  struct outline *outline)
{
    outline->options = decoder->options;
    if (decoder->options->index_mode != INDEX_UNUSED) {
        PASS(outline_begin(outline, unit));
        PASS(scan_unit(&decoder->scanner, outline));
    }
    return outline->has_traits ? NULL : walk_unit(unit, outline);
}

static struct outline *outline_of(struct decoder *decoder, const struct unit *unit)
{
    if (unit == decoder->current->root.unit)
        return decoder->current;

    struct outline *outline = map_get(&decoder->other_outlines, (uintptr_t)unit);
    if (!outline) {
        outline = xcalloc(1, sizeof *outline);
        map_put(&decoder->other_outlines, (uintptr_t)unit, outline);
        if (!check(decoder, make_outline(decoder, unit, outline)))
            outline->entries.count = 0;
    }
    if (outline->entries.count == 0)
        return decoder_fail(decoder, error_damaged("it refers to a unit that cannot be read"));
    return outline;
}

// The node's index is 0 where the reference leads to a DIE that outlines do not list.
static struct node follow(struct decoder *decoder, struct node from, struct form_value reference,
                          uint64_t *offset)
{
    if (decoder->is_helper) {
        uint32_t index = outline_follow(from.outline, reference.class, reference.number);

        *offset = 0;
        decoder->is_stuck |= index == 0;
        return (struct node){index ? from.outline : NULL, index};
    }

    struct die_place place = unit_follow(from.outline->root.unit, reference);
    struct outline *outline = NULL;

    if (place.unit)
        unit_note_referrer(place.unit, from.outline->root.unit);
    if (place.unit && place.offset >= place.unit->header_size &&
        place.offset < place.unit->bytes.size)
        outline = outline_of(decoder, place.unit);
    else if (reference.class == CLASS_SIGNATURE)
        decoder_fail(decoder,
                     error_with_cure(error_new(ERROR_INPUT, "type unit 0x%016" PRIx64 " is missing",
                                               reference.number),
                                     "build without -fdebug-types-section"));
    else
        decoder_fail(decoder, error_damaged("a reference leads to no entry"));
    *offset = place.offset;
    return (struct node){outline, outline ? outline_find(outline, place.offset) : 0};
}

struct node node_origin(struct decoder *decoder, struct node node)
{
    const struct entry *entry = node_entry(node);
    uint64_t offset;
    struct node origin =
        follow(decoder, node, (struct form_value){entry->origin_class, entry->origin}, &offset);

    if (origin.outline && origin.index == 0)
        origin.outline = decoder_fail(decoder, error_damaged("a reference leads to no type"));
    return origin;
}

struct type node_draft(struct decoder *decoder, struct node node, enum type_kind kind)
{
    if (!decoder->toolchain || decoder->toolchain_hash != node.outline->toolchain_hash) {
        decoder->toolchain = store_toolchain(decoder->store, &node.outline->toolchain);
        decoder->toolchain_hash = node.outline->toolchain_hash;
    }
    return (struct type){.kind = kind, .stated_size = UNKNOWN, .toolchain = decoder->toolchain};
}

struct node node_type(struct decoder *decoder, struct node node, uint64_t *offset)
{
    const struct entry *entry = node_entry(node);
    struct node type = node_at(node, outline_type_of(node.outline, node.index));

    *offset = 0;
    if (!type.index && entry->type_class != CLASS_OTHER)
        type = follow(decoder, node, (struct form_value){entry->type_class, entry->type}, offset);
    return type;
}

const struct type *decode_type_of(struct decoder *decoder, struct node node, enum reach reach)
{
    uint64_t offset;
    struct node type = node_type(decoder, node, &offset);

    if (!type.outline)
        return NULL;
    return type.index ? decode_node(decoder, type, reach) : decode_unlisted(decoder, type, offset);
}

static uint64_t place_of(struct node node, enum reach reach)
{
    return hash_mix(die_identity(node.outline->root.unit, node_entry(node)->offset), reach);
}

// Far down a chain that is too long, a type may be sound by itself, so those are not remembered.
static void *fail_and_remember(struct decoder *decoder, uint64_t place)
{
    decoder_fail(decoder,
                 error_damaged("it contains itself, or nests more than %d deep", MAX_TYPE_DEPTH));
    if (decoder->depth < MAX_REMEMBERED_FAILURE_DEPTH && !map_has(&decoder->failures, place))
        map_put(&decoder->failures, place, error_copy(decoder->error));
    return NULL;
}

// For --verify-index. The store keeps one copy of each type, so equal types have one address.
static bool verify_fingerprint(struct decoder *decoder, uint64_t key, const struct type *type)
{
    const struct type *first = shared_map_add(&decoder->decoded->by_fingerprint, key, type);

    if (first != type)
        decoder_fail(decoder,
                     error_with_cure(error_new(ERROR_INPUT, "the index takes '%s' for another type",
                                               type->name ? type->name : "?"),
                                     "this is a fault in layoutdump; --no-index avoids it"));
    return first == type;
}

const struct type *decode_node(struct decoder *decoder, struct node node, enum reach reach)
{
    uint64_t fingerprint = outline_fingerprint(node.outline, node.index, reach);
    bool trusts_fingerprint = fingerprint && decoder->options->index_mode == INDEX_USED;
    struct shared_map *by_fingerprint = &decoder->decoded->by_fingerprint;
    uint64_t key = trusts_fingerprint ? hash_mix(fingerprint, reach) : place_of(node, reach);
    const struct type *type =
        trusts_fingerprint ? shared_map_get(by_fingerprint, key) : map_get(&decoder->by_place, key);
    if (type)
        return type;

    const struct error *cause = map_get(&decoder->failures, place_of(node, reach));
    if (cause)
        return decoder_fail(decoder, error_copy(cause));
    if (decoder->depth++ < MAX_TYPE_DEPTH)
        type = decode_uncached(decoder, node, reach);
    decoder->depth--;
    if (decoder->is_helper && (decoder->is_stuck || !type || type->depth > MAX_TYPE_DEPTH))
        return NULL;
    if (!type || type->depth > MAX_TYPE_DEPTH)
        return fail_and_remember(decoder, place_of(node, reach));
    if (trusts_fingerprint)
        return shared_map_add(by_fingerprint, key, type);
    if (fingerprint && !verify_fingerprint(decoder, hash_mix(fingerprint, reach), type))
        return NULL;
    map_put(&decoder->by_place, key, type);
    return type;
}

struct error *decoder_decode(struct decoder *decoder, struct outline *outline, uint32_t index,
                             enum reach reach, uint32_t build, const struct type **result)
{
    decoder->current = outline;
    decoder->build = build;
    *result = decode_node(decoder, (struct node){outline, index}, reach);
    return TAKE(decoder->error);
}

// A definition may leave its type to the declaration that it completes.
struct error *decoder_decode_variable(struct decoder *decoder, struct outline *outline,
                                      uint32_t index, uint32_t build, struct variable *result)
{
    struct node node = {outline, index};
    struct die die;

    decoder->current = outline;
    decoder->build = build;
    *result =
        (struct variable){.build = build, .unit = store_string(decoder->store, outline->root.name)};
    if (!node_read(decoder, node, &die) ||
        (result->address = die_address(&die, &outline->root)) == UNKNOWN)
        return TAKE(decoder->error);
    for (int steps = 0; node.outline && node_entry(node)->type_class == CLASS_OTHER; steps++) {
        if (node_entry(node)->origin_class == CLASS_OTHER || steps == MAX_ORIGIN_CHAIN_LENGTH)
            return NULL;
        node = node_origin(decoder, node);
    }
    result->type = node.outline ? decode_type_of(decoder, node, REACH_VALUE) : NULL;
    return TAKE(decoder->error);
}
