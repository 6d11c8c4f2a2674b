// Findings as SARIF 2.1.0, with the properties that GitHub's code scanning requires beyond that.
#include "render/findings.h"

#include "base/hash.h"
#include "layoutdump.h"
#include "report/json_writer.h"

#include <ctype.h>
#include <inttypes.h>

static const struct {
    const char *summary, *description, *help;
} rules[RULE_COUNT] = {
    [RULE_REORDER] = {"A different member order would make the type smaller",
                      "Alignment leaves holes between the type's members, and another order of "
                      "the same members would close some of them.",
                      "Make the moves that the message gives. If the order is fixed, accept the "
                      "gaps in .layoutdump.ini."},
    [RULE_MAX_PADDING] = {"The type has more padding than its budget",
                          "The type has more unused bytes than max-padding allows.",
                          "Reorder the members, or accept a gap in .layoutdump.ini."},
    [RULE_NO_PADDING] = {"The type has unused bits",
                         "Some bit of the type belongs to no member, so it keeps old contents "
                         "when the type is copied, compared or hashed as bytes.",
                         "Reorder the members, or fill each gap with a reserved member."},
    [RULE_MAX_SIZE] = {"The type is larger than its budget",
                       "The type is larger than max-size allows.",
                       "Reorder, narrow or move out members, or raise the limit."},
    [RULE_BASELINE] = {"The type grew or gained padding",
                       "The type is larger, or has more padding, than in the baseline.",
                       "Put a new member where it fills a hole. If the growth is meant, run "
                       "layoutdump check again with --update-baseline."},
    [RULE_SAME_LAYOUT] = {"The type is laid out differently in two inputs",
                          "The type's size, or a member's offset or size, is not the same in "
                          "every input, so their programs cannot exchange it.",
                          "Use members of fixed width, and pad explicitly so that each lies on a "
                          "multiple of its size."},
    [RULE_NO_FALSE_SHARING] = {"Two atomics or locks share a cache line",
                               "Threads that each use one of two atomics or locks in a cache "
                               "line still take that line from each other.",
                               "Give each its own line with alignas, unless they are always used "
                               "together."},
};

// In a message, {0} is a placeholder (section 3.11.5), so a brace is written twice.
static void write_message(struct json *json, const char *key, const char *text)
{
    SCOPED(text_free) struct text escaped = {0};

    for (const char *at = text; *at; at++) {
        if (*at == '{' || *at == '}')
            text_add_char(&escaped, *at);
        text_add_char(&escaped, *at);
    }
    json_begin_object(json, key);
    json_string(json, "text", text_string(&escaped));
    json_end_object(json);
}

static void write_tool(struct json *json)
{
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_string(json, "name", "layoutdump");
    json_string(json, "version", LAYOUTDUMP_VERSION);
    json_begin_list(json, "rules");
    for (enum rule_kind rule = 0; rule < RULE_COUNT; rule++) {
        json_begin_object(json, NULL);
        json_string(json, "id", rule_name(rule));
        write_message(json, "shortDescription", rules[rule].summary);
        json_break(json);
        write_message(json, "fullDescription", rules[rule].description);
        json_break(json);
        write_message(json, "help", rules[rule].help);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
    json_end_object(json);
}

// GitHub requires a whole region, but debug info has no extent: it is the line's first character.
static void write_location(struct json *json, struct position position)
{
    SCOPED(text_free) struct text uri = {0};

    text_add(&uri, position.path[0] == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)position.path; *at; at++)
        text_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_begin_list(json, "locations");
    json_begin_object(json, NULL);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_string(json, "uri", text_string(&uri));
    json_end_object(json);
    json_begin_object(json, "region");
    json_unsigned(json, "startLine", MAX(position.line, 1));
    json_unsigned(json, "startColumn", 1);
    json_unsigned(json, "endLine", MAX(position.line, 1));
    json_unsigned(json, "endColumn", 2);
    json_end_object(json);
    json_end_object(json);
    json_end_object(json);
    json_end_list(json);
}

// GitHub follows an alert from commit to commit by this key alone. It leaves out the line and the
// sizes, so that the alert outlives edits, and ends in a count that tells equal ones apart.
static void write_fingerprint(struct json *json, const struct finding *finding, struct map *taken,
                              struct arena *arena)
{
    const struct report *report = finding->type->report;
    uint64_t hash = hash_mix_string(hash_string(rule_name(finding->rule)), report->name);

    hash = hash_mix_string(hash_mix_string(hash, report->target), finding->position.path);
    if (!map_has(taken, hash))
        map_put(taken, hash, ARENA_NEW(arena, size_t));

    size_t *count = map_get(taken, hash);
    json_begin_object(json, "partialFingerprints");
    json_string(json, "primaryLocationLineHash",
                arena_printf(arena, "%016" PRIx64 ":%zu", hash, ++*count));
    json_end_object(json);
}

static void write_invocation(struct json *json, const struct check *check, const char *failure)
{
    AUTO(free) char *omissions = describe_omissions(&check->omissions);
    AUTO(free) char *totals = describe_totals(check);
    const char *notes[] = {omissions, totals};

    json_begin_list(json, "invocations");
    json_begin_object(json, NULL);
    json_boolean(json, "executionSuccessful", !failure);
    json_optional_string(json, "exitCodeDescription", failure);
    json_begin_list(json, "toolExecutionNotifications");
    ARRAY_EACH (note, notes, ARRAY_LENGTH(notes)) {
        if (!*note)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "level", "note");
        write_message(json, "message", *note);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
    json_end_list(json);
}

static void write_results(struct json *json, const struct check *check)
{
    SCOPED(map_free) struct map fingerprints = {0};
    SCOPED(arena_free) struct arena arena = {0};

    json_begin_list(json, "results");
    VECTOR_EACH (finding, &check->findings) {
        if ((*finding)->cause)
            continue;

        AUTO(free) char *text = finding_text(*finding);
        json_begin_object(json, NULL);
        json_string(json, "ruleId", rule_name((*finding)->rule));
        json_unsigned(json, "ruleIndex", (*finding)->rule);
        json_string(json, "level", "warning");
        write_message(json, "message", text);
        write_location(json, (*finding)->position);
        write_fingerprint(json, *finding, &fingerprints, &arena);
        json_end_object(json);
    }
    json_end_list(json);
}

void write_findings_sarif(struct text *out, const struct check *check, const char *failure)
{
    struct json json = {.out = out};

    json_begin_object(&json, NULL);
    json_string(&json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_string(&json, "version", "2.1.0");
    json_begin_list(&json, "runs");
    json_begin_object(&json, NULL);
    write_tool(&json);
    write_invocation(&json, check, failure);
    write_results(&json, check);
    json_end_object(&json);
    json_end_list(&json);
    json_end_object(&json);
    text_add(out, "\n");
}
