#include "inputs/closure.h"

#include "base/hash.h"

struct closure {
    struct inputs *inputs;
    struct keywords *read;
    struct keywords wanted;
    string_list names; // whose definitions are all to be visited, once they are read
    struct map known_names, visited;
    struct map returned_by_method; // the class that the first method of each name returns
    VECTOR(const struct record *) pending;
};

static void want_name(struct closure *closure, const char *name)
{
    struct span keyword = name_keyword(name_last_part(span_of(name), NULL).start);

    if (!map_add(&closure->known_names, (uintptr_t)name))
        return;
    VECTOR_PUSH(&closure->names, name);
    if (keywords_add(closure->read, keyword))
        keywords_add(&closure->wanted, keyword);
}

static void queue_record(struct closure *closure, const struct record *record)
{
    if (map_add(&closure->visited, record->identity))
        VECTOR_PUSH(&closure->pending, record);
}

static void visit_type(struct closure *closure, const struct type *type)
{
    type = type_innermost(type);
    if (type->record)
        queue_record(closure, type->record);
    else if (type->kind == TYPE_RECORD)
        want_name(closure, type->name);
}

// Where two methods of one name return different classes, one may be a covariant override.
static void visit_method(struct closure *closure, const struct method *method)
{
    const struct type *returned = method_returned_class(method);
    const struct type *earlier = map_get(&closure->returned_by_method, (uintptr_t)method->name);

    if (returned && !earlier) {
        map_put(&closure->returned_by_method, (uintptr_t)method->name, returned);
    } else if (returned && returned->name != earlier->name) {
        want_name(closure, returned->name);
        want_name(closure, earlier->name);
    }
}

static void visit_record(struct closure *closure, const struct record *record)
{
    ARRAY_EACH (base, record->bases, record->base_count)
        visit_type(closure, base->type);
    ARRAY_EACH (member, record->members, record->member_count)
        visit_type(closure, member->type);
    ARRAY_EACH (method, record->virtual_methods, record->virtual_method_count)
        visit_method(closure, method);
}

void read_closure(struct inputs *inputs, const type_list *roots, struct keywords *read)
{
    struct closure closure = {.inputs = inputs, .read = read};

    VECTOR_EACH (root, roots)
        visit_type(&closure, *root);
    // A root's aliases count even where it is only declared. Of a part, only definitions do.
    bool wants_aliases = closure.wanted.list.count > 0;
    for (size_t named = 0; closure.pending.count || named < closure.names.count;) {
        while (closure.pending.count)
            visit_record(&closure, closure.pending.items[--closure.pending.count]);
        closure.wanted.skips_declarations = !wants_aliases;
        wants_aliases = false;
        if (closure.wanted.list.count)
            inputs_read(inputs, &(struct read_request){.wanted = &closure.wanted});
        keywords_free(&closure.wanted);
        for (; named < closure.names.count; named++)
            for (const struct definition *each =
                     catalog_find_name(&inputs->catalog, closure.names.items[named]);
                 each; each = each->next_namesake)
                queue_record(&closure, each->record);
    }
    VECTOR_FREE(&closure.names);
    VECTOR_FREE(&closure.pending);
    map_free(&closure.known_names);
    map_free(&closure.visited);
    map_free(&closure.returned_by_method);
}
