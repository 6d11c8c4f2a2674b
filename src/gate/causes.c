#include "gate/causes.h"

#include "base/hash.h"
#include "gate/held_types.h"

enum {
    MAX_NAMES = 8,
    MAX_NAME_LIST_LENGTH = 400, // a template's instances have long names
    MAX_NESTING_DEPTH = 500,    // only a damaged snapshot has types nested as deep
};

struct linker {
    struct check *check;
    struct map reports;  // by name and target
    struct map repeated; // the same keys, where several layouts have them
    struct map findings; // by rule, name and target; and by those and the file
    struct map searched; // by the first of those keys, to what search_held_type found
};

void text_add_name_list(struct text *text, const string_list *names)
{
    size_t start = text->length;

    for (size_t i = 0; i < names->count; i++) {
        if (i && (i == MAX_NAMES || text->length - start > MAX_NAME_LIST_LENGTH)) {
            text_printf(text, " and %zu more", names->count - i);
            return;
        }
        text_printf(text, "%s'%s'",
                    !i                     ? ""
                    : i + 1 < names->count ? ", "
                                           : " and ",
                    names->items[i]);
    }
}

static uint64_t type_key(const char *name, const struct report *report)
{
    return hash_mix_string(hash_string(name), report->target);
}

static void index_reports(struct linker *linker, const report_list *reports)
{
    VECTOR_EACH (report, reports) {
        uint64_t key = type_key((*report)->name, *report);

        if (map_has(&linker->reports, key))
            map_add(&linker->repeated, key);
        map_put(&linker->reports, key, *report);
    }
}

// The finding of `follower`'s rule in the named type. A type that has none is looked through, since
// it may be a wrapper that is not checked, as std::array is. Of namesakes, only one in the
// follower's own file is sure to be the type that it holds.
static struct finding *search_held_type(struct linker *linker, const struct finding *follower,
                                        const char *name, unsigned depth)
{
    const struct report *holder = follower->type->report;
    uint64_t type = type_key(name, holder);
    uint64_t key = hash_mix(type, follower->rule);
    const struct report *report = map_get(&linker->reports, type);

    if (map_has(&linker->repeated, type))
        return map_get(&linker->findings, hash_mix_string(key, holder->path));
    if (map_has(&linker->findings, key) || !report || depth > MAX_NESTING_DEPTH)
        return map_get(&linker->findings, key);

    struct finding **found = map_get(&linker->searched, key);
    if (found)
        return *found;

    AUTO(free) string_list names = {0};
    found = ARENA_NEW(&linker->check->arena, struct finding *);
    map_put(&linker->searched, key, found);
    list_held_names(report, &names, &linker->check->arena);
    for (size_t i = 0; i < names.count && !*found; i++)
        *found = search_held_type(linker, follower, names.items[i], depth + 1);
    return *found;
}

static struct finding *first_cause(struct finding *finding)
{
    struct finding *first = finding;

    while (first->cause)
        first = first->cause;
    for (struct finding *next; finding->cause; finding = next) {
        next = finding->cause;
        finding->cause = first;
    }
    return first;
}

static void link_holders(struct check *check)
{
    struct linker linker = {.check = check};
    AUTO(free) report_list holders = {0};
    AUTO(free) report_list held = {0};

    VECTOR_EACH (each, &check->findings) {
        const struct report *report = (*each)->type->report;
        uint64_t key = hash_mix(type_key(report->name, report), (*each)->rule);

        map_put(&linker.findings, key, *each);
        map_put(&linker.findings, hash_mix_string(key, report->path), *each);
        if ((*each)->held_type)
            VECTOR_PUSH(&holders, (struct report *)report);
    }
    if (holders.count) {
        gather_held_types(check->inputs, &check->reports, &holders,
                          &(struct report_options){.types = true}, &held, &check->arena);
        index_reports(&linker, &check->reports);
        index_reports(&linker, &held);
    }
    VECTOR_EACH (each, &check->findings) {
        struct finding *cause =
            (*each)->held_type ? search_held_type(&linker, *each, (*each)->held_type, 0) : NULL;

        if (cause && first_cause(cause) != *each)
            (*each)->cause = cause;
    }
    map_free(&linker.reports);
    map_free(&linker.repeated);
    map_free(&linker.findings);
    map_free(&linker.searched);
}

