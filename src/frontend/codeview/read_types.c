#include "frontend/codeview/read_types.h"

#include "frontend/codeview/names.h"

enum {
    MAX_REPORTS_PER_BUILD = 5,
};

struct type_reader {
    struct cv_decoder *decoder;
    const struct build *build;
    const struct type_sink *sink;
    const struct keywords *wanted;
    struct map visited; // the nameless records that have been looked into
    size_t failures;
};

// A type that failed in an earlier round has been reported then.
static const struct type *decode(struct type_reader *reader, uint32_t index, enum cv_reach reach,
                                 const char *name)
{
    const struct type *type = cv_decode(reader->decoder, index, reach);
    struct error *error = TAKE(reader->decoder->error);

    if (error && map_add(&reader->decoder->reported, index) &&
        ++reader->failures <= MAX_REPORTS_PER_BUILD)
        problems_add(reader->sink->problems,
                     error_within(error, "%s: cannot decode type '%s' at index 0x%x",
                                  build_debug_image(reader->build)->name, name, index));
    else if (error)
        error_free(error);
    return type;
}

// Few names pass the first test, which spares the others the change of spelling.
static bool is_wanted(const struct type_reader *reader, const char *name)
{
    const struct keywords *wanted = reader->wanted;
    bool may_match = wanted->list.count > 8;
    SCOPED(text_free) struct text canonical = {0};

    if (wanted->list.count == 0)
        return true;
    VECTOR_EACH (keyword, &wanted->list)
        may_match = may_match || strstr(name, keyword->start);
    if (!may_match)
        return false;
    text_add_codeview_name(&canonical, name, false);
    return keywords_match(wanted, name_last_part(span_of(text_string(&canonical)), NULL).start);
}

static struct provenance provenance_of(const struct type_reader *reader, const char *unit)
{
    return (struct provenance){reader->build->id, store_string(reader->sink->store, unit),
                               reader->build->is_extra};
}

// The types that are named after its members exist only through it.
static void add_record(struct type_reader *reader, const struct record *record,
                       struct provenance from)
{
    if (record->naming != NAMED_BY_NOTHING)
        catalog_add_record(reader->sink->catalog, record, from);
    ARRAY_EACH (member, record->members, record->member_count) {
        const struct record *inner = type_innermost(member->type)->record;
        const struct definition *known = NULL;

        if (!inner || inner->naming < NAMED_BY_USE || !starts_with(inner->name, record->name))
            continue;
        known = catalog_find_record(reader->sink->catalog, inner);
        if (!known && map_add(&reader->visited, inner->identity))
            add_record(reader, inner, from);
    }
}

static bool wants_named_values(const struct type_reader *reader)
{
    return reader->decoder->options->wants_named_values;
}

static void add_enum(const struct type_reader *reader, const struct type *type)
{
    VECTOR_PUSH(&reader->sink->catalog->enums,
                (struct alias){type, reader->build->id, reader->build->is_extra});
}

static void read_tag(struct type_reader *reader, uint32_t index)
{
    const struct type_file *file = reader->decoder->file;
    const char *name = type_file_notes(file, index)->typedef_name;
    bool is_by_name = reader->wanted->list.count > 0;
    struct tag tag;

    table_tag(&file->types, index, &tag);
    name = name ? name : tag.name;

    bool is_forward = tag.properties & TAG_IS_FORWARD;
    if ((tag.kind == LF_ENUM && (is_forward || !wants_named_values(reader))) || is_unnamed(name) ||
        (is_forward && (!is_by_name || reader->wanted->skips_declarations)) ||
        !is_wanted(reader, name))
        return;

    const struct type *type = decode(reader, index, is_forward ? BY_NAME : BY_VALUE, name);
    if (type && is_forward)
        VECTOR_PUSH(&reader->sink->catalog->declared_names, type->name);
    else if (type && type->kind == TYPE_ENUM)
        add_enum(reader, type);
    else if (type)
        add_record(reader, type->record,
                   provenance_of(reader, type_file_producer(file, index, &tag).unit));
}

