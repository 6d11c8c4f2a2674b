// Qualified names. A scope's name is decoded like a type's, and so is built only once.
#include "frontend/dwarf/node.h"

#include "frontend/dwarf/scan/nameless.h"
#include "model/name.h"
#include "model/spelling.h"

static bool add_scope_named(struct decoder *decoder, struct node scope, struct text *name,
                            struct type *draft)
{
    const struct type *named = decode_node(decoder, scope, REACH_MENTION);

    if (!named)
        return false;
    if (!named->name)
        return decoder_fail(decoder, error_damaged("it lies in a scope that has no name"));
    draft->has_irregular_name |= named->has_irregular_name;
    text_add(name, named->name);

    // An anonymous member is no scope: what it holds belongs to its owner.
    if (ends_with(named->name, "::" UNNAMED_TAG))
        text_truncate(name, name->length - strlen("::" UNNAMED_TAG));
    text_add(name, "::");
    return true;
}

// gcc defines a class at the top of its type unit, and points to a declaration that has the scope.
static bool add_scope(struct decoder *decoder, struct node node, struct text *name,
                      struct type *draft)
{
    if (node_language(node) == LANGUAGE_C || node_language(node) == LANGUAGE_GO)
        return true;
    if (node_entry(node)->origin_class != CLASS_OTHER)
        node = node_origin(decoder, node);
    if (!node.outline)
        return false;

    // The module that clang's -gmodules puts round a type is no scope of the language.
    uint32_t parent = node_entry(node)->parent;
    while (node_language(node) == LANGUAGE_CXX &&
           outline_entry(node.outline, parent)->tag == DW_TAG_module)
        parent = outline_entry(node.outline, parent)->parent;
    return parent == 0 || add_scope_named(decoder, node_at(node, parent), name, draft);
}

// It is named after its function's symbol, to which gcc adds ".Frame" and clang ".coro_frame_ty".
static bool add_coroutine_frame(const struct decoder *decoder, const char *tag, struct text *name)
{
    const char *suffix = strrchr(tag, '.');
    SCOPED(text_free) struct text function = {0};

    if (!suffix || (!strings_equal(suffix, ".Frame") && !strings_equal(suffix, ".coro_frame_ty")))
        return false;

    AUTO(free) char *symbol = xstrndup(tag, (size_t)(suffix - tag));
    if (!decoder->options->demangler.add_function_name(&function, symbol))
        text_add(&function, symbol);
    text_add_canonical(name, text_string(&function));
    text_add(name, "()::" COROUTINE_FRAME);
    return true;
}

static bool name_by_use(struct decoder *decoder, struct node node, struct text *name,
                        struct type *draft)
{
    const struct entry *entry = node_entry(node);
    const struct entry *user = outline_entry(node.outline, entry->namer);
    bool has_scope = user->tag == DW_TAG_member
                         ? add_scope_named(decoder, node_at(node, user->parent), name, draft)
                         : add_scope(decoder, node, name, draft);

    draft->naming = NAMED_BY_USE;
    if (entry->flags & ENTRY_IS_LAMBDA) {
        if (user->name)
            text_printf(name, "%s::", user->name);
        text_printf(name, "<lambda_%u>", entry->line);
    } else if (!user->name) {
        text_add(name, UNNAMED_TAG);
    } else if (is_named_by_typedef(node.outline, node.index)) {
        text_add(name, user->name);
        draft->naming = NAMED_BY_TYPEDEF;
    } else {
        text_printf(name, "<unnamed-type-%s>", user->name);
    }
    if (strstr(text_string(name), UNNAMED_TAG) && draft->naming == NAMED_BY_USE &&
        (!user->name || node_language(node) == LANGUAGE_C))
        draft->naming = entry->flags & ENTRY_IS_LAMBDA ? NAMED_BY_USE : NAMED_BY_NOTHING;
    draft->has_irregular_name |= draft->naming != NAMED_BY_TYPEDEF;
    return has_scope;
}

// gcc can drop the typedef of a nameless C++ type, but gives the type the typedef's mangled name.
static bool name_for_linkage(struct decoder *decoder, struct node node, struct text *name,
                             struct type *draft)
{
    struct die die;

    if (!node_read(decoder, node, &die))
        return false;

    SCOPED(text_free) struct text demangled = {0};
    if (!die.second_name || !decoder->options->demangler.add_type_name(&demangled, die.second_name))
        return name_by_use(decoder, node, name, draft);
    text_add_canonical(name, demangled.data);
    draft->naming = NAMED_BY_TYPEDEF;
    return true;
}

static bool add_namespace(struct decoder *decoder, struct node node, struct text *name)
{
    struct die die;
    const char *own = node_entry(node)->name;

    if (!(own ? node_read_traits : node_read)(decoder, node, &die))
        return false;
    die.name = own ? own : die.name;
    if (die.name && (die.flags & DIE_INLINE_NAMESPACE))
        store_note_inline_namespace(decoder->store, die.name);
    text_add(name, die.name ? die.name : ANONYMOUS_NAMESPACE);
    return true;
}

static bool add_name(struct decoder *decoder, struct node node, struct text *name,
                     struct type *draft)
{
    const struct entry *entry = node_entry(node);
    bool is_scope = entry->tag == DW_TAG_namespace || entry->tag == DW_TAG_subprogram;

    if (!entry->name && !is_scope)
        return (entry->flags & ENTRY_HAS_LINKAGE_NAME) &&
                       !is_named_by_typedef(node.outline, node.index)
                   ? name_for_linkage(decoder, node, name, draft)
                   : name_by_use(decoder, node, name, draft);
    if (entry->name && node_language(node) == LANGUAGE_CXX && !(entry->flags & ENTRY_IS_TEMPLATE) &&
        add_coroutine_frame(decoder, entry->name, name)) {
        draft->naming = NAMED_BY_USE;
        return true;
    }
    if (!add_scope(decoder, node, name, draft))
        return false;
    if (entry->tag == DW_TAG_namespace)
        return add_namespace(decoder, node, name);

    if (!entry->name) // clang leaves an empty DIE for a function that it optimized away
        text_add(name, "<function>");
    else if (node_language(node) != LANGUAGE_CXX)
        text_add(name, entry->name);
    else if (!decode_template_name(decoder, node, name, &draft->has_irregular_name))
        return false;
    if (entry->tag == DW_TAG_subprogram) {
        text_add(name, "()");
        draft->has_irregular_name = true; // clang leaves the function out of an argument's name
    }
    return true;
}

bool decode_name(struct decoder *decoder, struct node node, struct type *draft)
{
    SCOPED(text_free) struct text name = {0};

    if (!add_name(decoder, node, &name, draft))
        return false;
    draft->name = store_string(decoder->store, text_string(&name));
    return true;
}
