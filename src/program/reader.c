#include "program/reader.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "dwarf/walk.h"
#include "program/survey.h"

#include <inttypes.h>

enum {
    MOST_REPORTS_PER_BUILD = 10,
    LOOK_AHEAD = 16,
    // Below this many bytes of units, starting a thread costs more than it saves.
    SMALLEST_PARALLEL_READ = 256 << 10,
};

// Inflated sections are kept for a second reading, up to this much.
static const uint64_t most_memory_kept = UINT64_C(2) << 30;

struct reader {
    struct store *store;
    struct catalog *catalog;
    problem_list *problems;
    struct reader_options options;
    struct decoder *decoder;
    struct survey_pool of_units, of_builds;
    struct map seen;     // by fingerprint, to the definition, or to `no_definition`
    struct map reported; // so that a second reading does not repeat itself
};

// One reading of one build.
struct pass {
    struct reader *reader;
    struct build *build;
    const struct reading *reading;
    struct unit *const *units;
    unit_list imported; // from the dwz file, to be read next
    struct map queued;
    uint64_t bytes_done, bytes_total;
    size_t failures;
    bool has_types, omits_types, is_ended;
};

static struct definition no_definition;

struct reader *reader_new(struct store *store, struct catalog *catalog, problem_list *problems,
                          struct reader_options options)
{
    struct reader *reader = xmalloc(sizeof *reader);

    *reader = (struct reader){.store = store,
                              .catalog = catalog,
                              .problems = problems,
                              .options = options,
                              .decoder = decoder_new(store, options.decoder)};
    return reader;
}

void reader_free(struct reader *reader)
{
    survey_pool_free(&reader->of_units);
    survey_pool_free(&reader->of_builds);
    decoder_free(reader->decoder);
    map_free(&reader->seen);
    map_free(&reader->reported);
    free(reader);
}

static void report(struct pass *pass, const struct unit *unit, uint64_t offset, struct error *error)
{
    if (map_add(&pass->reader->reported, die_identity(unit, offset)) &&
        ++pass->failures <= MOST_REPORTS_PER_BUILD)
        problems_add(pass->reader->problems, error_within(error, "%s", unit->source->image->name));
    else
        error_free(error);
}

static void survey_next_unit(void *context, size_t index, size_t slot)
{
    const struct pass *pass = context;

    survey_unit(pass->reader->of_units.surveys.items[slot], pass->units[index],
                pass->reading->wanted, pass->reader->options.decoder.walks);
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
           keywords_match(pass->reading->wanted, name_last_part(span_of(target->name), NULL).start);
}

static struct definition *take_candidate(struct pass *pass, struct outline *outline,
                                         const struct candidate *candidate)
{
    struct catalog *catalog = pass->reader->catalog;
    const struct type *type =
        decode(pass, outline, candidate->index, candidate_reach(candidate->kind));
    struct provenance from = {pass->build->id,
                              store_string(pass->reader->store, outline->root.name),
                              pass->build->is_extra};

    if (!type)
        return &no_definition;
    if (candidate->kind == CANDIDATE_DECLARATION)
        VECTOR_PUSH(&catalog->declared_names, type->name);
    else if (candidate->kind == CANDIDATE_NAMED_TYPEDEF)
        VECTOR_PUSH(&catalog->named_typedefs, type);
    else if (candidate->kind == CANDIDATE_TYPEDEF)
        catalog_add_alias(catalog, type, from);

    const struct record *record = alias_target(type)->record;
    return record ? catalog_add_record(catalog, record, from) : &no_definition;
}

// Returns whether any was new.
static bool take_candidates(struct pass *pass, struct survey *survey)
{
    struct reader *reader = pass->reader;
    bool has_news = false;

    VECTOR_EACH (candidate, &survey->candidates.types) {
        if (VECTOR_LAST(&survey->candidates.types) - candidate >= LOOK_AHEAD)
            map_prefetch(&reader->seen, candidate[LOOK_AHEAD].fingerprint);
        if (candidate->kind == CANDIDATE_FAR_TYPEDEF) {
            if (!leads_to_wanted_record(pass, &survey->outline, candidate->index))
                continue;
            *candidate = (struct candidate){0, candidate->index, CANDIDATE_TYPEDEF};
        }

        struct definition *known =
            candidate->fingerprint ? map_get(&reader->seen, candidate->fingerprint) : NULL;
        if (!known) {
            known = take_candidate(pass, &survey->outline, candidate);
            map_put(&reader->seen, candidate->fingerprint, known);
            has_news = true;
        } else if (known != &no_definition &&
                   reader->options.decoder.outline.compares_across_files) {
            catalog_note_sighting(reader->catalog, known, pass->build->id);
        }
    }
    return has_news;
}

