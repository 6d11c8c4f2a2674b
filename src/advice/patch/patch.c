#include "advice/patch/patch.h"

#include "advice/patch/constructors.h"
#include "advice/patch/unified_diff.h"
#include "base/path.h"

void patch_free(struct patch *patch)
{
    use_index_free(&patch->uses);
    source_tree_free(&patch->tree);
}

void patch_add_source(struct patch *patch, const char *path)
{
    struct source_file *file;

    source_tree_open(&patch->tree, path, &file);
}

// The constructors of cache.h are usually in cache.cc, even if the inputs do not name that.
static void add_sources_beside(struct patch *patch, const char *header)
{
    static const char *const endings[] = {".cc", ".cpp", ".cxx", ".c++", ".C"};
    const char *dot = strrchr(path_basename(header), '.');

    for (size_t i = 0; dot && i < ARRAY_LENGTH(endings); i++) {
        AUTO(free) char *path = xasprintf("%.*s%s", (int)(dot - header), header, endings[i]);

        patch_add_source(patch, path);
    }
}

static void index_new_files(struct patch *patch)
{
    while (patch->indexed_count < patch->tree.files.count)
        use_index_add_file(&patch->uses, patch->tree.files.items[patch->indexed_count++]);
}

// C matches `.name = value` by name, and C++ wants even those in order.
static bool depends_on_order(const struct source_file *file, uint32_t open, enum language language)
{
    uint32_t close = token_at(file, open)->partner;

    if (language != LANGUAGE_C)
        return true;
    for (uint32_t at = open + 1; at < close; at = token_after(file, at)) {
        bool starts_value = token_is_any(file, at - 1, "{ ,") ||
                            (token_is(file, at - 1, "=") && token_is(file, at - 2, "]"));

        if (starts_value && token_at(file, at)->kind != TOKEN_DIRECTIVE &&
            (token_is(file, at, "{") ? depends_on_order(file, at, language)
                                     : !token_is_any(file, at, ". [")))
            return true;
    }
    return false;
}

static void note_braces(const struct class_body *body, const struct source_file *file,
                        uint32_t open, string_list *places)
{
    if (open && depends_on_order(file, open, body->record->toolchain->language))
        string_list_add_once(
            places, arena_printf(body->arena, "%s:%u", file->path, token_at(file, open)->line));
}

static void note_braces_of(const struct patch *patch, const struct class_body *body,
                           const char *name, string_list *places)
{
    for (const struct use *use = use_index_find(&patch->uses, USE_BRACES, class_stem(name)); use;
         use = use->next)
        note_braces(body, use->file, use->token, places);
}

// Only an aggregate is initialised member by member; other braces call a constructor.
static void find_initializers(const struct patch *patch, const struct class_body *body,
                              const string_list *aliases, struct patch_outcome *outcome)
{
    AUTO(free) string_list places = {0};

    if (class_body_has_constructor(body))
        return;
    note_braces(body, body->file,
                find_ordered_braces(body->file, token_after(body->file, body->open)), &places);
    note_braces_of(patch, body, body->record->name, &places);
    VECTOR_EACH (alias, aliases)
        note_braces_of(patch, body, *alias, &places);
    outcome->initializers = places.count ? ARENA_COPY_VECTOR(body->arena, &places) : NULL;
    outcome->initializer_count = places.count;
}

static const char *plan_edits(struct patch *patch, struct class_body *body,
                              const struct reordering *order, pending_edit_list *edits)
{
    const char *obstacle = class_body_read(body);

    if (obstacle)
        return obstacle;
    for (uint32_t i = 0; i < order->count; i++)
        VECTOR_EACH (written, &body->members)
            written->new_position =
                written->member == order->members[i].member ? i : written->new_position;
    obstacle = plan_line_moves(body, order, edits);
    if (obstacle || body->record->toolchain->language == LANGUAGE_C)
        return obstacle;
    return plan_constructors(body, patch->advisor, &patch->uses, edits);
}

struct patch_outcome patch_add_type(struct patch *patch, const struct patch_request *request,
                                    struct arena *arena)
{
    SCOPED(class_body_free)
    struct class_body body = {.tree = &patch->tree,
                              .record = request->record,
                              .shapes = patch->advisor->layouts->shapes,
                              .arena = arena};
    struct patch_outcome outcome = {.obstacle = class_body_open(&body)};
    AUTO(free) pending_edit_list edits = {0};

    if (outcome.obstacle)
        return outcome;
    if (request->record->toolchain->language == LANGUAGE_CXX)
        add_sources_beside(patch, body.file->path);
    index_new_files(patch);
    body.may_be_edited = body.file->modified >= request->built;
    outcome.obstacle = plan_edits(patch, &body, request->order, &edits);
    if (outcome.obstacle)
        return outcome;
    VECTOR_EACH (pending, &edits) {
        pending->edit.sequence = (uint32_t)pending->file->edits.count;
        VECTOR_PUSH(&pending->file->edits, pending->edit);
    }
    find_initializers(patch, &body, request->aliases, &outcome);
    outcome.newer_source = body.file->modified > request->built ? body.file->path : NULL;
    return outcome;
}

static int compare_edits(const void *a, const void *b)
{
    const struct edit *first = a;
    const struct edit *second = b;
    int order = COMPARE(first->start, second->start);

    // At one place, what is inserted comes before what is replaced.
    order = order ? order : COMPARE(first->end > first->start, second->end > second->start);
    return order ? order : COMPARE(first->sequence, second->sequence);
}

// Copies a part of the file, with the edits that lie strictly inside it. A member whose own type is
// defined in its lines, and reordered too, thus takes those edits along.
static void add_edited(struct text *out, const struct source_file *file, uint32_t start,
                       uint32_t end)
{
    uint32_t at = start;

    VECTOR_EACH (edit, &file->edits) {
        if ((start && edit->start <= start) || edit->start < at || edit->end >= end)
            continue;
        text_add_span(out, file->text + at, edit->start - at);
        add_edited(out, file, edit->from_start, edit->from_end);
        at = edit->end;
    }
    text_add_span(out, file->text + at, MIN(end, file->size) - at);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(struct source_file *const *)a)->path, (*(struct source_file *const *)b)->path);
}

void patch_write(struct patch *patch, struct text *out)
{
    VECTOR_SORT(&patch->tree.files, compare_files);
    VECTOR_EACH (each, &patch->tree.files) {
        struct source_file *file = *each;
        SCOPED(text_free) struct text edited = {0};

        if (!file->edits.count)
            continue;
        VECTOR_SORT(&file->edits, compare_edits);
        add_edited(&edited, file, 0, file->size + 1);
        text_add_unified_diff(out, file->path, (struct span){file->text, file->size},
                              (struct span){edited.data, edited.length});
    }
}
