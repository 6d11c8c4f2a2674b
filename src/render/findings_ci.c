// Findings for CI systems: GitHub's workflow commands, JUnit XML, and Markdown for a pull request.
#include "render/findings.h"

#include "base/hash.h"

// `special` holds the characters that GitHub would read as syntax in this place.
static void add_github_text(struct text *out, const char *text, const char *special)
{
    SCOPED(text_free) struct text printable = {0};

    text_add_printable(&printable, text);
    for (const char *at = text_string(&printable); *at; at++)
        text_printf(out, strchr(special, *at) ? "%%%02X" : "%c", *at);
}

void write_annotation(struct text *out, const char *level, struct position position,
                      const char *title, const char *message)
{
    text_printf(out, "::%s ", level);
    if (position.path) {
        text_add(out, "file=");
        add_github_text(out, position.path, "%:,");
        text_add(out, ",");
    }
    if (position.path && position.line)
        text_printf(out, "line=%u,", position.line);
    text_printf(out, "title=%s::", title);
    add_github_text(out, message, "%");
    text_add(out, "\n");
}

void write_findings_github(struct text *out, const struct check *check, const char *failure)
{
    VECTOR_EACH (finding, &check->findings) {
        if ((*finding)->cause)
            continue;

        AUTO(free) char *text = finding_text(*finding);
        AUTO(free) char *title = xasprintf("layoutdump %s", rule_name((*finding)->rule));
        write_annotation(out, "warning", (*finding)->position, title, text);
    }
    if (failure)
        write_annotation(out, "error", (struct position){0}, "layoutdump", failure);
}

static void add_attribute(struct text *out, const char *name, const char *value)
{
    text_printf(out, " %s=\"", name);
    text_add_markup(out, value);
    text_add(out, "\"");
}

// The first of the type's findings that is not folded into another; or NULL.
static const struct finding *own_finding(const struct finding *finding)
{
    while (finding && finding->cause)
        finding = finding->next;
    return finding;
}

// GitLab keeps one test for each classname and name, so a repeat gets a number.
static void add_test_name(struct text *out, const struct check *check,
                          const struct checked_type *type, struct map *taken, struct arena *arena)
{
    const struct report *report = type->report;
    const char *name = check->has_several_targets
                           ? arena_printf(arena, "%s (%s)", report->name, report->target)
                           : report->name;
    uint64_t key = hash_mix_string(hash_string(type->position.path), name);

    if (!map_has(taken, key))
        map_put(taken, key, ARENA_NEW(arena, size_t));

    size_t *count = map_get(taken, key);
    add_attribute(out, "classname", type->position.path);
    add_attribute(out, "name",
                  ++*count > 1 ? arena_printf(arena, "%s (layout %zu)", name, *count) : name);
}

// A type that fails only through another is skipped, so that one cause is one failure.
static void add_test_result(struct text *out, const struct checked_type *type, struct arena *arena)
{
    const struct finding *first = own_finding(type->findings);

    if (first) {
        text_add(out, "<failure");
        add_attribute(out, "type", rule_name(first->rule));
        add_attribute(out, "message", first->message);
        text_add(out, ">");
        for (const struct finding *finding = first; finding; finding = own_finding(finding->next)) {
            AUTO(free) char *text = finding_text(finding);

            text_add_markup(out, text);
            text_add(out, "\n");
        }
        text_add(out, "</failure>");
    } else if (type->findings || type->verdict == VERDICT_NOT_JUDGED) {
        text_add(out, "<skipped");
        add_attribute(out, "message",
                      type->findings ? arena_printf(arena, "it fails along with '%s'",
                                                    type->findings->cause->type->report->name)
                                     : type->obstacle);
        text_add(out, "/>");
    }
}

void write_findings_junit(struct text *out, const struct check *check, const char *failure)
{
    SCOPED(map_free) struct map names = {0};
    SCOPED(arena_free) struct arena arena = {0};
    size_t failures = 0;

    VECTOR_EACH (type, &check->types)
        failures += own_finding(type->findings) != NULL;
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"layoutdump\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" "
                "skipped=\"%zu\">\n",
                check->types.count + (failure != NULL), failures, failure != NULL,
                check->counts[VERDICT_NOT_JUDGED] + check->counts[VERDICT_FAILED] - failures);
    VECTOR_EACH (type, &check->types) {
        text_add(out, "    <testcase");
        add_test_name(out, check, type, &names, &arena);
        text_add(out, ">");
        add_test_result(out, type, &arena);
        text_add(out, "</testcase>\n");
    }
    if (failure)
        text_printf(out,
                    "    <testcase classname=\"layoutdump\" name=\"inputs\"><error "
                    "message=\"%s\"/></testcase>\n",
                    failure);
    text_add(out, "  </testsuite>\n</testsuites>\n");
}

void add_markdown_position(struct text *out, struct position position)
{
    text_add_markdown(out, position.path ? position.path : "");
    if (position.path && position.line)
        text_printf(out, ":%u", position.line);
}

struct markdown {
    struct text *out;
    size_t start;
    size_t remark_count, left_out;
};

static bool has_room(struct markdown *markdown)
{
    bool is_full = markdown->out->length - markdown->start > MAX_MARKDOWN_SIZE;

    markdown->left_out += is_full;
    return !is_full;
}

static void add_markdown_finding(struct text *out, const struct finding *finding)
{
    AUTO(free) char *text = finding_text(finding);

    text_add(out, "| ");
    add_markdown_position(out, finding->position);
    text_printf(out, " | %s | ", rule_name(finding->rule));
    text_add_markdown(out, text);
    text_add(out, " |\n");
}

static void add_markdown_remark(void *context, struct position position, const char *message)
{
    struct markdown *markdown = context;

    if (!has_room(markdown))
        return;
    text_add(markdown->out, markdown->remark_count++ ? "- " : "\n- ");
    add_markdown_position(markdown->out, position);
    text_add(markdown->out, position.path ? ": " : "");
    text_add_markdown(markdown->out, message);
    text_add(markdown->out, "\n");
}

void write_findings_markdown(struct text *out, const struct check *check, const char *failure)
{
    struct markdown markdown = {.out = out, .start = out->length};
    AUTO(free) char *omissions = describe_omissions(&check->omissions);
    AUTO(free) char *totals = describe_totals(check);

    text_printf(out, "### Layout check %s\n",
                failure                 ? "incomplete"
                : check->findings.count ? "failed"
                                        : "passed");
    if (failure)
        text_printf(out, "\n**Error:** %s.\n", failure);
    if (check->findings.count)
        text_add(out, "\n| Where | Rule | Finding |\n| --- | --- | --- |\n");
    VECTOR_EACH (finding, &check->findings)
        if (!(*finding)->cause && has_room(&markdown))
            add_markdown_finding(out, *finding);
    visit_remarks(check, add_markdown_remark, &markdown);
    if (markdown.left_out)
        text_printf(out, "\n%zu more did not fit here; --format text lists them all.\n",
                    markdown.left_out);
    VECTOR_EACH (path, &check->rules.paths) {
        text_add(out, "\nrules from ");
        text_add_markdown(out, *path);
        text_add(out, "\n");
    }
    if (omissions)
        text_printf(out, "\n%s\n", omissions);
    text_printf(out, "\n%s\n", totals);
}
