// Which types are asked for, and whether a name or a file answers to that.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "model/keywords.h"
#include "model/name_match.h"

// Both ends count.
struct size_range {
    uint64_t min, max;
    bool is_given;
};

// Why a type that was asked for is left out.
enum omission {
    OMITTED_AS_SYSTEM,
    OMITTED_BY_SOURCE,
    OMITTED_BY_EXCLUDE,
    OMITTED_BY_EXCLUDED_SOURCE,
    OMISSION_COUNT,
};

// What the filters turned away, for the commands that must say what they did not look at.
struct omissions {
    size_t counts[OMISSION_COUNT];
    struct map types, names;
    struct map matched_globs; // by the address of their text
};

void omissions_add(struct omissions *omissions, enum omission reason, const char *name,
                   uint64_t size);
bool omissions_have_name(const struct omissions *omissions, const char *name);
bool omissions_have_matched(const struct omissions *omissions, const char *glob);
void omissions_free(struct omissions *omissions);

// One input that has a type.
struct input_link {
    uint64_t id;
    const char *name;
    const struct input_link *next;
};

// With no types and no substrings, everything is asked for.
struct query {
    string_list types;            // -t
    string_list substrings;       // --match
    string_list sources;          // --source
    string_list excludes;         // --exclude
    string_list excluded_sources; // --exclude-source
    string_list contained;        // --contains
    string_list pointees;         // --points-to
    string_list bases;            // --derived-from
    struct size_range size;       // --size
    bool wants_all;               // --all, which may stand beside -t
    bool skips_system;
    bool stops_at_first;
    bool ignores_input_order; // in choosing which of a type's equal copies stands for them all
    bool wants_inputs;        // each selected type lists the inputs that have it
    bool keeps_baselines;     // whole: they have no files, so filters by file do not apply to them
    struct omissions *omissions; // is told what the filters do; or NULL
};

void query_free(struct query *query);

static inline bool query_takes_all(const struct query *query)
{
    return query->wants_all || (!query->types.count && !query->substrings.count);
}

// Whether types are kept by what they hold or by their size. inputs_select applies that.
static inline bool query_has_relations(const struct query *query)
{
    return query->contained.count || query->pointees.count || query->bases.count ||
           query->size.is_given;
}

// Whether the types are picked out. Exclusions alone leave all the rest of a build in sight.
static inline bool query_picks_types(const struct query *query)
{
    return !query_takes_all(query) || query->sources.count || query_has_relations(query);
}

static inline bool query_is_narrowed(const struct query *query)
{
    return query_picks_types(query) || query->excludes.count || query->excluded_sources.count;
}

// `path` may be NULL.
bool source_matches(const char *path, const char *glob);

// Applies --source, --exclude, --exclude-source and --no-system. `path` may be NULL.
bool query_admits(const struct query *query, const char *name, const char *path, bool is_system);

// The same, and tells the query's omissions.
bool query_filter(const struct query *query, const char *name, uint64_t size, const char *path,
                  bool is_system);

// One -t.
struct pattern {
    const char *typed;
    const char *canonical;
};

struct pattern pattern_new(const char *typed, struct arena *arena);
enum match_quality pattern_match(const struct pattern *pattern, const struct name_context *context,
                                 const char *name);

// Adds the keywords of all that the pattern could name. Returns false if any type could match.
bool pattern_add_keywords(const struct pattern *pattern, struct keywords *keywords);

bool is_glob(const char *text);

// Matches the whole name or its last parts. Spaces and inline namespaces do not count.
bool glob_matches_name(const char *glob, const char *name);