static void take_variables(struct pass *pass, struct survey *survey)
{
    struct catalog *catalog = pass->reader->catalog;

    VECTOR_EACH (index, &survey->candidates.variables) {
        struct variable variable;
        struct error *error = decoder_decode_variable(pass->reader->decoder, &survey->outline,
                                                      *index, pass->build->id, &variable);

        if (error)
            report(pass, survey->outline.root.unit, outline_entry(&survey->outline, *index)->offset,
                   error_within(error, "cannot decode a variable"));
        else if (variable.type)
            VECTOR_PUSH(&catalog->variables, variable);
    }
}

// A function that cannot be decoded is traced like one that has no slot.
static void take_functions(struct reader *reader, struct survey *survey)
{
    struct this_slot slot;

    VECTOR_EACH (index, &survey->candidates.functions)
        if (succeeded(decoder_decode_this_slot(reader->decoder, &survey->outline, *index, &slot)) &&
            slot.function)
            VECTOR_PUSH(&reader->catalog->this_slots, slot);
}

// The dwz file also holds other programs' types, so only the units that are imported count.
static void queue_imports(struct pass *pass, const struct survey *survey)
{
    const struct unit *importer = survey->outline.root.unit;

    VECTOR_EACH (index, &survey->candidates.imports) {
        const struct entry *entry = outline_entry(&survey->outline, *index);
        struct unit *unit =
            unit_follow(importer, (struct form_value){entry->origin_class, entry->origin}).unit;

        if (unit && unit->source == pass->build->shared &&
            map_add(&pass->queued, (uintptr_t)unit)) {
            unit_note_referrer(unit, importer);
            VECTOR_PUSH(&pass->imported, unit);
        }
    }
}

// Returns whether to go on.
static bool take_survey(struct pass *pass, struct survey *survey)
{
    struct reader *reader = pass->reader;
    const struct toolchain *toolchain = &survey->outline.toolchain;
    const struct unit *unit = TAKE(survey->unit);

    if (!survey->error && !survey->outline.has_traits &&
        !(survey->error = walk_unit(unit, &survey->outline)))
        candidates_find(&survey->candidates, &survey->outline, pass->reading->wanted);
    if (survey->error) {
        report(pass, unit, 0,
               error_within(TAKE(survey->error), "the unit at %s+0x%" PRIx64,
                            debug_section_name(unit->section), unit->offset));
        return true;
    }

    bool has_types = survey->scanner.abbrevs.describes_types && !toolchain->omits_types;
    pass->has_types |= has_types || survey->candidates.types.count > 0;
    pass->omits_types |= !has_types && !survey->outline.root.dwo_name &&
                         (toolchain->omits_types || toolchain->compiler == COMPILER_CLANG);
    queue_imports(pass, survey);
    bool has_news = take_candidates(pass, survey);
    take_variables(pass, survey);
    take_functions(reader, survey);
    decoder_finish_outline(reader->decoder);

    pass->bytes_done += unit->bytes.size;
    if (reader->options.on_progress)
        reader->options.on_progress(pass->build->binary->name, pass->bytes_done, pass->bytes_total);
    pass->is_ended =
        has_news && pass->reading->is_enough && pass->reading->is_enough(pass->reading->context);
    return !pass->is_ended;
}

static bool take_next_unit(void *context, size_t index, size_t slot)
{
    struct pass *pass = context;

    (void)index;
    return take_survey(pass, pass->reader->of_units.surveys.items[slot]);
}

