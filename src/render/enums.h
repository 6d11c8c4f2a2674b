// An enum, written as its declaration:
//
//   enum Colour : unsigned char { /* 1 byte */
//       Red = 0,
//   };
#pragma once

#include "render/page.h"
#include "report/enums.h"

void draw_enums(struct page *page, const enum_report_list *enums);
