#include "gate/pairing.h"

#include "base/hash.h"
#include "base/path.h"
#include "gate/spelling.h"
#include "inputs/query.h"

// What two declarations can have in common. A round of pairing asks for a set of these.
enum trait {
    SAME_NAME,
    SAME_PORTABLE_NAME, // Box<long> here is Box<long long> there
    SAME_TARGET,
    SAME_FILE,
    SAME_BASENAME, // old/a.c and new/a.c
    SAME_IN_FULL,  // the next, and the alignment and insides, which an early snapshot lacks
    SAME_TYPES,    // the next, and bases, member types and vtables
    SAME_PLACES,
    SAME_MEMBER_NAMES,
    SAME_FIRST_MEMBER,
    TRAIT_COUNT,
};

#define BIT(trait) (1U << (trait))

struct entry {
    struct declaration declaration;
    const char *name;
    uint64_t traits[TRAIT_COUNT]; // hashes; 0 for one that it does not have
    struct entry *partner;
    struct entry *next_waiting; // with the same key, in this round
    bool needs_file;            // it pairs only within its own file
    bool keeps_name;            // it cannot be one end of a renaming
};

typedef VECTOR(struct entry) entry_list;
typedef VECTOR(struct entry *) entry_pointers;

struct pairing {
    const struct pairing_options *options;
    entry_list before, after;
    entry_pointers unpaired_before, unpaired_after;
    struct arena arena;
};

struct row_hashes {
    uint64_t places, names, first_name, types, insides;
};

static void hash_rows(const struct report_row *rows, size_t count, struct row_hashes *hashes)
{
    ARRAY_EACH (row, rows, count) {
        if (report_row_is_box(row)) {
            hashes->types = hash_mix(hashes->types, hash_comparable(row->name));
            hash_rows(row->rows, row->row_count, hashes);
        } else if (row->kind != ROW_PADDING) {
            uint64_t name = hash_comparable(row->name);

            hashes->places = hash_mix(hash_mix(hashes->places + row->kind, name),
                                      row->bit_size ? row->bit_offset : row->offset);
            hashes->places =
                hash_mix(hashes->places, row->bit_size ? row->bit_size : 8 * row->size);
            hashes->types = hash_mix(hashes->types, hash_comparable(report_row_type(row)));
            hashes->insides = hash_mix(hashes->insides, row->inner_layout);
            hashes->names += hash_mix(1, name); // a sum, so that their order does not count
            hashes->first_name = hashes->first_name || !row->name ? hashes->first_name : name;
        }
    }
}

uint64_t hash_member_places(const struct report *report)
{
    struct row_hashes hashes = {.places = report->size};

    hash_rows(report->rows, report->row_count, &hashes);
    return hash_mix(hashes.places, 0);
}

static struct entry describe_entry(struct pairing *pairing, const struct report *report)
{
    struct entry entry = {.declaration.report = report,
                          .name = comparable_text(report->name, &pairing->arena)};
    struct row_hashes hashes = {.places = report->size, .insides = report->align};

    hash_rows(report->rows, report->row_count, &hashes);
    for (size_t i = 0; pairing->options->compares_vtables && i < report->vftable_count; i++)
        ARRAY_EACH (slot, report->vftables[i].slots, report->vftables[i].slot_count)
            hashes.types = hash_mix(hashes.types, hash_comparable(slot->signature));
    entry.traits[SAME_NAME] = hash_string(entry.name);
    if (pairing->options->crosses_targets)
        entry.traits[SAME_PORTABLE_NAME] = hash_portable(entry.name);
    entry.traits[SAME_TARGET] = hash_string(report->target);
    entry.traits[SAME_PLACES] = hash_mix(hashes.places, 0);
    entry.traits[SAME_TYPES] = hash_mix(hashes.places, hashes.types);
    entry.traits[SAME_IN_FULL] = hash_mix(entry.traits[SAME_TYPES], hashes.insides);
    entry.traits[SAME_MEMBER_NAMES] = hashes.names;
    entry.traits[SAME_FIRST_MEMBER] = hashes.first_name;
    return entry;
}

