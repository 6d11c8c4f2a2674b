// The text of an assertion. Those of constants alone are bound and evaluated too.
#include "harness.h"

#include "abi/abi.h"
#include "live/values/expression.h"
#include "model/store.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(free) char *text = memcpy(xcalloc(size + 1, 1), data, size);
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(shapes_free) struct shapes shapes = {.abi_of = cxx_abi_of};
    SCOPED(text_free) struct text fault = {0};
    const struct toolchain toolchain = {.target = {.machine = MACHINE_X86_64, .pointer_size = 8}};
    const struct record empty = {.name = "Empty", .size = 1, .toolchain = &toolchain};
    const struct viewer viewer = {
        .memory = &(struct memory){0}, .shapes = &shapes, .arena = &arena};
    struct expression *expression = NULL;

    struct binding binding = {&viewer, &(struct store){0}, shape_of(&shapes, &empty), &arena};
    if (succeeded(expression_parse(text, &arena, &expression)) &&
        succeeded(expression_bind(&expression, &binding)))
        expression_holds(expression, &viewer, 4096, &fault);
    return 0;
}