static void read_units(struct pass *pass, struct unit *const *units, size_t count)
{
    struct reader *reader = pass->reader;
    struct pipeline pipeline = {count, reader->options.threads, pass, survey_next_unit,
                                take_next_unit};
    const struct source *unfinished = pass->build->unfinished;
    uint64_t size = 0;

    pass->units = units;
    for (size_t i = 0; i < count; i++)
        size += units[i]->bytes.size;
    pass->bytes_total = pass->bytes_done + size;
    if (unfinished)
        pass->bytes_total = MAX(pass->bytes_total, unfinished->sections.of[DEBUG_INFO].size);
    // A search for a first definition usually ends before a thread has started.
    if (size < SMALLEST_PARALLEL_READ ||
        (pass->reading->is_enough && unfinished && !pass->bytes_done))
        pipeline.threads = 1;
    survey_pool_reserve(&reader->of_units, pipeline_slots(&pipeline),
                        reader->options.decoder.outline);
    pipeline_run(&pipeline);
}

static void report_totals(const struct pass *pass)
{
    const char *name = pass->build->binary->name;

    if (pass->failures > MOST_REPORTS_PER_BUILD)
        problems_add(pass->reader->problems,
                     error_new(ERROR_INPUT, "%s: %zu more types or units cannot be decoded", name,
                               pass->failures - MOST_REPORTS_PER_BUILD));
    if (pass->omits_types && !pass->has_types && !pass->build->has_been_read) {
        pass->build->is_broken = true;
        problems_add(pass->reader->problems,
                     error_with_cure(error_new(ERROR_NOTHING,
                                               "%s: no debug info for types, only line tables "
                                               "(from -g1 or -gline-tables-only)",
                                               name),
                                     "build it with -g"));
    }
}

// `first` may hold a survey of the build's first unit.
static bool read_build(struct reader *reader, struct build *build, const struct reading *reading,
                       struct survey *first)
{
    struct pass pass = {.reader = reader, .build = build, .reading = reading};
    struct catalog_mark before = catalog_mark(reader->catalog);
    size_t done = build->units.count == 1 && first->unit == build->units.items[0];

    if (done) {
        pass.bytes_total = first->unit->bytes.size;
        take_survey(&pass, first);
    }
    do {
        if (done < build->units.count)
            read_units(&pass, build->units.items + done, build->units.count - done);
        done = build->units.count;
    } while (!pass.is_ended && build_find_more_units(build, reader->problems));
    if (build->is_broken) {
        catalog_go_back(reader->catalog, before);
        map_free(&reader->seen);
    }
    while (pass.imported.count && !pass.is_ended && !build->is_broken) {
        AUTO(free) unit_list units = pass.imported;

        pass.imported = (unit_list){0};
        read_units(&pass, units.items, units.count);
    }
    decoder_finish_sources(reader->decoder);
    report_totals(&pass);
    build->has_been_read = true;
    if (reader->options.on_progress)
        reader->options.on_progress(NULL, 0, 0);
    VECTOR_FREE(&pass.imported);
    map_free(&pass.queued);
    return !pass.is_ended;
}

// One reading of all the builds. An object has just one unit, so the threads can only be kept busy
// by loading and surveying the objects that come next.
struct round {
    struct reader *reader;
    struct build *const *builds;
    const struct reading *reading;
    uint64_t memory_kept;
    bool is_ended;
};

static void prepare_build(void *context, size_t index, size_t slot)
{
    const struct round *round = context;
    struct survey *survey = round->reader->of_builds.surveys.items[slot];
    const struct source *source = build_prepare(round->builds[index]);

    survey->unit = NULL;
    if (source && source->is_whole && source->units.count == 1)
        survey_unit(survey, source->units.items[0], round->reading->wanted,
                    round->reader->options.decoder.walks);
}

static bool take_build(void *context, size_t index, size_t slot)
{
    struct round *round = context;
    struct reader *reader = round->reader;
    struct build *build = round->builds[index];

    if (build_load(build, reader->problems))
        round->is_ended =
            !read_build(reader, build, round->reading, reader->of_builds.surveys.items[slot]);
    if (round->reading->wanted->list.count == 0 || build->is_broken ||
        round->memory_kept + build_memory(build) > most_memory_kept)
        build_unload(build);
    round->memory_kept += build_memory(build);
    return !round->is_ended;
}

bool reader_read(struct reader *reader, struct build *const *builds, size_t count,
                 const struct reading *reading)
{
    struct round round = {.reader = reader, .builds = builds, .reading = reading};
    struct pipeline pipeline = {count, reader->options.threads, &round, prepare_build, take_build};

    survey_pool_reserve(&reader->of_builds, pipeline_slots(&pipeline),
                        reader->options.decoder.outline);
    pipeline_run(&pipeline);
    return !round.is_ended;
}
