#include "render/asserts.h"

#include "model/name.h"

#include <inttypes.h>

void asserts_begin(struct page *page)
{
    page_add(page,
             "// Written by layoutdump. Include it after the definitions of these types.\n"
             "#include <assert.h>\n"
             "#include <stddef.h>\n"
             "\n"
             "#if defined __cplusplus && defined __GNUC__\n"
             "#pragma GCC diagnostic push\n"
             "#pragma GCC diagnostic ignored \"-Winvalid-offsetof\"\n"
             "#endif\n"
             "// Keeps the commas of a template's name from splitting the arguments of offsetof.\n"
             "#define LAYOUTDUMP_TYPE(...) __VA_ARGS__\n");
    page->has_block = true;
}

void asserts_end(struct page *page)
{
    page_add(page, "\n"
                   "#undef LAYOUTDUMP_TYPE\n"
                   "#if defined __cplusplus && defined __GNUC__\n"
                   "#pragma GCC diagnostic pop\n"
                   "#endif\n");
}

// A name goes into source code only if it can be nothing but a name.
static bool is_safe(const char *name, const char *punctuation)
{
    SCOPED(text_free) struct text printable = {0};

    for (const char *at = name; *at; at++)
        if (!is_name_character(*at) && !strchr(punctuation, *at))
            return false;
    text_add_printable(&printable, name);
    return *name && strings_equal(name, printable.data);
}

static void add_offsets(struct page *page, const struct report *report,
                        const struct report_row *rows, size_t count)
{
    const char *type = report->source_name;
    bool has_comma = strchr(type, ',') != NULL;

    ARRAY_EACH (row, rows, count) {
        if (row->kind != ROW_MEMBER || !row->is_addressable || row->offset == UNKNOWN)
            continue;
        if (!row->name)
            add_offsets(page, report, row->rows, row->row_count);
        else if (is_safe(row->name, ""))
            text_printf(page->out,
                        "static_assert(offsetof(%s%s%s, %s) == %" PRIu64
                        ", \"%s: %s has moved\");\n",
                        has_comma ? "LAYOUTDUMP_TYPE(" : "", type, has_comma ? ")" : "", row->name,
                        row->offset, report->name, row->name);
    }
}

void asserts_add_type(struct page *page, const struct report *report)
{
    const char *type = report->source_name;
    const char *obstacle = !type || !is_safe(type, " :<>,*&()[]-'") ? "cannot be named here"
                           : report->layout_count > 1               ? "has more than one layout"
                           : report->size == UNKNOWN                ? "has no fixed size"
                                                                    : NULL;

    page_begin_block(page);
    if (obstacle || !type) {
        page_add(page, "// ");
        page_add_name(page, report->name);
        text_printf(page->out, " %s.\n", obstacle);
        return;
    }

    bool is_cxx_only = strpbrk(type, ":<") || report->kind == RECORD_CLASS;
    page_add(page, is_cxx_only ? "#ifdef __cplusplus\n" : "");
    text_printf(page->out,
                "static_assert(sizeof(%s) == %" PRIu64 ", \"%s: the size has changed\");\n", type,
                report->size, report->name);
    add_offsets(page, report, report->rows, report->row_count);
    page_add(page, is_cxx_only ? "#endif\n" : "");
}
