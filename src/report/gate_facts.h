// The parts of a report that only `check` and `diff` read. Snapshots hold them too, so that a
// snapshot gets the verdict that its objects would.
#pragma once

#include "report/json_writer.h"

// Another file that declares a type of the same name and layout.
struct report_place {
    const char *file; // as the compiler named it
    const char *path; // the same, absolute where possible
    uint32_t line;    // or 0
    const struct report_place *next;
};

enum {
    MAX_SHARED_LINE = 256, // no processor has a longer cache line
};

struct report_lock {
    const char *path; // such as "queues[1].lock"
    uint64_t offset;
};

// The two atomics or locks of a type that come closest to sharing a cache line. Lines are powers
// of two, so a pair that shares one line shares every longer one, and one pair answers for all.
struct report_locks {
    struct report_lock first, second;
    uint64_t shared_line; // the shortest line that they share; 0 if no pair shares any
    uint64_t target_line; // the cache line of the type's target
};

// Each writes its key, if there is anything to say.
void report_write_places(struct json *json, const struct report_place *places);
void report_write_locks(struct json *json, const struct report_locks *locks);
void report_write_digest(struct json *json, const char *key, uint64_t digest);
