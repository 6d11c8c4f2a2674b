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

// Each list ends in NULL.
static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

// A cross compiler keeps its headers in /usr/TRIPLET/include. Any other folder there is a project.
static bool is_cross_sysroot(const char *path)
{
    static const char *const systems[] = {"-linux", "-mingw", "-none",  "-elf",     "-eabi",
                                          "bsd",    "-wasi",  "-apple", "-unknown", "-pc-"};
    const char *in_usr = after_prefix(path, "/usr/");
    size_t length = in_usr ? strcspn(in_usr, "/") : 0;

    if (!in_usr || !starts_with(in_usr + length, "/include/"))
        return false;
    ARRAY_EACH (system, systems, ARRAY_LENGTH(systems))
        if (memmem(in_usr, length, *system, strlen(*system)))
            return true;
    return starts_with(in_usr, "avr/") || starts_with(in_usr, "msp430/");
}

static bool is_system_path(const char *path)
{
    static const char *const roots[] = {
        "/usr/include/",   "/usr/lib/",   "/usr/lib64/",    "/usr/local/include/",
        "/usr/local/lib/", "/usr/share/", "/opt/homebrew/", "/opt/rh/",
        "/nix/store/",     "/rustc/",     "/rust/deps/",    NULL,
    };
    static const char *const parts[] = {
        "/include/c++/",   "/lib/gcc/",         "/lib/gcc-cross/", "/lib/clang/", "/sysroot/",
        ".sdk/",           "/.cargo/registry/", "/rustlib/",       "<built-in>",  "/libgcc/",
        "/mingw-w64-crt/", "-mingw32/include/", "-eabi/include/",
    };

    // Microsoft's headers, where they are installed and where its runtime libraries are built.
    static const char *const windows_parts[] = {
        "/Windows Kits/", "/Microsoft Visual Studio", "/VC/Tools/MSVC/", "/vctools/", "minkernel/",
        "onecore/",       "/WindowsSDKInc/",          "/.xwin-cache/",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(windows_parts); i++)
        if (strcasestr(path, windows_parts[i]))
            return true;
    if (starts_with_any(path, roots) || is_cross_sysroot(path))
        return true;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    return false;
}

static bool is_standard_go_package(const char *name)
{
    static const char packages[] = " archive bufio bytes cmp compress container context crypto "
                                   "database debug embed encoding errors expvar "
                                   "flag fmt go hash html image index internal io iter log maps "
                                   "math mime net os path plugin reflect regexp "
                                   "runtime slices sort strconv strings sync syscall testing text "
                                   "time unicode unique vendor weak ";
    size_t length = strcspn(name, "./");
    AUTO(free) char *word = xasprintf(" %.*s ", (int)length, name);

    // A dot before the first slash makes a host name, as in go.uber.org/zap.
    bool has_host = name[length] == '.' && name[strcspn(name, "/<[ ")] == '/';

    // What has no package, such as `string` or `[]int`, is the compiler's.
    return (strstr(packages, word) && !has_host) || starts_with(name, "noalg.") ||
           (starts_with(name, "map.") && !has_host) || starts_with(name, "go.shape.") ||
           name[length] == '\0' || strcspn(name, "<[ ") < length;
}

// Rust and Go give their types no file, so those are told by name.
bool is_system_type(const char *name, const char *path, enum language language)
{
    static const char *const rust[] = {"core::", "alloc::", "std::", "hashbrown::", "&", "(",
                                       "*",      "[",       "<",     "dyn ",        NULL};
    static const char *const c_family[] = {"std::", "__gnu_cxx::", "__cxxabiv1::", NULL};
    static const char *const built_in[] = {"__va_list", "typedef __va_list", "std::__va_list",
                                           "__builtin_", NULL};

    if (language == LANGUAGE_GO)
        return is_standard_go_package(name);
    if (language == LANGUAGE_RUST && starts_with_any(name, rust))
        return true;
    return starts_with_any(name, built_in) ||
           (path ? is_system_path(path) : starts_with_any(name, c_family));
}
