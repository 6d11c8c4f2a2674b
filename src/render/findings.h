// The result of `layoutdump check`, in each of its formats. JSON lists every finding. The others
// show only those that have no cause, each with the names of its followers.
//
// `failure` is set where the run itself fell short, so that no format reads as a pass then.
#pragma once

#include "gate/check.h"
#include "render/page.h"

// The caller frees each of these strings.

// "12 types checked, 1 failed, 2 accepted, 0 not judged"
char *describe_totals(const struct check *check);

// "skipped 5 types: 4 from system headers, 1 by --exclude", or NULL if there are none.
char *describe_omissions(const struct omissions *omissions);

// The message, its followers and its cure, as one sentence.
char *finding_text(const struct finding *finding);

// Calls `add` with each remark that is no finding: what has improved, been renamed or vanished, and
// what is not judged. The position's path may be NULL.
void visit_remarks(const struct check *check,
                   void (*add)(void *context, struct position position, const char *message),
                   void *context);

void draw_findings(struct page *page, const struct check *check);
void write_findings_json(struct text *out, const struct check *check, const char *failure);

// findings_sarif.c
void write_findings_sarif(struct text *out, const struct check *check, const char *failure);

// findings_ci.c
void write_findings_github(struct text *out, const struct check *check, const char *failure);
void write_findings_junit(struct text *out, const struct check *check, const char *failure);
void write_findings_markdown(struct text *out, const struct check *check, const char *failure);

// One of GitHub's annotations, such as "::warning file=a.c,line=3,title=TITLE::MESSAGE".
void write_annotation(struct text *out, const char *level, struct position position,
                      const char *title, const char *message);

// "a.c:3", escaped.
void add_markdown_position(struct text *out, struct position position);

enum {
    // GitHub refuses a comment of more than 65,536 characters.
    MAX_MARKDOWN_SIZE = 50000,
};
