#include "inputs/generated.h"

#include "abi/symbol_names.h"
#include "base/hash.h"
#include "inputs/vtable_choice.h"
#include "model/spelling.h"
#include "model/type_text.h"

struct lister {
    struct inputs *inputs;
    const struct shape *shape;
    struct arena *arena;
    VECTOR(struct report_generated) items;
    struct map implicit; // by function_key
    struct map listed;   // symbols by name, and functions by function_key
};

static void add_hidden_members(struct lister *lister, const struct row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        const char *name = row->kind == ROW_MEMBER && row->member->is_artificial
                               ? row->name
                               : hidden_field_name(row->kind);

        if (name)
            VECTOR_PUSH(&lister->items,
                        (struct report_generated){
                            .kind = "member",
                            .name = row->offset == UNKNOWN
                                        ? name
                                        : arena_printf(lister->arena, "%s at %llu", name,
                                                       (unsigned long long)row->offset),
                            .size = row->size,
                            .is_implicit = true,
                        });
        add_hidden_members(lister, row->rows, row->row_count);
    }
}

static const char *function_kind(const char *name)
{
    return name[0] == '~'                   ? "destructor"
           : starts_with(name, "operator=") ? "assignment"
           : starts_with(name, "operator") || strings_equal(name, "_FUN") ||
                   strings_equal(name, "__invoke")
               ? "function"
               : "constructor";
}

// DWARF and the demangler agree on a function once its parameters are in canonical form.
static uint64_t function_key(const char *kind, const char *parameters)
{
    AUTO(free) char *as_type = xasprintf("void%s", parameters);
    SCOPED(text_free) struct text canonical = {0};

    text_add_canonical(&canonical, as_type);
    return hash_mix_string(hash_string(kind), canonical.data);
}

typedef void implicit_visitor(struct lister *lister, const char *name, const char *parameters);

// Each unit describes only the implicit functions that it uses.
static void visit_implicit_functions(struct lister *lister, implicit_visitor *visit)
{
    struct catalog *catalog = &lister->inputs->catalog;
    const struct shape *shape = lister->shape;
    struct span stem = part_stem(name_last_part(span_of(shape->record->name), NULL));

    for (const struct definition *each = catalog_find_name(catalog, shape->record->name); each;
         each = each->next_namesake) {
        const struct shape *other = shape_of(&lister->inputs->shapes, each->record);

        if (!other || other->signature != shape->signature)
            continue;
        ARRAY_EACH (method, each->record->implicit_methods, each->record->implicit_method_count) {
            SCOPED(text_free) struct text parameters = {0};

            text_add_parameters(&parameters, method->type, TYPE_WITHOUT_TYPEDEFS);
            visit(lister, method->name, parameters.data);
        }
    }
    ARRAY_EACH (function, shape->functions, shape->function_count)
        if (!function->method)
            visit(lister, arena_printf(lister->arena, "~%.*s", (int)stem.length, stem.start), "()");
}

static void note_implicit(struct lister *lister, const char *name, const char *parameters)
{
    map_add(&lister->implicit, function_key(function_kind(name), parameters));
}

static void add_if_never_emitted(struct lister *lister, const char *name, const char *parameters)
{
    if (map_add(&lister->listed, function_key(function_kind(name), parameters)))
        VECTOR_PUSH(&lister->items,
                    (struct report_generated){
                        .kind = function_kind(name),
                        .name = arena_printf(lister->arena, "%s::%s%s", lister->shape->record->name,
                                             name, parameters),
                        .size = UNKNOWN,
                        .is_implicit = true,
                        .is_function = true,
                    });
}

// NULL for a function.
static const char *special_symbol_kind(const char *symbol)
{
    static const char *const kinds[] = {
        [SYMBOL_THUNK] = "thunk", [SYMBOL_VTABLE] = "vtable",
        [SYMBOL_VTT] = "vtt",     [SYMBOL_CONSTRUCTION_VTABLE] = "construction_vtable",
        [SYMBOL_RTTI] = "rtti",   [SYMBOL_RTTI_NAME] = "rtti_name",
    };

    return kinds[symbol_kind_of(symbol)];
}

