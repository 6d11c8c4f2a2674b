#include "frontend/dwarf/read_units.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "binary/file.h"
#include "frontend/dwarf/abbrev_order.h"
#include "frontend/dwarf/decode_ahead.h"
#include "frontend/dwarf/decoder.h"
#include "frontend/dwarf/sources.h"
#include "frontend/dwarf/unit_scan.h"
#include "frontend/dwarf/walk.h"

#include <inttypes.h>

enum {
    MAX_REPORTS_PER_BUILD = 10,
    LOOK_AHEAD = 16,
    FORGOTTEN_UNITS = 64, // at a time, and as many are left for the decoder to catch up
    // Below this many bytes of units, starting a thread costs more than it saves.
    MIN_PARALLEL_READ_SIZE = 256 << 10,
    // A program has a distinct type for every few thousand bytes of its units.
    BYTES_PER_TYPE = 1500,
    BYTES_PER_SHARED_KEY = 512,
    MIN_SHARED_KEYS = 4096,
};

struct unit_reader {
    struct type_sink sink;
    const struct read_options *options;
    struct decoder *decoder;
    struct unit_scan_pool of_units, of_builds;
    struct map seen;     // by fingerprint, to the definition, or to `no_definition`
    struct map reported; // so that a second reading does not repeat itself
};

// One reading of one build.
struct pass {
    struct unit_reader *reader;
    struct build *build;
    const struct read_request *request;
    struct unit *const *units;
    unit_list imported; // from the dwz file, to be read next
    struct map queued;
    // These let the scanning threads spare the main one some work. They are empty for a small
    // build.
    struct shared_set taken;          // the candidates that need not be offered again
    struct shared_set claimed;        // those that a helper has worked on
    VECTOR(struct decoder *) helpers; // by slot
    uint64_t bytes_done, bytes_total;
    size_t failures;
    bool has_types, omits_types, is_ended;
};

static struct definition no_definition;

void *unit_reader_new(const struct type_sink *sink, const struct read_options *options,
                      size_t slots)
{
    struct unit_reader *reader = xmalloc(sizeof *reader);

    *reader = (struct unit_reader){
        .sink = *sink, .options = options, .decoder = decoder_new(sink->store, options)};
    unit_scan_pool_reserve(&reader->of_builds, slots, options);
    return reader;
}

void unit_reader_free(void *state)
{
    struct unit_reader *reader = state;

    unit_scan_pool_free(&reader->of_units);
    unit_scan_pool_free(&reader->of_builds);
    decoder_free(reader->decoder);
    map_free(&reader->seen);
    map_free(&reader->reported);
    free(reader);
}

static void report(struct pass *pass, const struct unit *unit, uint64_t offset, struct error *error)
{
    if (map_add(&pass->reader->reported, die_identity(unit, offset)) &&
        ++pass->failures <= MAX_REPORTS_PER_BUILD)
        problems_add(pass->reader->sink.problems,
                     error_within(error, "%s", unit->source->image->name));
    else
        error_free(error);
}

// Units that follow each other usually lie end to end.
static void forget_units(struct unit *const *units, size_t count)
{
    struct bytes run = {0};

    ARRAY_EACH (unit, units, count) {
        if (run.data && run.data + run.size == (*unit)->bytes.data) {
            run.size += (*unit)->bytes.size;
            continue;
        }
        file_forget_pages(run);
        run = (*unit)->bytes;
    }
    file_forget_pages(run);
}

static void scan_next_unit(void *context, size_t index, size_t slot)
{
    const struct pass *pass = context;
    struct unit_scan *scan = pass->reader->of_units.scans.items[slot];

    if (index % FORGOTTEN_UNITS == 0 && index >= 2 * (size_t)FORGOTTEN_UNITS)
        forget_units(pass->units + index - 2 * (size_t)FORGOTTEN_UNITS, FORGOTTEN_UNITS);
    unit_scan_run(scan, pass->units[index], pass->request->wanted);
    if (!pass->taken.keys || scan->error || !scan->outline.has_traits)
        return;
    candidates_drop(&scan->candidates, &pass->taken);
    if (!scan->candidates.types.count)
        return;
    if (slot < pass->helpers.count)
        decode_ahead(pass->helpers.items[slot], &scan->outline, &scan->candidates, &pass->claimed);
    order_abbrevs(&scan->outline, &scan->candidates);
}