static const char *store_name(const struct type_reader *reader, const char *name)
{
    SCOPED(text_free) struct text canonical = {0};

    text_add_codeview_name(&canonical, name, false);
    return store_string(reader->sink->store, text_string(&canonical));
}

static const struct type *make_typedef(struct type_reader *reader, const char *name,
                                       const struct type *target)
{
    struct type draft = {.kind = TYPE_TYPEDEF,
                         .name = store_name(reader, name),
                         .target = target,
                         .stated_size = UNKNOWN,
                         .toolchain = target->toolchain};

    return draft.name == target->name ? NULL : store_type(reader->sink->store, &draft);
}

// A typedef is wanted for its own name, or as an alias of a wanted record.
static void read_typedef(struct type_reader *reader, const struct typed_symbol *symbol)
{
    struct catalog *catalog = reader->sink->catalog;
    struct tag tag;
    bool is_tag =
        table_tag(&reader->decoder->file->types, cv_innermost(reader->decoder, symbol->type), &tag);

    if (is_unnamed(symbol->name) || (is_tag && strings_equal(tag.name, symbol->name)))
        return;

    bool is_named = reader->wanted->list.count && is_wanted(reader, symbol->name);
    if (!is_named && !(is_tag && tag.kind != LF_ENUM && is_wanted(reader, tag.name)))
        return;

    const struct type *target = decode(reader, symbol->type, BY_VALUE, symbol->name);
    const struct type *type = target ? make_typedef(reader, symbol->name, target) : NULL;
    if (type && is_named)
        VECTOR_PUSH(&catalog->named_typedefs, type);
    if (type && type_bare(type)->kind == TYPE_ENUM && wants_named_values(reader))
        add_enum(reader, type);
    if (!type || alias_target(type)->kind != TYPE_RECORD)
        return;
    catalog_add_alias(catalog, type, provenance_of(reader, NULL));
    if (alias_target(type)->record)
        catalog_add_record(catalog, alias_target(type)->record, provenance_of(reader, NULL));
}

// MSVC lists a class's tables among the variables, under names such as A::`vftable'.
static void read_variable(struct type_reader *reader, const struct typed_symbol *symbol)
{
    if (!wants_named_values(reader) || ends_with(symbol->name, "'") || symbol->type == 0 ||
        !is_wanted(reader, symbol->name))
        return;

    struct named_variable variable = {
        .name = store_name(reader, symbol->name),
        .type = decode(reader, symbol->type, BY_VALUE, symbol->name),
        .build = reader->build->id,
        .address = symbol->is_thread_local ? UNKNOWN : symbol->address,
        .size = UNKNOWN,
        .is_thread_local = symbol->is_thread_local,
        .is_defined = true,
    };
    if (variable.type)
        VECTOR_PUSH(&reader->sink->catalog->named_variables, variable);
}

void cv_read_types(struct cv_decoder *decoder, struct build *build, const struct type_sink *sink,
                   const struct keywords *wanted)
{
    struct type_reader reader = {
        .decoder = decoder, .build = build, .sink = sink, .wanted = wanted};
    const struct image *image = build_debug_image(build);
    const struct codeview_symbols *symbols = &decoder->file->symbols;
    SCOPED(codeview_symbols_free) struct codeview_symbols own = {0};

    // An object whose types are in a type server keeps its symbols itself.
    if (image->format != &pdb_format && decoder->file->ids != &decoder->file->types) {
        codeview_symbols_read(image, NULL, &own);
        symbols = &own;
    }
    VECTOR_EACH (index, &decoder->file->tags)
        read_tag(&reader, *index);
    VECTOR_EACH (symbol, &symbols->typed)
        (symbol->is_variable ? read_variable : read_typedef)(&reader, symbol);
    if (reader.failures > MAX_REPORTS_PER_BUILD)
        problems_add(sink->problems,
                     error_damaged("%s: ... and %zu more types cannot be decoded", image->name,
                                   reader.failures - MAX_REPORTS_PER_BUILD));
    map_free(&reader.visited);
}
