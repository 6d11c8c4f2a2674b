#include "inputs/query.h"

#include "base/hash.h"
#include "base/path.h"
#include "model/spelling.h"

#include <ctype.h>
#include <fnmatch.h>

void query_free(struct query *query)
{
    VECTOR_FREE(&query->types);
    VECTOR_FREE(&query->substrings);
    VECTOR_FREE(&query->sources);
    VECTOR_FREE(&query->excludes);
    VECTOR_FREE(&query->excluded_sources);
    VECTOR_FREE(&query->contained);
    VECTOR_FREE(&query->pointees);
    VECTOR_FREE(&query->bases);
}

// A directory stands for all that is under it.
bool source_matches(const char *path, const char *glob)
{
    AUTO(free) char *below = xasprintf("%s%s*", glob, ends_with(glob, "/") ? "" : "/");
    AUTO(free) char *from_here = starts_with(glob, ".") ? path_absolute(glob) : NULL;

    return path && (path_matches(path, glob) || path_matches(path, below) ||
                    (from_here && !starts_with(from_here, ".") && source_matches(path, from_here)));
}

void omissions_add(struct omissions *omissions, enum omission reason, const char *name,
                   uint64_t size)
{
    map_add(&omissions->names, hash_string(name));
    omissions->counts[reason] += map_add(&omissions->types, hash_mix_string(size, name));
}

bool omissions_have_name(const struct omissions *omissions, const char *name)
{
    return map_has(&omissions->names, hash_string(name));
}

bool omissions_have_matched(const struct omissions *omissions, const char *glob)
{
    return map_has(&omissions->matched_globs, (uintptr_t)glob);
}

void omissions_free(struct omissions *omissions)
{
    map_free(&omissions->types);
    map_free(&omissions->names);
    map_free(&omissions->matched_globs);
}

static bool name_is_excluded(const char *name, const char *glob)
{
    static const struct store no_store;
    SCOPED(arena_free) struct arena arena = {0};
    struct pattern pattern = pattern_new(glob, &arena);

    return glob_matches_name(glob, name) ||
           pattern_match(&pattern, &(struct name_context){.store = &no_store}, name);
}

// After one glob has matched, the others are tried only to learn whether they match anything.
static bool matches_any(const string_list *globs, bool (*matches)(const char *, const char *),
                        const char *text, struct omissions *omissions)
{
    bool is_matched = false;

    VECTOR_EACH (glob, globs) {
        if ((is_matched && (!omissions || omissions_have_matched(omissions, *glob))) ||
            !matches(text, *glob))
            continue;
        is_matched = true;
        if (omissions)
            map_add(&omissions->matched_globs, (uintptr_t)*glob);
    }
    return is_matched;
}

// OMISSION_COUNT for a type that is admitted.
static enum omission find_omission(const struct query *query, const char *name, const char *path,
                                   bool is_system, struct omissions *omissions)
{
    bool is_in_source = matches_any(&query->sources, source_matches, path, omissions);
    bool is_in_excluded = matches_any(&query->excluded_sources, source_matches, path, omissions);

    if (query->sources.count && !is_in_source)
        return OMITTED_BY_SOURCE;
    if (matches_any(&query->excludes, name_is_excluded, name, omissions))
        return OMITTED_BY_EXCLUDE;
    if (is_in_excluded)
        return OMITTED_BY_EXCLUDED_SOURCE;
    return is_system && query->skips_system ? OMITTED_AS_SYSTEM : OMISSION_COUNT;
}

bool query_admits(const struct query *query, const char *name, const char *path, bool is_system)
{
    return find_omission(query, name, path, is_system, NULL) == OMISSION_COUNT;
}

bool query_filter(const struct query *query, const char *name, uint64_t size, const char *path,
                  bool is_system)
{
    enum omission reason = find_omission(query, name, path, is_system, query->omissions);

    if (reason != OMISSION_COUNT && query->omissions)
        omissions_add(query->omissions, reason, name, size);
    return reason == OMISSION_COUNT;
}

struct pattern pattern_new(const char *typed, struct arena *arena)
{
    SCOPED(text_free) struct text canonical = {0};
    const char *start = typed + strspn(typed, " \t");

    text_add(&canonical, starts_with(start, "::") ? "::" : "");
    text_add_canonical(&canonical, start);
    return (struct pattern){typed, arena_strdup(arena, canonical.data)};
}

// Rust and Go names are not C++, so the text is also tried as it was typed.
enum match_quality pattern_match(const struct pattern *pattern, const struct name_context *context,
                                 const char *name)
{
    enum match_quality quality = name_match(context, pattern->canonical, name);

    if (quality == MATCH_NONE && !strings_equal(pattern->typed, pattern->canonical))
        quality = name_match(context, pattern->typed, name);
    return quality;
}

static void add_word(struct keywords *keywords, struct span word)
{
    const char *meaning = standard_alias_meaning(word);

    keywords_add(keywords, word);
    if (meaning)
        keywords_add(keywords, name_keyword(name_last_part(span_of(meaning), NULL).start));
}

bool pattern_add_keywords(const struct pattern *pattern, struct keywords *keywords)
{
    struct span last = name_last_part(span_of(pattern->canonical), NULL);
    struct span keyword = name_keyword(last.start);

    // A made-up name, such as <lambda_1>, is not in the DWARF.
    if (keyword.length == 0 || !is_name_character(*keyword.start))
        return false;
    add_word(keywords, keyword);
    add_word(keywords, name_keyword(name_last_part(span_of(pattern->typed), NULL).start));

    // Any name in a template argument may be a typedef.
    for (const char *at = strchr(pattern->canonical, '<'); at && *at; at++) {
        const char *start = at;

        while (is_name_character(*at))
            at++;
        if (at > start && *at != '<' && *at != ':')
            keywords_add(keywords, span_between(start, at));
        at -= at > start;
    }
    return true;
}

bool is_glob(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

static char *without_spaces(const char *text)
{
    char *copy = xstrdup(text);
    char *out = copy;

    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            *out++ = *text;
    *out = '\0';
    return copy;
}

static bool glob_matches_suffix(const char *glob, const char *name)
{
    AUTO(free) char *tight = without_spaces(name);
    struct span rest = span_of(tight);
    const char *dot = strrchr(tight, '.'); // Go's separator

    if (starts_with(glob, "::"))
        return fnmatch(glob + 2, tight, FNM_NOESCAPE) == 0;
    for (struct span part; name_next_part(&rest, &part);)
        if (fnmatch(glob, part.start, FNM_NOESCAPE) == 0)
            return true;
    return dot && fnmatch(glob, dot + 1, FNM_NOESCAPE) == 0;
}

bool glob_matches_name(const char *glob, const char *name)
{
    static const struct store no_store;
    AUTO(free) char *tight = without_spaces(glob);
    SCOPED(text_free) struct text readable = {0};

    if (glob_matches_suffix(tight, name))
        return true;
    if (!strstr(name, "std::"))
        return false;
    text_add_readable(&readable, &no_store, name);
    return glob_matches_suffix(tight, text_string(&readable));
}