static const struct type *decode(struct pass *pass, struct outline *outline, uint32_t index,
                                 enum reach reach)
{
    const struct entry *entry = outline_entry(outline, index);
    const struct unit *unit = outline->root.unit;
    const struct type *type = NULL;
    struct error *error =
        decoder_decode(pass->reader->decoder, outline, index, reach, pass->build->id, &type);

    if (error)
        report(pass, unit, entry->offset,
               error_within(error, "cannot decode type '%s' at 0x%" PRIx64,
                            entry->name ? entry->name : "", unit->offset + entry->offset));
    return error ? NULL : type;
}

static bool leads_to_wanted_record(struct pass *pass, struct outline *outline, uint32_t index)
{
    const struct type *type = decode(pass, outline, index, REACH_MENTION);
    const struct type *target = type ? alias_target(type) : NULL;

    return target && target->kind == TYPE_RECORD &&
           keywords_match(pass->request->wanted, name_last_part(span_of(target->name), NULL).start);
}

static struct definition *take_candidate(struct pass *pass, struct outline *outline,
                                         const struct candidate *candidate)
{
    struct catalog *catalog = pass->reader->sink.catalog;
    const struct type *type =
        decode(pass, outline, candidate->index, candidate_reach(candidate->kind));
    struct provenance from = {pass->build->id,
                              store_string(pass->reader->sink.store, outline->root.name),
                              pass->build->is_extra};

    if (!type)
        return &no_definition;
    if (candidate->kind == CANDIDATE_DECLARATION)
        VECTOR_PUSH(&catalog->declared_names, type->name);
    else if (candidate->kind == CANDIDATE_NAMED_TYPEDEF)
        VECTOR_PUSH(&catalog->named_typedefs, type);
    else if (candidate->kind == CANDIDATE_TYPEDEF)
        catalog_add_alias(catalog, type, from);
    else if (candidate->kind == CANDIDATE_ENUM && type_bare(type)->kind == TYPE_ENUM)
        VECTOR_PUSH(&catalog->enums, (struct alias){type, from.build, from.is_extra});

    const struct record *record = alias_target(type)->record;
    return record ? catalog_add_record(catalog, record, from) : &no_definition;
}

// Returns whether any was new.
static bool take_candidates(struct pass *pass, struct unit_scan *scan)
{
    struct unit_reader *reader = pass->reader;
    bool has_news = false;

    VECTOR_EACH (candidate, &scan->candidates.types) {
        if (VECTOR_LAST(&scan->candidates.types) - candidate >= LOOK_AHEAD) {
            map_prefetch(&reader->seen, candidate[LOOK_AHEAD].fingerprint);
            shared_set_prefetch(&pass->taken, candidate[LOOK_AHEAD].fingerprint);
        }
        if (candidate->kind == CANDIDATE_FAR_TYPEDEF) {
            if (!leads_to_wanted_record(pass, &scan->outline, candidate->index))
                continue;
            *candidate = (struct candidate){0, candidate->index, CANDIDATE_TYPEDEF};
        }

        struct definition *known =
            candidate->fingerprint && reader->options->index_mode == INDEX_USED
                ? map_get(&reader->seen, candidate->fingerprint)
                : NULL;
        if (!known) {
            known = take_candidate(pass, &scan->outline, candidate);
            map_put(&reader->seen, candidate->fingerprint, known);
            has_news = true;
        } else if (known != &no_definition && reader->options->has_many_builds) {
            catalog_note_sighting(reader->sink.catalog, known, pass->build->id);
        }
        shared_set_add(&pass->taken, candidate->fingerprint);
    }
    return has_news;
}

static void take_variables(struct pass *pass, struct unit_scan *scan)
{
    struct catalog *catalog = pass->reader->sink.catalog;

    VECTOR_EACH (index, &scan->candidates.variables) {
        struct variable variable;
        struct error *error = decoder_decode_variable(pass->reader->decoder, &scan->outline, *index,
                                                      pass->build->id, &variable);

        if (error)
            report(pass, scan->outline.root.unit, outline_entry(&scan->outline, *index)->offset,
                   error_within(error, "cannot decode a variable"));
        else if (variable.type)
            VECTOR_PUSH(&catalog->variables, variable);
    }
}