// Within a name the smallest come first, so that where nothing else tells namesakes apart, each is
// held against the one of the same rank.
static int compare_entries(const void *a, const void *b)
{
    const struct entry *first = a;
    const struct entry *second = b;
    const struct report *one = first->declaration.report;
    const struct report *other = second->declaration.report;
    int order = strcmp(first->name, second->name);

    order = order ? order : COMPARE(one->size, other->size);
    order = order ? order : COMPARE(one->padding.bytes, other->padding.bytes);
    order = order ? order : COMPARE(one->deep_padding.bytes, other->deep_padding.bytes);
    order = order ? order : COMPARE(one->deep_padding.bits, other->deep_padding.bits);
    order = order ? order : strcmp(one->target, other->target);
    for (enum trait trait = SAME_TYPES; !order && trait >= SAME_FILE; trait--)
        order = COMPARE(first->traits[trait], second->traits[trait]);
    return order;
}

static void list_entries(struct pairing *pairing, const report_list *reports,
                         struct repository *repository, entry_list *entries)
{
    VECTOR_EACH (report, reports) {
        struct entry entry = describe_entry(pairing, *report);
        struct report_place first = report_first_place(*report);

        for (const struct report_place *place = &first; place; place = place->next) {
            if (place->path) {
                // A baseline's own list of files is in this form already.
                const char *file =
                    (*report)->path ? repository_relative(repository, place->path) : place->path;

                entry.declaration.file = file ? file : path_basename(place->path);
                entry.traits[SAME_FILE] = hash_comparable(entry.declaration.file);
                entry.traits[SAME_BASENAME] =
                    hash_comparable(path_basename(entry.declaration.file));
            }
            VECTOR_PUSH(entries, entry);
        }
    }
    VECTOR_SORT(entries, compare_entries);
}

// 0 if the entry cannot take part in this round.
static uint64_t key_of(const struct entry *entry, unsigned traits)
{
    uint64_t key = 1;

    if ((entry->needs_file && !(traits & (BIT(SAME_FILE) | BIT(SAME_BASENAME)))) ||
        (entry->keeps_name && !(traits & (BIT(SAME_NAME) | BIT(SAME_PORTABLE_NAME)))))
        return 0;
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        if (!(traits & BIT(trait)))
            continue;
        if (!entry->traits[trait])
            return 0;
        key = hash_mix(key, entry->traits[trait]);
    }
    return key;
}

static void drop_paired(entry_pointers *entries)
{
    size_t kept = 0;

    VECTOR_EACH (entry, entries)
        if (!(*entry)->partner)
            entries->items[kept++] = *entry;
    entries->count = kept;
}

// The old entries queue up by key, and each new one takes the first of its queue.
static void pair_by(struct pairing *pairing, unsigned traits)
{
    SCOPED(map_free) struct map queues = {0};

    for (size_t i = pairing->unpaired_before.count; pairing->unpaired_after.count && i-- > 0;) {
        struct entry *entry = pairing->unpaired_before.items[i];
        uint64_t key = key_of(entry, traits);

        entry->next_waiting = map_get(&queues, key);
        if (key)
            map_put(&queues, key, entry);
    }
    VECTOR_EACH (entry, &pairing->unpaired_after) {
        uint64_t key = key_of(*entry, traits);
        struct entry *first = map_get(&queues, key);

        if (!first || first->partner)
            continue;
        first->partner = *entry;
        (*entry)->partner = first;
        if (first->next_waiting)
            map_put(&queues, key, first->next_waiting);
    }
    drop_paired(&pairing->unpaired_before);
    drop_paired(&pairing->unpaired_after);
}

// A file outranks a layout. Otherwise a type could hide its growth by coming to equal a namesake.
static void pair_namesakes(struct pairing *pairing, unsigned common)
{
    static const unsigned files[] = {BIT(SAME_FILE), BIT(SAME_BASENAME), 0};
    static const unsigned layouts[] = {BIT(SAME_IN_FULL),      BIT(SAME_TYPES),
                                       BIT(SAME_PLACES),       BIT(SAME_MEMBER_NAMES),
                                       BIT(SAME_FIRST_MEMBER), 0};

    ARRAY_EACH (file, files, ARRAY_LENGTH(files))
        ARRAY_EACH (layout, layouts, ARRAY_LENGTH(layouts))
            pair_by(pairing, common | *file | *layout);
}

