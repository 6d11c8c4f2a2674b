// The result of `layoutdump diff`.
#pragma once

#include "gate/diff.h"
#include "render/page.h"
#include "report/json_writer.h"

void draw_diff(struct page *page, const struct diff *diff);
void write_diff(struct json *json, const struct diff *diff);