static void take_named_variables(struct pass *pass, struct unit_scan *scan)
{
    VECTOR_EACH (index, &scan->candidates.variables) {
        struct named_variable variable;
        struct error *error = decoder_decode_named_variable(pass->reader->decoder, &scan->outline,
                                                            *index, pass->build->id, &variable);

        if (error)
            report(pass, scan->outline.root.unit, outline_entry(&scan->outline, *index)->offset,
                   error_within(error, "cannot decode a variable"));
        else if (variable.name)
            VECTOR_PUSH(&pass->reader->sink.catalog->named_variables, variable);
    }
}

// A function that cannot be decoded is traced like one that has no slot.
static void take_functions(struct unit_reader *reader, struct unit_scan *scan)
{
    struct this_slot slot;

    VECTOR_EACH (index, &scan->candidates.functions)
        if (succeeded(decoder_decode_this_slot(reader->decoder, &scan->outline, *index, &slot)) &&
            slot.function)
            VECTOR_PUSH(&reader->sink.catalog->this_slots, slot);
}

// The dwz file also holds other programs' types, so only the units that are imported count.
static void queue_imports(struct pass *pass, const struct unit_scan *scan)
{
    const struct unit *importer = scan->outline.root.unit;

    VECTOR_EACH (index, &scan->candidates.imports) {
        const struct entry *entry = outline_entry(&scan->outline, *index);
        struct unit *unit =
            unit_follow(importer, (struct form_value){entry->origin_class, entry->origin}).unit;

        if (unit && unit->source == sources_of(pass->build)->shared &&
            map_add(&pass->queued, (uintptr_t)unit)) {
            unit_note_referrer(unit, importer);
            VECTOR_PUSH(&pass->imported, unit);
        }
    }
}

// Returns whether to go on.
static bool take_scan(struct pass *pass, struct unit_scan *scan)
{
    struct unit_reader *reader = pass->reader;
    const struct toolchain *toolchain = &scan->outline.toolchain;
    const struct unit *unit = TAKE(scan->unit);

    if (!scan->error && !scan->outline.has_traits &&
        !(scan->error = walk_unit(unit, &scan->outline)))
        candidates_find(&scan->candidates, &scan->outline, pass->request->wanted);
    if (scan->error) {
        report(pass, unit, 0,
               error_within(TAKE(scan->error), "the unit at %s+0x%" PRIx64,
                            debug_section_name(unit->section), unit->offset));
        return true;
    }

    store_toolchain(reader->sink.store, toolchain); // cures ask how even an empty unit was built
    bool has_types = scan->scanner.abbrevs.describes_types && !toolchain->omits_types;
    pass->has_types |= has_types || scan->candidates.types.count > 0;
    pass->omits_types |= !has_types && !scan->outline.root.dwo_name &&
                         (toolchain->omits_types || toolchain->compiler == COMPILER_CLANG);
    queue_imports(pass, scan);
    bool has_news = take_candidates(pass, scan);
    if (reader->options->wants_named_values)
        take_named_variables(pass, scan);
    else
        take_variables(pass, scan);
    take_functions(reader, scan);
    decoder_finish_outline(reader->decoder);

    pass->bytes_done += unit->bytes.size;
    if (reader->options->on_progress)
        reader->options->on_progress(pass->build->binary->name, pass->bytes_done,
                                     pass->bytes_total);
    pass->is_ended =
        has_news && pass->request->is_enough && pass->request->is_enough(pass->request->context);
    return !pass->is_ended;
}

static bool take_next_unit(void *context, size_t index, size_t slot)
{
    struct pass *pass = context;

    (void)index;
    if (slot < pass->helpers.count)
        helper_hand_over(pass->helpers.items[slot]);
    return take_scan(pass, pass->reader->of_units.scans.items[slot]);
}

static void share_what_is_taken(struct pass *pass)
{
    size_t capacity =
        pass->request->wanted->list.count ? 0 : pass->bytes_total / BYTES_PER_SHARED_KEY;

    if (pass->taken.keys || pass->reader->options->index_mode != INDEX_USED)
        return;
    pass->taken = shared_set_new(MAX(capacity, MIN_SHARED_KEYS));
    pass->claimed = shared_set_new(capacity);
}

// A search by name decodes too little to be worth sharing.
static bool wants_helpers(const struct pass *pass)
{
    return pass->taken.keys && pass->reader->options->threads > 1 &&
           !pass->request->wanted->list.count;
}