// Covers the name without its template arguments, and where it is declared, which tells a
// specialization apart. It is 0 for a type that is no instance and lies in none.
static uint64_t template_key(const struct finding *finding)
{
    const struct report *report = finding->type->report;
    uint64_t key = hash_mix_string(hash_string(report->target) + finding->rule, report->path);
    struct span rest = span_of(report->name);
    bool is_instance = false;

    for (struct span part; name_next_part(&rest, &part);) {
        struct span stem = part_stem(part);

        // <lambda_1> and <unnamed-type-x> are not arguments, and Go has its own in square brackets.
        stem = stem.length ? stem : part;
        if (report->language == LANGUAGE_GO)
            stem.length = MIN(stem.length, strcspn(stem.start, "["));
        is_instance |= stem.length < part.length;
        key = hash_mix(key, hash_span(stem.start, stem.length));
    }
    return is_instance ? hash_mix(key, report->line) : 0;
}

// The findings are sorted, so the instance with the most to save stands for the others.
static void link_instances(struct check *check)
{
    SCOPED(map_free) struct map templates = {0};

    VECTOR_EACH (each, &check->findings) {
        uint64_t key = (*each)->cause ? 0 : template_key(*each);
        struct finding *first = key ? map_get(&templates, key) : NULL;

        if (first && first->type != (*each)->type) {
            (*each)->cause = first;
            (*each)->is_instance = true;
        } else if (key && !first) {
            map_put(&templates, key, *each);
        }
    }
}

struct followers {
    string_list holders, instances;
};

static const char *describe_followers(const struct finding *cause,
                                      const struct followers *followers, struct arena *arena)
{
    SCOPED(text_free) struct text text = {0};
    size_t instances = followers->instances.count;

    if (instances) {
        text_printf(&text, "%zu more instance%s of its template fail%s too: ", instances,
                    plural(instances), instances == 1 ? "s" : "");
        text_add_name_list(&text, &followers->instances);
    }
    if (followers->holders.count) {
        text_add(&text, instances ? "; " : "");
        text_add_name_list(&text, &followers->holders);
        if (cause->rule == RULE_BASELINE)
            text_add(&text, " grew with it");
        else
            text_add(&text,
                     followers->holders.count == 1 ? " fails through it" : " fail through it");
    }
    return arena_strdup(arena, text_string(&text));
}

static void name_followers(struct check *check)
{
    SCOPED(map_free) struct map by_cause = {0};

    VECTOR_EACH (each, &check->findings) {
        if (!(*each)->cause)
            continue;

        uintptr_t cause = (uintptr_t)first_cause(*each);
        if (!map_has(&by_cause, cause))
            map_put(&by_cause, cause, ARENA_NEW(&check->arena, struct followers));

        struct followers *followers = map_get(&by_cause, cause);
        string_list *names = (*each)->is_instance ? &followers->instances : &followers->holders;
        VECTOR_PUSH(names, (*each)->type->report->name);
    }
    VECTOR_EACH (each, &check->findings) {
        struct followers *followers = map_get(&by_cause, (uintptr_t)*each);

        if (!followers)
            continue;
        string_list_sort(&followers->holders);
        (*each)->followers = describe_followers(*each, followers, &check->arena);
        VECTOR_FREE(&followers->holders);
        VECTOR_FREE(&followers->instances);
    }
}

static uint64_t known_savings(const struct finding *finding)
{
    uint64_t savings = report_savings(finding->type->report);

    return savings == UNKNOWN ? 0 : savings;
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *first = *(struct finding *const *)a;
    const struct finding *second = *(struct finding *const *)b;
    int order = COMPARE(known_savings(second), known_savings(first));

    order = order ? order : COMPARE(second->excess, first->excess);
    order = order ? order : COMPARE(first->type, second->type); // by name, as the types are sorted
    order = order ? order : COMPARE(first->rule, second->rule);
    return order ? order : strcmp(first->message, second->message);
}

void gather_findings(struct check *check)
{
    VECTOR_EACH (type, &check->types)
        for (struct finding *finding = type->findings; finding; finding = finding->next)
            VECTOR_PUSH(&check->findings, finding);
    VECTOR_SORT(&check->findings, compare_findings);
    link_holders(check);
    link_instances(check);
    name_followers(check);
}
