// A build also describes the types of the system headers that it includes. Nobody can mend those,
// so the gate passes over them unless they are asked for.
#pragma once

#include "gate/repository.h"
#include "inputs/inputs.h"

// Whether every file that declares the type is the system's.
bool is_system_report(const struct repository *repository, const struct report *report);

// Whether a file that declares the type matches a --source pattern.
bool report_is_in_source(const struct report *report, const char *glob);

// Says of each selected type whether it is the system's and the query has not asked for it. -t
// asks. So does a --source that matches none of the user's own types: `--source fcntl.h` can mean
// nothing else, but `--source include` is not meant for /usr/include. `reports` runs in step with
// `chosen`, and may hold NULLs. The caller frees the result.
bool *find_incidental_types(const struct query *query, const selection *chosen,
                            const report_list *reports, const struct repository *repository);
