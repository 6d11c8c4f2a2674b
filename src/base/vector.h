// A growable array of any element type. A zeroed vector is empty and ready for use.
//
//   SCOPED_VECTOR(int) numbers = {0};
//   VECTOR_PUSH(&numbers, 7);
//   VECTOR_EACH (number, &numbers)
//       total += *number;
#pragma once

#include "base/memory.h"

#include <stdlib.h>

#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

// `items` comes first, so that free_at_exit finds it.
#define SCOPED_VECTOR(type) AUTO(free) VECTOR(type)

#define VECTOR_RESERVE(vector, wanted)                                                        \
    do {                                                                                      \
        if ((wanted) > (vector)->capacity) {                                                  \
            (vector)->capacity = MAX((size_t)(wanted), 2 * (vector)->capacity + 8);           \
            (vector)->items =                                                                 \
                xreallocarray((vector)->items, (vector)->capacity, sizeof(*(vector)->items)); \
        }                                                                                     \
    } while (0)

// The value must not itself change the vector.
#define VECTOR_PUSH(vector, ...)                        \
    do {                                                \
        VECTOR_RESERVE(vector, (vector)->count + 1);    \
        (vector)->items[(vector)->count] = __VA_ARGS__; \
        (vector)->count++;                              \
    } while (0)

#define VECTOR_EACH(item, vector) ARRAY_EACH (item, (vector)->items, (vector)->count)
#define VECTOR_LAST(vector) (&(vector)->items[(vector)->count - 1])
#define VECTOR_SORT(vector, compare) \
    sort_array((vector)->items, (vector)->count, sizeof(*(vector)->items), compare)

#define VECTOR_FREE(vector)                       \
    do {                                          \
        free((vector)->items);                    \
        (vector)->items = NULL;                   \
        (vector)->count = (vector)->capacity = 0; \
    } while (0)

// Strings that something else owns.
typedef VECTOR(const char *) string_list;

bool string_list_has(const string_list *list, const char *string);
void string_list_add_once(string_list *list, const char *string);
void string_list_sort(string_list *list);
