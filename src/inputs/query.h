// Which types are asked for, and whether a name or a file answers to that.
#pragma once

#include "base/vector.h"
#include "model/keywords.h"
#include "model/name_match.h"

// Both ends count.
struct size_range {
    uint64_t min, max;
    bool is_given;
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

// `path` may be NULL.
bool source_matches(const char *path, const char *glob);

// Applies --source, --exclude and --no-system. `path` may be NULL.
bool query_admits(const struct query *query, const char *name, const char *path, bool is_system);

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

// Whether a type belongs to the compiler, the standard library or the system. `path` may be NULL.
bool is_system_type(const char *name, const char *path, enum language language);
