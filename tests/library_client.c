// Usage: library_client FILE... [--types-from FILE] -- NAME...
// Prints all that the C API gives for each name, in turn, from one handle. "" stands for all types.
#include <layoutdump.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_number(uint64_t number)
{
    if (number == LAYOUTDUMP_UNKNOWN)
        printf(" null");
    else
        printf(" %" PRIu64, number);
}

static const char *or_null(const char *string)
{
    return string ? string : "null";
}

static const char *basis_word(layoutdump_basis basis)
{
    static const char *const words[] = {"unknown", "stated", "vtable", "derived"};

    return words[basis];
}

static void print_row(const layoutdump_row *row)
{
    static const char *const kinds[] = {"none", "member",       "vfptr",  "padding",
                                        "base", "virtual_base", "variant"};

    printf("%s %s %s", kinds[layoutdump_row_kind(row)], or_null(layoutdump_row_name(row)),
           or_null(layoutdump_row_type(row)));
    print_number(layoutdump_row_offset(row));
    print_number(layoutdump_row_size(row));
    print_number(layoutdump_row_bit_offset(row));
    print_number(layoutdump_row_bit_size(row));
    printf(" %s %d\n", basis_word(layoutdump_row_offset_basis(row)), layoutdump_row_is_opaque(row));
    for (size_t i = 0; i < layoutdump_row_child_count(row); i++)
        print_row(layoutdump_row_child(row, i));
}

static void print_table(const layoutdump_vftable *table)
{
    printf("%s %s", layoutdump_vftable_name(table), basis_word(layoutdump_vftable_basis(table)));
    print_number(layoutdump_vftable_vfptr_offset(table));
    printf("\n");
    for (size_t i = 0; i < layoutdump_vftable_slot_count(table); i++) {
        const layoutdump_slot *slot = layoutdump_vftable_slot(table, i);

        printf("%s %s %s %s %" PRId64 " %d\n", layoutdump_slot_kind(slot),
               layoutdump_slot_class(slot), layoutdump_slot_name(slot),
               layoutdump_slot_signature(slot), layoutdump_slot_this_adjust(slot),
               layoutdump_slot_may_be_pure(slot));
    }
}

static void print_type(const layoutdump_type *type)
{
    printf("%s %s %s:%" PRIu32, layoutdump_type_kind(type), layoutdump_type_name(type),
           or_null(layoutdump_type_file(type)), layoutdump_type_line(type));
    print_number(layoutdump_type_size(type));
    print_number(layoutdump_type_align(type));
    print_number(layoutdump_type_padding_bytes(type));
    print_number(layoutdump_type_padding_bits(type));
    print_number(layoutdump_type_deep_padding_bytes(type));
    printf(" %s\n", basis_word(layoutdump_type_align_basis(type)));
    for (size_t i = 0; i < layoutdump_type_row_count(type); i++)
        print_row(layoutdump_type_row(type, i));
    for (size_t i = 0; i < layoutdump_type_vftable_count(type); i++)
        print_table(layoutdump_type_vftable(type, i));
}

static void print_messages(const layoutdump *inputs, layoutdump_status status)
{
    printf("# status %d\n", status);
    for (size_t i = 0; i < layoutdump_message_count(inputs); i++)
        printf("# %d %s (%s)\n", layoutdump_message_status(inputs, i),
               layoutdump_message_text(inputs, i), or_null(layoutdump_message_cure(inputs, i)));
}

static void misuse(void)
{
    const char *path = "x";
    layoutdump_options unsized = {0};
    layoutdump *inputs = NULL;
    layoutdump_list *list = NULL;

    layoutdump_status status = layoutdump_open(&path, 1, &unsized, &inputs);
    print_messages(inputs, status);
    status = layoutdump_find(inputs, "x", &list);
    print_messages(inputs, status);
    layoutdump_close(inputs);
    print_messages(NULL, layoutdump_find(NULL, "x", &list));
    print_row(layoutdump_type_row(layoutdump_list_get(list, 7), 7));
    layoutdump_list_free(NULL);
    layoutdump_close(NULL);
}

int main(int count, char **arguments)
{
    const char *extra[2] = {NULL, NULL};
    layoutdump_options options = {.size = sizeof options, .types_from = extra};
    layoutdump *inputs = NULL;
    int next = 1;

    if (count == 1) {
        misuse();
        return strcmp(layoutdump_version(), LAYOUTDUMP_VERSION);
    }
    while (next < count && arguments[next][0] != '-')
        next++;

    size_t files = (size_t)next - 1;
    if (next + 1 < count && strcmp(arguments[next], "--types-from") == 0) {
        extra[0] = arguments[next + 1];
        next += 2;
    }
    layoutdump_status status =
        layoutdump_open((const char *const *)arguments + 1, files, &options, &inputs);
    print_messages(inputs, status);
    while (++next < count) {
        layoutdump_list *list = NULL;

        status = layoutdump_find(inputs, *arguments[next] ? arguments[next] : NULL, &list);
        for (size_t i = 0; i < layoutdump_list_count(list); i++)
            print_type(layoutdump_list_get(list, i));
        print_messages(inputs, status);
        if (next % 2) // the others are left to layoutdump_close
            layoutdump_list_free(list);
    }
    layoutdump_close(inputs);
    return 0;
}
