// Downloads from the servers in DEBUGINFOD_URLS, through libdebuginfod.
//
// The library is loaded only when it is needed, since it brings in libcurl and a TLS library,
// which take longer to load than a small object takes to read.
#pragma once

#include "binary/locate/stores.h"

void search_servers(struct search *search, const struct stores *stores);
