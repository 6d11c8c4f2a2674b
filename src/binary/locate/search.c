#include "binary/locate/search.h"

#include "base/path.h"
#include "binary/container.h"

struct search *search_new(enum search_kind kind, const struct locate_options *options)
{
    struct search *search = xcalloc(1, sizeof *search);

    search->kind = kind;
    search->options = options;
    return search;
}

void search_free(struct search *search)
{
    if (search->found)
        image_close(search->found);
    VECTOR_FREE(&search->attempts);
    arena_free(&search->arena);
    free(search);
}

void search_set_identity(struct search *search, struct bytes id)
{
    SCOPED(text_free) struct text hex = {0};

    text_add_hex_bytes(&hex, id);
    search->identity = id.size ? arena_strdup(&search->arena, hex.data) : NULL;
}

void search_note(struct search *search, const char *path, struct verdict verdict)
{
    struct attempt attempt = {arena_strdup(&search->arena, path), verdict.outcome,
                              arena_strdup(&search->arena, verdict.result)};

    VECTOR_PUSH(&search->attempts, attempt);
    if (verdict.outcome == OUTCOME_FOUND)
        search->found_path = attempt.path;
}

// One path can hold several images, as a universal dSYM does. The one that fits is taken.
struct trial {
    struct search *search;
    struct verdict verdict;
};

static void try_image(void *context, struct image *image, enum image_origin origin)
{
    struct trial *trial = context;

    (void)origin;
    if (!trial->search->found)
        trial->verdict = trial->search->verify(trial->search, image);
    if (!trial->search->found && trial->verdict.outcome == OUTCOME_FOUND)
        trial->search->found = image;
    else
        image_close(image);
}

static void note_failure(void *context, struct error *error)
{
    struct trial *trial = context;
    const char *cause = strstr(error->message, ": ");

    if (!trial->search->found)
        trial->verdict =
            (struct verdict){OUTCOME_UNUSABLE, arena_strdup(&trial->search->arena,
                                                            cause ? cause + 2 : error->message)};
    error_free(error);
}

void search_try_again(struct search *search, const char *path)
{
    struct trial trial = {search, {OUTCOME_MISSING, "not found"}};
    struct container_visitor visitor = {&trial, try_image, note_failure, NULL};

    if (file_exists(path) || (ends_with(path, ".dSYM") && path_is_directory(path)))
        container_visit_literal(path, &visitor);
    search_note(search, path, trial.verdict);
}

void search_try(struct search *search, const char *path)
{
    VECTOR_EACH (attempt, &search->attempts)
        if (strings_equal(attempt->path, path))
            return;
    if (!search->found)
        search_try_again(search, path);
}

void search_try_in(struct search *search, const char *directory, const char *format, ...)
{
    SCOPED(text_free) struct text name = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&name, format, arguments);
    va_end(arguments);

    AUTO(free) char *path = path_join(directory, text_string(&name));
    search_try(search, path);
}

void search_try_named_files(struct search *search)
{
    VECTOR_EACH (named, &search->options->debug_files) {
        AUTO(free) char *path = xstrdup(*named);

        while (strlen(path) > 1 && ends_with(path, "/"))
            path[strlen(path) - 1] = '\0';
        search_try(search, path);
    }
}

bool search_has_tried_file(const struct search *search, const char *path)
{
    VECTOR_EACH (attempt, &search->attempts)
        if (files_are_same(attempt->path, path))
            return true;
    return false;
}

const struct attempt *search_first_refusal(const struct search *search)
{
    VECTOR_EACH (attempt, &search->attempts)
        if (attempt->outcome == OUTCOME_OTHER_BUILD || attempt->outcome == OUTCOME_UNUSABLE)
            return attempt;
    return NULL;
}

const char *search_kind_name(enum search_kind kind)
{
    static const char *const names[] = {"debug", "object", "module", "dwz",
                                        "dwp",   "dwo",    "pdb",    "pch"};

    return names[kind];
}
