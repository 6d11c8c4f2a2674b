// The result of `layoutdump locate`: a file's identity and every search made for its debug info.
#pragma once

#include "frontend/build.h"
#include "render/page.h"
#include "report/json_writer.h"

void draw_location(struct page *page, const struct build *build);

// Writes the keys into an object that the caller has opened.
void write_location(struct json *json, const struct build *build);
