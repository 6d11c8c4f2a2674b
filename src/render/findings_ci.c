// Findings for CI systems: SARIF 2.1.0, GitHub's workflow commands, and JUnit XML.
#include "render/findings.h"

#include "layoutdump.h"
#include "report/json_writer.h"

#include <ctype.h>

static void write_message(struct json *json, const char *key, const char *text)
{
    json_begin_object(json, key);
    json_string(json, "text", text);
    json_end_object(json);
}

static void write_sarif_tool(struct json *json)
{
    static const char *const rules[][2] = {
        {"reorder", "A different member order would make the type smaller"},
        {"max-padding", "The type has more padding than its budget"},
        {"no-padding", "The type has unused bits"},
        {"max-size", "The type is larger than its budget"},
        {"baseline", "The type grew or gained padding"},
    };

    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_string(json, "name", "layoutdump");
    json_string(json, "version", LAYOUTDUMP_VERSION);
    json_begin_list(json, "rules");
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        json_begin_object(json, NULL);
        json_string(json, "id", rules[i][0]);
        write_message(json, "shortDescription", rules[i][1]);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
    json_end_object(json);
}

static void write_sarif_location(struct json *json, const struct report *report)
{
    AUTO(free) char *path = finding_path(report);
    SCOPED(text_free) struct text uri = {0};

    text_add(&uri, path[0] == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_begin_list(json, "locations");
    json_begin_object(json, NULL);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_string(json, "uri", text_string(&uri));
    json_end_object(json);
    if (report->file && report->line) {
        json_begin_object(json, "region");
        json_unsigned(json, "startLine", report->line);
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
    json_end_list(json);
}

static void write_sarif_invocation(struct json *json, const char *failure)
{
    json_begin_list(json, "invocations");
    json_begin_object(json, NULL);
    json_boolean(json, "executionSuccessful", !failure);
    if (failure)
        json_string(json, "exitCodeDescription", failure);
    json_end_object(json);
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
    write_sarif_tool(&json);
    write_sarif_invocation(&json, failure);
    json_begin_list(&json, "results");
    VECTOR_EACH (judgement, &check->judgements)
        ARRAY_EACH (finding, judgement->findings, judgement->finding_count) {
            AUTO(free) char *text = finding_text(finding);

            json_begin_object(&json, NULL);
            json_string(&json, "ruleId", finding->rule);
            json_string(&json, "level", "warning");
            write_message(&json, "message", text);
            write_sarif_location(&json, judgement->report);
            json_end_object(&json);
        }
    json_end_list(&json);
    json_end_object(&json);
    json_end_list(&json);
    json_end_object(&json);
    text_add(out, "\n");
}

// `special` holds the characters that GitHub would read as syntax in this place.
static void add_github_text(struct text *out, const char *text, const char *special)
{
    SCOPED(text_free) struct text printable = {0};

    text_add_printable(&printable, text);
    for (const char *at = text_string(&printable); *at; at++)
        text_printf(out, strchr(special, *at) ? "%%%02X" : "%c", *at);
}

void write_findings_github(struct text *out, const struct check *check, const char *failure)
{
    VECTOR_EACH (judgement, &check->judgements)
        ARRAY_EACH (finding, judgement->findings, judgement->finding_count) {
            AUTO(free) char *path = finding_path(judgement->report);
            AUTO(free) char *text = finding_text(finding);

            text_add(out, "::warning file=");
            add_github_text(out, path, "%:,");
            if (judgement->report->line)
                text_printf(out, ",line=%u", judgement->report->line);
            text_printf(out, ",title=layoutdump %s::", finding->rule);
            add_github_text(out, text, "%");
            text_add(out, "\n");
        }
    if (failure)
        text_printf(out, "::error title=layoutdump::%s\n", failure);
}

static void add_attribute(struct text *out, const char *name, const char *value)
{
    text_printf(out, " %s=\"", name);
    text_add_markup(out, value);
    text_add(out, "\"");
}

static void write_test_case(struct text *out, const struct judgement *judgement)
{
    AUTO(free) char *path = finding_path(judgement->report);

    text_add(out, "    <testcase");
    add_attribute(out, "classname", path);
    add_attribute(out, "name", judgement->report->name);
    text_add(out, ">");
    if (judgement->finding_count) {
        text_add(out, "<failure");
        add_attribute(out, "type", judgement->findings->rule);
        add_attribute(out, "message", judgement->findings->message);
        text_add(out, ">");
        ARRAY_EACH (finding, judgement->findings, judgement->finding_count) {
            AUTO(free) char *text = finding_text(finding);

            text_add_markup(out, text);
            text_add(out, "\n");
        }
        text_add(out, "</failure>");
    } else if (judgement->verdict == VERDICT_NOT_JUDGED) {
        text_add(out, "<skipped");
        add_attribute(out, "message", judgement->remark);
        text_add(out, "/>");
    }
    text_add(out, "</testcase>\n");
}

void write_findings_junit(struct text *out, const struct check *check, const char *failure)
{
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"layoutdump\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" "
                "skipped=\"%zu\">\n",
                check->judgements.count + (failure != NULL), check->counts[VERDICT_FAILED],
                failure != NULL, check->counts[VERDICT_NOT_JUDGED]);
    VECTOR_EACH (judgement, &check->judgements)
        write_test_case(out, judgement);
    if (failure)
        text_printf(out,
                    "    <testcase classname=\"layoutdump\" name=\"inputs\"><error "
                    "message=\"%s\"/></testcase>\n",
                    failure);
    text_add(out, "  </testsuite>\n</testsuites>\n");
}
