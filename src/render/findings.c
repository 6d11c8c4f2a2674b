#include "render/findings.h"

#include "report/json_writer.h"

enum {
    MAX_UNJUDGED_NAMED = 10,
};

char *describe_totals(const struct check *check)
{
    size_t judged = check->types.count - check->counts[VERDICT_NOT_JUDGED];

    return xasprintf("%zu type%s checked, %zu failed, %zu accepted, %zu not judged", judged,
                     plural(judged), check->counts[VERDICT_FAILED], check->counts[VERDICT_ACCEPTED],
                     check->counts[VERDICT_NOT_JUDGED]);
}

char *describe_omissions(const struct omissions *omissions)
{
    static const char *const reasons[] = {
        [OMITTED_AS_SYSTEM] = "from system headers",
        [OMITTED_BY_SOURCE] = "outside --source",
        [OMITTED_BY_EXCLUDE] = "by --exclude",
        [OMITTED_BY_EXCLUDED_SOURCE] = "by --exclude-source",
    };
    SCOPED(text_free) struct text list = {0};
    size_t total = 0;

    for (enum omission reason = 0; reason < OMISSION_COUNT; reason++) {
        if (omissions->counts[reason])
            text_printf(&list, "%s%zu %s", total ? ", " : "", omissions->counts[reason],
                        reasons[reason]);
        total += omissions->counts[reason];
    }
    return total ? xasprintf("skipped %zu type%s: %s", total, plural(total), list.data) : NULL;
}

char *finding_text(const struct finding *finding)
{
    const char *clauses[] = {finding->followers, finding->cure};
    struct text text = {0};

    text_add(&text, finding->message);
    ARRAY_EACH (clause, clauses, ARRAY_LENGTH(clauses))
        if (*clause)
            text_printf(&text, "; %s", *clause);
    return text_take(&text);
}

void visit_remarks(const struct check *check,
                   void (*add)(void *context, struct position position, const char *message),
                   void *context)
{
    SCOPED(arena_free) struct arena arena = {0};
    size_t unjudged = 0;

    VECTOR_EACH (type, &check->types) {
        bool has_remark =
            type->old_name || type->improvement || type->verdict == VERDICT_NOT_JUDGED;
        const char *name = has_remark ? quoted_type_name(check, type->report, &arena) : NULL;

        if (type->old_name)
            add(context, type->position,
                arena_printf(&arena,
                             "%s is taken for the baseline's '%s', which is gone and had the same "
                             "members; --update-baseline records the new name",
                             name, type->old_name));
        if (type->improvement)
            add(context, type->position,
                arena_printf(&arena, "%s has improved since the baseline: %s", name,
                             type->improvement));
        if (type->verdict == VERDICT_NOT_JUDGED && ++unjudged <= MAX_UNJUDGED_NAMED)
            add(context, type->position,
                arena_printf(&arena, "%s is not judged, because %s", name, type->obstacle));
    }
    if (unjudged > MAX_UNJUDGED_NAMED)
        add(context, (struct position){0},
            arena_printf(&arena, "%zu more are not judged; --format json lists them all",
                         unjudged - MAX_UNJUDGED_NAMED));
    VECTOR_EACH (name, &check->vanished)
        add(context, (struct position){0},
            arena_printf(&arena, "'%s' is in the baseline, but has vanished", *name));
}

static void draw_line(struct page *page, struct position position, bool is_warning,
                      const char *message)
{
    page_add_name(page, position.path ? position.path : "layoutdump");
    if (position.line)
        text_printf(page->out, ":%u", position.line);
    page_add(page, ": ");
    page_set_style(page, is_warning ? STYLE_WARNING : STYLE_FAINT);
    page_add(page, is_warning ? "warning: " : "note: ");
    page_set_style(page, STYLE_PLAIN);
    page_add_name(page, message);
    page_add(page, "\n");
}

static void draw_remark(void *page, struct position position, const char *message)
{
    draw_line(page, position, false, message);
}

void draw_findings(struct page *page, const struct check *check)
{
    VECTOR_EACH (finding, &check->findings) {
        if ((*finding)->cause)
            continue;

        AUTO(free) char *text = finding_text(*finding);
        AUTO(free) char *message = xasprintf("%s [%s]", text, rule_name((*finding)->rule));
        draw_line(page, (*finding)->position, true, message);
    }
    visit_remarks(check, draw_remark, page);
}

static void begin_entry(struct json *json, const struct report *report, struct position position)
{
    json_begin_object(json, NULL);
    json_string(json, "type", report->name);
    json_string(json, "target", report->target);
    json_string(json, "file", position.path);
    json_unsigned(json, "line", position.line ? position.line : UNKNOWN);
}

static void write_finding(struct json *json, const struct finding *finding)
{
    begin_entry(json, finding->type->report, finding->position);
    json_string(json, "rule", rule_name(finding->rule));
    json_string(json, "message", finding->message);
    json_string(json, "cure", finding->cure);
    json_unsigned(json, "savings", report_savings(finding->type->report));
    if (finding->cause)
        json_string(json, "caused_by", finding->cause->type->report->name);
    json_flag(json, "same_template", finding->is_instance);
    json_end_object(json);
}

static void write_remark(struct json *json, const struct checked_type *type, const char *kind,
                         const char *message)
{
    if (!message)
        return;
    begin_entry(json, type->report, type->position);
    json_string(json, "kind", kind);
    json_string(json, "message", message);
    json_end_object(json);
}

static void write_remarks(struct json *json, const struct check *check)
{
    json_begin_list(json, "remarks");
    VECTOR_EACH (type, &check->types) {
        AUTO(free)
        char *renaming = type->old_name ? xasprintf("it was '%s'", type->old_name) : NULL;

        if (type->improvement)
            write_remark(json, type, "improved", type->improvement);
        else if (type->verdict == VERDICT_ACCEPTED)
            write_remark(json, type, "accepted", type->acceptance);
        else if (type->verdict == VERDICT_NOT_JUDGED)
            write_remark(json, type, "not_judged", type->obstacle);
        write_remark(json, type, "renamed", renaming);
    }
    json_end_list(json);
}

void write_findings_json(struct text *out, const struct check *check, const char *failure)
{
    static const char *const verdicts[] = {"passed", "failed", "accepted", "not_judged"};
    static const char *const omissions[] = {"system", "source", "exclude", "exclude_source"};
    struct json json = {.out = out};

    json_begin_object(&json, NULL);
    json_string(&json, "format", "layoutdump-check");
    json_unsigned(&json, "checked", check->types.count - check->counts[VERDICT_NOT_JUDGED]);
    for (enum verdict_kind verdict = VERDICT_FAILED; verdict < VERDICT_COUNT; verdict++)
        json_unsigned(&json, verdicts[verdict], check->counts[verdict]);
    json_string(&json, "error", failure);
    json_break(&json);
    json_begin_object(&json, "skipped");
    for (enum omission reason = 0; reason < OMISSION_COUNT; reason++)
        json_unsigned(&json, omissions[reason], check->omissions.counts[reason]);
    json_end_object(&json);
    json_strings(&json, "rules_files", check->rules.paths.items, check->rules.paths.count);
    json_begin_list(&json, "findings");
    VECTOR_EACH (finding, &check->findings)
        write_finding(&json, *finding);
    json_end_list(&json);
    write_remarks(&json, check);
    json_strings(&json, "vanished", check->vanished.items, check->vanished.count);
    json_end_object(&json);
    text_add(out, "\n");
}
