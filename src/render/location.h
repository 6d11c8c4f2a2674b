// The result of `layoutdump locate`: a file's identity and every search made for its debug info.
#pragma once

#include "locate/stores.h"
#include "program/build.h"
#include "render/page.h"
#include "snapshot/json_writer.h"

void draw_location(struct page *page, const struct build *build, const struct stores *stores);

// Writes the keys into an object that the caller has opened.
void write_location(struct json *json, const struct build *build, const struct stores *stores);
