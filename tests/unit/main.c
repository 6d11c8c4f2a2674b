// Usage: unit-tests GROUP
#include "unit.h"

#include "base/text.h"

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } groups[] = {
        {"cursor", test_cursor},           {"expressions", test_expressions},
        {"matching", test_matching},       {"order", test_order_search},
        {"pipeline", test_pipeline},       {"spelling", test_spelling},
        {"shared-set", test_shared_set},   {"shared-map", test_shared_map},
        {"name-blocks", test_name_blocks},
    };

    for (size_t i = 0; count == 2 && i < ARRAY_LENGTH(groups); i++)
        if (strings_equal(arguments[1], groups[i].name))
            return groups[i].run() != 0;
    return 2;
}