// A type is taken as renamed only if its old name has gone, its new one is new, and it has members
// to be known by.
static void pair_renamed(struct pairing *pairing)
{
    const struct omissions *omissions = pairing->options->omissions;
    SCOPED(map_free) struct map old_names = {0};
    SCOPED(map_free) struct map new_names = {0};

    VECTOR_EACH (entry, &pairing->before)
        map_add(&old_names, entry->traits[SAME_NAME]);
    VECTOR_EACH (entry, &pairing->after) {
        map_add(&new_names, entry->traits[SAME_NAME]);
        entry->keeps_name = map_has(&old_names, entry->traits[SAME_NAME]);
    }
    VECTOR_EACH (entry, &pairing->before)
        entry->keeps_name = map_has(&new_names, entry->traits[SAME_NAME]) ||
                            omissions_have_name(omissions, entry->declaration.report->name);
    pair_by(pairing, BIT(SAME_TARGET) | BIT(SAME_FIRST_MEMBER) | BIT(SAME_IN_FULL));
    pair_by(pairing, BIT(SAME_TARGET) | BIT(SAME_FIRST_MEMBER) | BIT(SAME_PLACES));
}

static void hold_namesakes_to_their_files(entry_list *entries)
{
    for (size_t i = 1; i < entries->count; i++) {
        struct entry *entry = &entries->items[i];

        if (entry[0].traits[SAME_NAME] != entry[-1].traits[SAME_NAME])
            continue;
        entry[0].needs_file = entry[0].declaration.file;
        entry[-1].needs_file = entry[-1].declaration.file;
    }
}

// Both lists are sorted, so merging the unpaired old entries into the new ones keeps the order.
static void list_pairs(const struct pairing *pairing, pair_list *pairs)
{
    const entry_pointers *removed = &pairing->unpaired_before;
    size_t next = 0;

    VECTOR_EACH (entry, &pairing->after) {
        struct type_pair pair = {.after = entry->declaration};

        while (next < removed->count && strcmp(removed->items[next]->name, entry->name) < 0)
            VECTOR_PUSH(pairs, (struct type_pair){.before = removed->items[next++]->declaration});
        if (entry->partner) {
            pair.before = entry->partner->declaration;
            pair.is_renamed = entry->traits[SAME_NAME] != entry->partner->traits[SAME_NAME];
        }
        VECTOR_PUSH(pairs, pair);
    }
    while (next < removed->count)
        VECTOR_PUSH(pairs, (struct type_pair){.before = removed->items[next++]->declaration});
}

void pair_types(const report_list *before, const report_list *after,
                const struct pairing_options *options, struct repository *repository,
                pair_list *pairs)
{
    struct pairing pairing = {.options = options};

    list_entries(&pairing, before, repository, &pairing.before);
    list_entries(&pairing, after, repository, &pairing.after);
    if (options->lacks_some_files)
        hold_namesakes_to_their_files(&pairing.before);
    VECTOR_EACH (entry, &pairing.before)
        VECTOR_PUSH(&pairing.unpaired_before, entry);
    VECTOR_EACH (entry, &pairing.after)
        VECTOR_PUSH(&pairing.unpaired_after, entry);

    pair_namesakes(&pairing, BIT(SAME_NAME) | BIT(SAME_TARGET));
    if (options->crosses_targets) {
        pair_namesakes(&pairing, BIT(SAME_NAME));
        pair_by(&pairing, BIT(SAME_PORTABLE_NAME) | BIT(SAME_PLACES));
    }
    if (options->finds_renames)
        pair_renamed(&pairing);
    list_pairs(&pairing, pairs);

    VECTOR_FREE(&pairing.before);
    VECTOR_FREE(&pairing.after);
    VECTOR_FREE(&pairing.unpaired_before);
    VECTOR_FREE(&pairing.unpaired_after);
    arena_free(&pairing.arena);
}
