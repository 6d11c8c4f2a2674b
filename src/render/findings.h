// The result of `layoutdump check`, in each of its formats.
//
// `failure` is set where the run itself fell short, so that no format reads as a pass then.
#pragma once

#include "gate/check.h"
#include "render/page.h"

// "checked 12 types: 1 failed, 2 accepted, 0 not judged"; the caller frees it.
char *describe_totals(const struct check *check);

// The file that declares the type, as seen from the current directory; the caller frees it.
char *finding_path(const struct report *report);

// The message and its cure, as one sentence; the caller frees it.
char *finding_text(const struct finding *finding);

void draw_findings(struct page *page, const struct check *check);
void write_findings_json(struct text *out, const struct check *check, const char *failure);

// findings_ci.c
void write_findings_sarif(struct text *out, const struct check *check, const char *failure);
void write_findings_github(struct text *out, const struct check *check, const char *failure);
void write_findings_junit(struct text *out, const struct check *check, const char *failure);
