#include "live/trace/classes.h"

#include "abi/itanium/runtime_symbols.h"
#include "abi/symbol_names.h"
#include "inputs/system_code.h"
#include "layout/declarations.h"
#include "model/spelling.h"

void method_counts_add(method_counts *counts, const char *name, uint64_t count)
{
    VECTOR_EACH (known, counts)
        if (known->name == name) {
            known->count += count;
            return;
        }
    VECTOR_PUSH(counts, (struct method_count){name, count});
}

static int compare_methods(const void *a, const void *b)
{
    return strcmp(((const struct method_count *)a)->name, ((const struct method_count *)b)->name);
}

void method_counts_sort(method_counts *counts)
{
    VECTOR_SORT(counts, compare_methods);
}

static void note_destructors(struct traced_classes *classes, struct build *build)
{
    struct image *images[] = {build->binary, build_debug_image(build)};
    AUTO(free) symbol_list symbols = {0};
    SCOPED(text_free) struct text demangled = {0};
    SCOPED(text_free) struct text canonical = {0};

    ARRAY_EACH (image, images, 1 + (size_t)(images[1] && images[1] != images[0]))
        (*image)->format->read_symbols(*image, &symbols);
    VECTOR_EACH (symbol, &symbols) {
        text_truncate(&demangled, 0);
        text_truncate(&canonical, 0);
        if (!symbol_may_be_destructor(symbol->name) ||
            !text_add_class_of_symbol(&demangled, symbol->name))
            continue;
        text_add_canonical(&canonical, demangled.data);
        map_add(symbol->is_defined ? &classes->destructors : &classes->foreign_destructors,
                (uintptr_t)store_string(inputs_store(classes->names->inputs), canonical.data));
    }
}

void traced_classes_init(struct traced_classes *classes, struct names *names,
                         const struct query *query)
{
    *classes = (struct traced_classes){.names = names, .query = query};
    VECTOR_EACH (build, inputs_builds(names->inputs))
        if (!(*build)->is_broken && (*build)->binary->format->read_symbols)
            note_destructors(classes, *build);
    inputs_read_everything(names->inputs);
}

void traced_classes_free(struct traced_classes *classes)
{
    VECTOR_EACH (class, &classes->all) {
        VECTOR_FREE(&(*class)->bases);
        VECTOR_FREE(&(*class)->calls);
    }
    VECTOR_FREE(&classes->all);
    map_free(&classes->by_name);
    map_free(&classes->destructors);
    map_free(&classes->foreign_destructors);
    arena_free(&classes->arena);
}

bool query_takes_class(const struct query *query, const struct store *store, const char *name)
{
    SCOPED(arena_free) struct arena arena = {0};
    const struct report report = {.name = name};
    bool is_taken = query_takes_all(query);

    VECTOR_EACH (typed, &query->types) {
        struct pattern pattern = pattern_new(*typed, &arena);

        is_taken = is_taken || report_is_called(store, &report, &pattern, false) ||
                   (is_glob(*typed) && report_is_called(store, &report, &pattern, true));
    }
    VECTOR_EACH (text, &query->substrings)
        is_taken = is_taken || strstr(name, *text);
    return is_taken && query_admits(query, name, NULL, false);
}

// A destructor that is never called may never have been compiled, so the type is asked too.
static bool needs_destructor(struct shapes *shapes, const struct shape *shape, struct map *visited)
{
    if (!shape || !map_add(visited, (uintptr_t)shape))
        return false;

    bool needs = shape->has_virtual_destructor || shape->record->has_user_destructor;
    ARRAY_EACH (base, shape->bases, shape->record->base_count)
        needs = needs || needs_destructor(shapes, base->shape, visited);
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        needs =
            needs || (shape->record->kind != RECORD_UNION &&
                      needs_destructor(shapes, shape_of_type(shapes, type_innermost(member->type)),
                                       visited));
    return needs;
}

static void describe_class(struct traced_classes *classes, struct traced_class *class,
                           const struct shape *shape)
{
    struct inputs *inputs = classes->names->inputs;
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(map_free) struct map visited = {0};
    const struct layout *layout =
        shape ? layout_of_part(inputs_layouts(inputs), shape, &arena) : NULL;

    class->has_dwarf = shape != NULL;
    class->size = shape ? shape->record->size : UNKNOWN;
    class->is_system =
        is_system_type(class->name, shape ? shape->record->path : NULL, LANGUAGE_CXX);
    class->is_listed =
        query_takes_class(classes->query, inputs_store(inputs), class->name) &&
        !(class->is_system && query_takes_all(classes->query) && !classes->query->wants_all);
    class->shows_destruction = map_has(&classes->destructors, (uintptr_t) class->name) ||
                               (!map_has(&classes->foreign_destructors, (uintptr_t) class->name) &&
                                needs_destructor(inputs_shapes(inputs), shape, &visited));
    for (size_t i = 1; layout && i < layout->hierarchy.count; i++) {
        const struct subobject *base = layout->hierarchy.all[i];

        VECTOR_PUSH(&class->bases,
                    (struct traced_base){base->name, base->offset, base->root->is_virtual});
    }
}

// A symbol does not say whether its scope is a class or a namespace.
struct traced_class *class_of_function(struct traced_classes *classes, struct code_name *function)
{
    struct inputs *inputs = classes->names->inputs;

    if (function->knows_class || !function->scope)
        return function->class;

    struct traced_class *class = map_get(&classes->by_name, (uintptr_t)function->scope);
    const struct shape *shape =
        class ? NULL : shape_named(inputs_shapes(inputs), function->scope, function->build);
    if (!class && (shape || function->role != FUNCTION_PLAIN ||
                   map_has(&classes->destructors, (uintptr_t)function->scope))) {
        class = ARENA_NEW(&classes->arena, struct traced_class);
        class->name = function->scope;
        describe_class(classes, class, shape);
        map_put(&classes->by_name, (uintptr_t) class->name, class);
        VECTOR_PUSH(&classes->all, class);
    }
    function->member = store_string(inputs_store(inputs), function->member);
    function->knows_class = true;
    return function->class = class;
}

uint64_t traced_class_live(const struct traced_class *class)
{
    if (!class->shows_destruction || class->has_gaps)
        return UNKNOWN;
    return (uint64_t)MAX(
        class->lacks_this ? class->constructed - class->destructed : class->tracked, 0);
}
