// The text of an assertion. Those of constants alone are bound and evaluated too.
#include "harness.h"

#include "live/values/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(free) char *text = memcpy(xcalloc(size + 1, 1), data, size);
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(catalog_free) struct catalog catalog;
    SCOPED(text_free) struct text fault = {0};
    const struct toolchain toolchain = {.target = {.machine = MACHINE_X86_64, .pointer_size = 8}};
    const struct record empty = {.name = "Empty", .size = 1, .toolchain = &toolchain};
    const struct viewer viewer = {&(struct memory){0}, &catalog.shapes, &catalog, &arena};
    struct expression *expression = NULL;

    catalog_init(&catalog);
    struct binding binding = {&viewer, &(struct store){0}, shape_of(&catalog.shapes, &empty),
                              &arena};
    if (succeeded(expression_parse(text, &arena, &expression)) &&
        succeeded(expression_bind(&expression, &binding)))
        expression_holds(expression, &viewer, 4096, &fault);
    return 0;
}
