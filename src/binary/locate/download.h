// Fetches one file over HTTP or HTTPS, through libcurl.
//
// The library is loaded only when it is needed, since with its TLS library it takes longer to load
// than a small object takes to read.
#pragma once

#include "binary/locate/search.h"

#include <stdio.h>

// The outcome is OUTCOME_FOUND if the whole file is in `out`, OUTCOME_MISSING if the server has
// none, and otherwise OUTCOME_UNUSABLE. `name` is for the display of progress.
struct verdict download_file(struct search *search, const char *url, const char *name, FILE *out);
