#include "report/variables.h"

#include "base/hash.h"

void variables_report_free(struct variables_report *report)
{
    VECTOR_FREE(&report->variables);
    VECTOR_FREE(&report->undescribed);
    VECTOR_FREE(&report->sections);
}

static int compare_strings(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

static int compare_names(const void *a, const void *b)
{
    const struct variable_report *first = a;
    const struct variable_report *second = b;
    int order = compare_strings(first->name, second->name);

    order = order ? order : compare_strings(first->function, second->function);
    order = order ? order : compare_strings(first->input, second->input);
    order = order ? order : compare_strings(first->path, second->path);
    return order ? order : COMPARE(first->line, second->line);
}

// Largest first. UNKNOWN wraps round to 0, and so comes last.
#define DEFINE_COMPARISON(field)                                             \
    static int compare_##field(const void *a, const void *b)                 \
    {                                                                        \
        int order = COMPARE(((const struct variable_report *)b)->field + 1,  \
                            ((const struct variable_report *)a)->field + 1); \
        return order ? order : compare_names(a, b);                          \
    }

DEFINE_COMPARISON(size)
DEFINE_COMPARISON(padding)
DEFINE_COMPARISON(savings)

static int compare_sections(const void *a, const void *b)
{
    const struct variable_totals *first = a;
    const struct variable_totals *second = b;
    int order =
        COMPARE(second->size + second->undescribed_size, first->size + first->undescribed_size);

    return order ? order : compare_strings(first->section, second->section);
}

static uint64_t or_zero(uint64_t number)
{
    return number == UNKNOWN ? 0 : number;
}

static void add_to(struct variable_totals *totals, const struct variable_report *variable)
{
    if (!variable->type) {
        totals->undescribed_size += variable->is_alias ? 0 : variable->size;
        return;
    }
    totals->count++;
    if (variable->is_alias)
        return;
    totals->size += or_zero(variable->size);
    totals->padding += or_zero(variable->padding);
    totals->savings += or_zero(variable->savings);
    totals->with_unknowns +=
        variable->size == UNKNOWN || variable->padding == UNKNOWN || variable->savings == UNKNOWN;
}

static void add_up(struct variables_report *report)
{
    const variable_report_list *lists[] = {&report->variables, &report->undescribed};
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(map_free) struct map positions = {0};

    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        VECTOR_EACH (variable, lists[i]) {
            uint64_t key = hash_string(variable->section_group);
            const size_t *position = map_get(&positions, key);

            if (!position) {
                position = arena_copy(&arena, &report->sections.count, sizeof *position);
                map_put(&positions, key, position);
                VECTOR_PUSH(&report->sections,
                            (struct variable_totals){.section = variable->section_group});
            }
            add_to(&report->sections.items[*position], variable);
            add_to(&report->total, variable);
        }
    VECTOR_SORT(&report->sections, compare_sections);
}

void variables_report_finish(struct variables_report *report, enum sort_key key)
{
    VECTOR_SORT(&report->variables, key == SORT_NAME      ? compare_names
                                    : key == SORT_SIZE    ? compare_size
                                    : key == SORT_SAVINGS ? compare_savings
                                                          : compare_padding);
    VECTOR_SORT(&report->undescribed, compare_size);
    add_up(report);
}

static void write_variable(struct json *json, const struct variable_report *variable)
{
    json_begin_object(json, NULL);
    json_string(json, "name", variable->name);
    json_optional_string(json, "function", variable->function);
    json_optional_string(json, "type", variable->type);
    json_unsigned(json, "size", variable->size);
    if (variable->type) {
        json_unsigned(json, "count", variable->count);
        json_unsigned(json, "padding_bytes", variable->padding);
        json_unsigned(json, "savings", variable->savings);
        json_string(json, "file", variable->path);
        json_unsigned(json, "line", variable->line ? variable->line : UNKNOWN);
    }
    json_string(json, "section", variable->section);
    json_string(json, "symbol", variable->symbol);
    json_string(json, "input", variable->input);
    json_flag(json, "thread_local", variable->is_thread_local);
    json_flag(json, "alias", variable->is_alias);
    json_end_object(json);
}

static void write_totals(struct json *json, const struct variable_totals *totals)
{
    json_unsigned(json, "variables", totals->count);
    json_unsigned(json, "size", totals->size);
    json_unsigned(json, "padding_bytes", totals->padding);
    json_unsigned(json, "savings", totals->savings);
    json_unsigned(json, "variables_with_unknowns", totals->with_unknowns);
    json_unsigned(json, "undescribed_size", totals->undescribed_size);
}

void write_variables(struct json *json, const struct variables_report *report, size_t shown)
{
    json_begin_list(json, "variables");
    ARRAY_EACH (variable, report->variables.items, shown)
        write_variable(json, variable);
    json_end_list(json);
    json_begin_list(json, "undescribed");
    VECTOR_EACH (symbol, &report->undescribed)
        write_variable(json, symbol);
    json_end_list(json);
    json_begin_list(json, "sections");
    VECTOR_EACH (totals, &report->sections) {
        json_begin_object(json, NULL);
        json_string(json, "name", totals->section);
        write_totals(json, totals);
        json_end_object(json);
    }
    json_end_list(json);
    json_begin_object(json, "totals");
    write_totals(json, &report->total);
    json_end_object(json);
}