static void read_units(struct pass *pass, struct unit *const *units, size_t count)
{
    struct unit_reader *reader = pass->reader;
    struct pipeline pipeline = {count, reader->options->threads, pass, scan_next_unit,
                                take_next_unit};
    const struct source *unfinished = sources_of(pass->build)->unfinished;
    uint64_t size = 0;

    pass->units = units;
    for (size_t i = 0; i < count; i++)
        size += units[i]->bytes.size;
    pass->bytes_total = pass->bytes_done + size;
    if (unfinished)
        pass->bytes_total = MAX(pass->bytes_total, unfinished->sections.of[DEBUG_INFO].size);
    // A search for a first definition usually ends before a thread has started.
    if (size < MIN_PARALLEL_READ_SIZE ||
        (pass->request->is_enough && unfinished && !pass->bytes_done))
        pipeline.threads = 1;
    if (size >= MIN_PARALLEL_READ_SIZE)
        share_what_is_taken(pass);
    // Where all waits for the inflating, that must not have to share its processor.
    if (pipeline.threads > 1 && unfinished && unfinished->has_caught_up)
        pipeline.threads--;
    unit_scan_pool_reserve(&reader->of_units, pipeline_slots(&pipeline), reader->options);
    while (wants_helpers(pass) && pass->helpers.count < pipeline_slots(&pipeline))
        VECTOR_PUSH(&pass->helpers, helper_new(reader->decoder, pass->build->id,
                                               pass->bytes_total / BYTES_PER_TYPE));
    pipeline_run(&pipeline);
}

static void report_totals(const struct pass *pass)
{
    const char *name = pass->build->binary->name;

    if (pass->failures > MAX_REPORTS_PER_BUILD)
        problems_add(pass->reader->sink.problems,
                     error_new(ERROR_INPUT, "%s: %zu more types or units cannot be decoded", name,
                               pass->failures - MAX_REPORTS_PER_BUILD));
    if (pass->omits_types && !pass->has_types && !pass->build->has_been_read) {
        pass->build->is_broken = true;
        problems_add(pass->reader->sink.problems,
                     error_with_cure(error_new(ERROR_NOTHING,
                                               "%s: no debug info for types, only line tables "
                                               "(from -g1 or -gline-tables-only)",
                                               name),
                                     "build it with -g in place of that option"));
    }
}

// An object has just one unit, which can be scanned while the objects before it are decoded.
void unit_reader_prepare(void *state, struct build *build, size_t slot,
                         const struct keywords *wanted)
{
    struct unit_reader *reader = state;
    struct unit_scan *scan = reader->of_builds.scans.items[slot];
    const struct source *source = sources_prepare(build);

    scan->unit = NULL;
    if (source && source->is_whole && source->units.count == 1)
        unit_scan_run(scan, source->units.items[0], wanted);
}

bool unit_reader_read(void *state, struct build *build, size_t slot,
                      const struct read_request *request)
{
    struct unit_reader *reader = state;
    struct unit_scan *first = reader->of_builds.scans.items[slot]; // it may hold the first unit
    const unit_list *units = &sources_of(build)->units;
    struct pass pass = {.reader = reader, .build = build, .request = request};
    struct catalog_mark before = catalog_mark(reader->sink.catalog);
    size_t done = units->count == 1 && first->unit == units->items[0];

    if (done) {
        pass.bytes_total = first->unit->bytes.size;
        take_scan(&pass, first);
    }
    do {
        if (done < units->count)
            read_units(&pass, units->items + done, units->count - done);
        done = units->count;
    } while (!pass.is_ended && sources_find_more_units(build, reader->sink.problems));
    if (build->is_broken) {
        catalog_go_back(reader->sink.catalog, before);
        map_free(&reader->seen);
    }
    while (pass.imported.count && !pass.is_ended && !build->is_broken) {
        AUTO(free) unit_list imported = pass.imported;

        pass.imported = (unit_list){0};
        read_units(&pass, imported.items, imported.count);
    }
    VECTOR_EACH (helper, &pass.helpers)
        helper_free(*helper);
    VECTOR_FREE(&pass.helpers);
    decoder_finish_sources(reader->decoder);
    report_totals(&pass);
    build->has_been_read = true;
    first->unit = NULL;
    if (reader->options->on_progress)
        reader->options->on_progress(NULL, 0, 0);
    VECTOR_FREE(&pass.imported);
    map_free(&pass.queued);
    shared_set_free(&pass.taken);
    shared_set_free(&pass.claimed);
    return !pass.is_ended;
}
