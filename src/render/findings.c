#include "render/findings.h"

#include "base/path.h"
#include "report/json_writer.h"

enum {
    MAX_REMARKS = 10,
};

char *describe_totals(const struct check *check)
{
    size_t judged = check->judgements.count - check->counts[VERDICT_NOT_JUDGED];

    return xasprintf("%zu type%s checked, %zu failed, %zu accepted, %zu not judged", judged,
                     plural(judged), check->counts[VERDICT_FAILED], check->counts[VERDICT_ACCEPTED],
                     check->counts[VERDICT_NOT_JUDGED]);
}

char *finding_path(const struct report *report)
{
    AUTO(free) char *here = path_absolute(".");
    const char *below = report->path && strlen(here) > 1 ? path_below(report->path, here) : NULL;

    if (below || !report->file)
        return xstrdup(below ? below : report->input);
    return xstrdup(file_exists(report->path) ? report->path : report->file);
}

char *finding_text(const struct finding *finding)
{
    return xasprintf("%s%s%s", finding->message, finding->cure ? "; " : "",
                     finding->cure ? finding->cure : "");
}

static void draw_line(struct page *page, const struct report *report, bool is_warning,
                      const char *message)
{
    AUTO(free) char *path = report ? finding_path(report) : xstrdup("layoutdump");

    page_add_name(page, path);
    if (report && report->file && report->line)
        text_printf(page->out, ":%u", report->line);
    page_add(page, ": ");
    page_set_style(page, is_warning ? STYLE_WARNING : STYLE_FAINT);
    page_add(page, is_warning ? "warning: " : "note: ");
    page_set_style(page, STYLE_PLAIN);
    page_add_name(page, message);
    page_add(page, "\n");
}

static void draw_remark(struct page *page, const struct judgement *judgement, const char *what)
{
    AUTO(free)
    char *message = xasprintf("'%s' %s %s", judgement->report->name, what, judgement->remark);

    draw_line(page, judgement->report, false, message);
}

void draw_findings(struct page *page, const struct check *check)
{
    size_t unjudged = 0;

    VECTOR_EACH (judgement, &check->judgements) {
        ARRAY_EACH (finding, judgement->findings, judgement->finding_count) {
            AUTO(free) char *text = finding_text(finding);
            AUTO(free) char *message = xasprintf("%s [%s]", text, finding->rule);

            draw_line(page, judgement->report, true, message);
        }
        if (judgement->has_improved)
            draw_remark(page, judgement, "has improved since the baseline:");
        else if (judgement->verdict == VERDICT_NOT_JUDGED && ++unjudged <= MAX_REMARKS)
            draw_remark(page, judgement, "is not judged, because");
    }
    VECTOR_EACH (name, &check->vanished) {
        AUTO(free) char *message = xasprintf("'%s' is in the baseline, but has vanished", *name);

        draw_line(page, NULL, false, message);
    }
}

static void begin_entry(struct json *json, const struct report *report)
{
    AUTO(free) char *path = finding_path(report);

    json_begin_object(json, NULL);
    json_string(json, "type", report->name);
    json_string(json, "file", path);
    json_unsigned(json, "line", report->line ? report->line : UNKNOWN);
}

void write_findings_json(struct text *out, const struct check *check, const char *failure)
{
    static const char *const verdicts[] = {"passed", "failed", "accepted", "not_judged"};
    struct json json = {.out = out};

    json_begin_object(&json, NULL);
    json_string(&json, "format", "layoutdump-check");
    json_unsigned(&json, "checked", check->judgements.count - check->counts[VERDICT_NOT_JUDGED]);
    for (enum verdict_kind verdict = VERDICT_FAILED; verdict < VERDICT_COUNT; verdict++)
        json_unsigned(&json, verdicts[verdict], check->counts[verdict]);
    json_string(&json, "error", failure);
    json_begin_list(&json, "findings");
    VECTOR_EACH (judgement, &check->judgements)
        ARRAY_EACH (finding, judgement->findings, judgement->finding_count) {
            begin_entry(&json, judgement->report);
            json_string(&json, "rule", finding->rule);
            json_string(&json, "message", finding->message);
            json_string(&json, "cure", finding->cure);
            json_end_object(&json);
        }
    json_end_list(&json);
    json_begin_list(&json, "remarks");
    VECTOR_EACH (judgement, &check->judgements) {
        if (!judgement->remark)
            continue;
        begin_entry(&json, judgement->report);
        json_string(&json, "kind",
                    judgement->has_improved ? "improved" : verdicts[judgement->verdict]);
        json_string(&json, "message", judgement->remark);
        json_end_object(&json);
    }
    json_end_list(&json);
    json_strings(&json, "vanished", check->vanished.items, check->vanished.count);
    json_end_object(&json);
    text_add(out, "\n");
}
