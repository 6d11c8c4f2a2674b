#!/usr/bin/env bats
# A program that was built against a released layoutdump.h works with today's library.

load helpers

# build_client < SOURCE
build_client() {
    cat >client.c
    ${TEST_CC:-cc} -I "$FIXTURES/formats/api-v1" client.c -o client -L "$BUILT" -Wl,-rpath,"$BUILT" -llayoutdump
}

@test "every function of the released header is still exported, with the same type" {
    local declarations
    export CCACHE_DISABLE=1 # ccache does not keep the file of -aux-info
    gcc -x c -fsyntax-only -aux-info released "$FIXTURES/formats/api-v1/layoutdump.h"
    gcc -x c -fsyntax-only -aux-info present "$ROOT/include/layoutdump.h"
    declarations=$(grep -oP 'extern .*layoutdump_.*' released | sort)
    (($(wc -l <<<"$declarations") > 40))
    same "$(comm -23 - <(grep -oP 'extern .*layoutdump_.*' present | sort) <<<"$declarations")" ''
    same "$(grep -oP 'layoutdump_\w+(?= \()' <<<"$declarations" | sort |
        comm -23 - <(nm -D --defined-only -j "$BUILT/liblayoutdump.so" | cut -d@ -f1 | sort))" ''
}

@test "a client of the released header gets the compiler's layout from the new library" {
    compile_cxx <<'EOF'
struct Base { virtual void run() {} int id; };
struct Shared { long count; };
struct Node : Base, virtual Shared { char tag; } node;
static_assert(sizeof node == 24 && __builtin_offsetof(Node, tag) == 12);
EOF
    build_client <<'EOF'
#include <layoutdump.h>
#include <stdio.h>

static void print_row(const layoutdump_row *row)
{
    layoutdump_kind kind = layoutdump_row_kind(row);

    printf("%s@%d ", kind == LAYOUTDUMP_ROW_MEMBER ? layoutdump_row_name(row)
                     : kind == LAYOUTDUMP_ROW_VFPTR ? "vfptr" : kind == LAYOUTDUMP_ROW_PADDING ? "padding"
                     : kind == LAYOUTDUMP_ROW_BASE ? "base" : kind == LAYOUTDUMP_ROW_VIRTUAL_BASE ? "virtual" : "?",
           (int)layoutdump_row_offset(row));
    for (size_t i = 0; i < layoutdump_row_child_count(row); i++)
        print_row(layoutdump_row_child(row, i));
}

int main(void)
{
    layoutdump_options options = {.size = sizeof options, .threads = 2};
    const char *path = "t.o";
    layoutdump *inputs;
    layoutdump_list *list;

    if (layoutdump_open(&path, 1, &options, &inputs) != LAYOUTDUMP_OK ||
        layoutdump_find(inputs, "Absent", &list) != LAYOUTDUMP_NOTHING ||
        layoutdump_find(inputs, "Node", &list) != LAYOUTDUMP_OK)
        return 1;

    const layoutdump_type *type = layoutdump_list_get(list, 0);
    const layoutdump_vftable *table = layoutdump_type_vftable(type, 0);
    for (size_t i = 0; i < layoutdump_type_row_count(type); i++)
        print_row(layoutdump_type_row(type, i));
    printf("%s %d", layoutdump_slot_signature(layoutdump_vftable_slot(table, 0)),
           layoutdump_vftable_basis(table) == LAYOUTDUMP_BASIS_VTABLE);
    layoutdump_close(inputs);
}
EOF
    run -0 ./client
    same "$output" 'base@0 vfptr@0 id@8 tag@12 padding@13 virtual@16 count@16 Base::run() 1'
}
