#include "base/vector.h"

#include <string.h>

bool string_list_has(const string_list *list, const char *string)
{
    VECTOR_EACH (item, list)
        if (*item == string || strcmp(*item, string) == 0)
            return true;
    return false;
}

void string_list_add_once(string_list *list, const char *string)
{
    if (!string_list_has(list, string))
        VECTOR_PUSH(list, string);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void string_list_sort(string_list *list)
{
    VECTOR_SORT(list, compare_strings);
}