// Returns false for a function that the source wrote and that has no variants.
static bool classify_function(struct lister *lister, struct report_generated *item)
{
    SCOPED(text_free) struct text name = {0};

    text_add_demangled_name(&name, item->symbol);
    const char *own_name = name_last_part(span_of(text_string(&name)), NULL).start;
    const char *parameters = after_prefix(item->name, text_string(&name));

    item->kind = function_kind(own_name);
    item->is_function = true;
    if (!parameters || (!item->variant && strings_equal(item->kind, "constructor")))
        return false;

    uint64_t key = function_key(item->kind, parameters);
    item->is_implicit = map_has(&lister->implicit, key);
    map_add(&lister->listed, key);
    return item->variant || item->is_implicit;
}

static void add_symbol(struct lister *lister, const struct symbol *symbol)
{
    SCOPED(text_free) struct text demangled = {0};

    // A name with a dot is a clone or a cold part that the optimizer split off.
    if (strchr(symbol->name, '.') || !map_add(&lister->listed, hash_string(symbol->name)) ||
        !text_add_demangled(&demangled, symbol->name))
        return;

    struct report_generated item = {
        .kind = special_symbol_kind(symbol->name),
        .name = arena_strdup(lister->arena, demangled.data),
        .variant = structor_variant(symbol->name),
        .symbol = symbol->name,
        .size = symbol->size ? symbol->size : UNKNOWN,
        .is_implicit = true,
    };
    if (!strings_equal(item.variant, "group") && (item.kind || classify_function(lister, &item)))
        VECTOR_PUSH(&lister->items, item);
}

static void add_symbols(struct lister *lister)
{
    struct inputs *inputs = lister->inputs;
    bool is_certain;

    for (size_t i = inputs->builds.count; !inputs->knows_all_symbols && i-- > 0;)
        class_symbols_add(&inputs->all_symbols, build_symbols(inputs->builds.items[i]),
                          (uint32_t)i + 1, false);
    inputs->knows_all_symbols = true;
    for (const struct class_symbol *each =
             class_symbols_find(&inputs->all_symbols, lister->shape->record);
         each; each = each->next)
        if (symbol_may_belong(inputs, lister->shape, each->build, &is_certain) && is_certain)
            add_symbol(lister, each->symbol);
}

static size_t kind_rank(const char *kind)
{
    static const char order[] = "member constructor destructor assignment function thunk vtable "
                                "vtt construction_vtable rtti rtti_name";

    return (size_t)(strstr(order, kind) - order) + strlen(kind);
}

static int compare_items(const void *a, const void *b)
{
    const struct report_generated *first = a;
    const struct report_generated *second = b;
    int order = COMPARE(kind_rank(first->kind), kind_rank(second->kind));

    order = order ? order : strverscmp(first->name, second->name);
    return order ? order
                 : strcmp(first->symbol ? first->symbol : "", second->symbol ? second->symbol : "");
}

void describe_generated(struct inputs *inputs, const struct layout *layout, struct report *report,
                        struct arena *arena)
{
    struct lister lister = {.inputs = inputs, .shape = layout->shape, .arena = arena};

    // An empty list would say that the compiler added nothing.
    if (toolchain_may_hide_fields(layout->shape->record->toolchain))
        return;
    add_hidden_members(&lister, layout->rows, layout->row_count);
    visit_implicit_functions(&lister, note_implicit);
    add_symbols(&lister);
    visit_implicit_functions(&lister, add_if_never_emitted);
    VECTOR_SORT(&lister.items, compare_items);

    report->has_generated = true;
    report->generated = ARENA_COPY_VECTOR(arena, &lister.items);
    report->generated_count = lister.items.count;
    VECTOR_FREE(&lister.items);
    map_free(&lister.implicit);
    map_free(&lister.listed);
}
