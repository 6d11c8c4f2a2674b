#include "program/survey.h"

void survey_pool_reserve(struct survey_pool *pool, size_t count, struct outline_options options)
{
    while (pool->surveys.count < count) {
        struct survey *survey = xcalloc(1, sizeof *survey);

        survey->outline.options = options;
        VECTOR_PUSH(&pool->surveys, survey);
    }
}

void survey_pool_free(struct survey_pool *pool)
{
    VECTOR_EACH (survey, &pool->surveys) {
        scanner_free(&(*survey)->scanner);
        outline_free(&(*survey)->outline);
        candidates_free(&(*survey)->candidates);
        error_free((*survey)->error);
        free(*survey);
    }
    VECTOR_FREE(&pool->surveys);
}

static bool is_wanted(const void *keywords, const struct entry *entry)
{
    return keywords_want(keywords, entry);
}

void survey_unit(struct survey *survey, const struct unit *unit, const struct keywords *wanted,
                 bool walks)
{
    struct outline *outline = &survey->outline;

    error_free(survey->error);
    survey->unit = unit;
    survey->error = outline_begin(outline, unit);
    if (survey->error)
        return;
    if (walks)
        abbrev_table_compile(&survey->scanner.abbrevs, unit);
    else if (wanted->list.count && !probe_unit(&survey->scanner, &outline->root, is_wanted, wanted))
        outline->has_traits = true; // it stays empty
    else
        survey->error = scan_unit(&survey->scanner, outline);
    if (outline->has_traits)
        candidates_find(&survey->candidates, outline, wanted);
}
