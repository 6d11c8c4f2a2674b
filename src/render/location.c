#include "render/location.h"

#include "binary/locate/locate.h"
#include "binary/locate/stores.h"
#include "binary/pdb/pdb.h"

static bool has_guid(const struct image *image)
{
    return image->format == &coff_format || image->format == &pdb_format;
}

static void find_stores(const struct build *build, struct stores *stores)
{
    const struct image *binary = build->binary;

    if (binary->pdb_path || binary->format == &pdb_format)
        stores_find_for_pdb(build->locate, stores);
    else
        stores_find(build->locate, stores);
}

// UUIDs and GUIDs are written as their platforms write them.
static char *spell_identity(const struct image *image, bool is_native)
{
    struct text text = {0};

    if (image->build_id.size == 0)
        return NULL;
    is_native = is_native && image->build_id.size == 16 &&
                (image->format == &mach_o_format || has_guid(image));
    for (uint64_t i = 0; i < image->build_id.size; i++)
        text_printf(&text,
                    !is_native                        ? "%02x"
                    : i >= 4 && i <= 10 && i % 2 == 0 ? "-%02X"
                                                      : "%02X",
                    image->build_id.data[i]);
    return text_take(&text);
}

static const char *found_path(const struct build *build)
{
    return build_debug_image(build) == build->binary || !build->debug_search
               ? build->binary->file->path
               : build->debug_search->found_path;
}

static void draw_fact(struct page *page, const char *label, const char *value)
{
    text_printf(page->out, "  %-12s ", label);
    page_add_name(page, value ? value : "none");
    page_add(page, "\n");
}

static void draw_search(struct page *page, const struct search *search)
{
    VECTOR_EACH (attempt, &search->attempts) {
        AUTO(free) char *line = xasprintf("%s: %s", attempt->path, attempt->result);

        draw_fact(page, "tried", line);
    }
}

static void draw_stores(struct page *page, const struct build *build)
{
    SCOPED(stores_free) struct stores stores;

    find_stores(build, &stores);
    VECTOR_EACH (directory, &stores.directories)
        draw_fact(page, "local store", *directory);
    draw_fact(page, "local cache", stores.cache);
    VECTOR_EACH (server, &stores.servers)
        draw_fact(page, "server", *server);
    if (stores.servers.count == 0) {
        AUTO(free)
        char *none = xasprintf("none (%s %s)", stores.variable,
                               nonempty_variable(stores.variable) ? "names none" : "is not set");

        draw_fact(page, "server", none);
    }
}

static const char *identity_label(enum search_kind kind)
{
    return kind == SEARCH_SPLIT || kind == SEARCH_MODULE ? "dwo id"
           : kind == SEARCH_TYPE_SERVER                  ? "PDB GUID"
           : kind == SEARCH_PRECOMPILED                  ? "signature"
                                                         : "build id";
}

void draw_location(struct page *page, const struct build *build)
{
    const struct image *binary = build->binary;
    AUTO(free) char *identity = spell_identity(binary, true);
    AUTO(free) char *age = xasprintf("%u", binary->pdb_age);
    char target[TARGET_NAME_SIZE];

    target_name(&binary->target, target);
    page_begin_block(page);
    page_add_name(page, binary->name);
    text_printf(page->out, ": %s, %s\n", binary->format->name, target);
    draw_fact(page,
              binary->format == &mach_o_format ? "UUID"
              : has_guid(binary)               ? "PDB GUID"
                                               : "build id",
              identity);
    if (identity && has_guid(binary))
        draw_fact(page, "PDB age", age);
    draw_fact(page, "debug path", embedded_debug_path(binary));
    draw_stores(page, build);
    if (build->debug_search)
        draw_search(page, build->debug_search);
    draw_fact(page, "found", found_path(build));

    VECTOR_EACH (search, &build->companions) {
        page_begin_block(page);
        text_printf(page->out, "%s file:\n", search_kind_name((*search)->kind));
        if ((*search)->kind != SEARCH_PACKAGE) {
            draw_fact(page, identity_label((*search)->kind), (*search)->identity);
            draw_fact(page, "debug path", (*search)->embedded_path);
        }
        draw_search(page, *search);
        draw_fact(page, "found", (*search)->found_path);
    }
}

static void write_attempts(struct json *json, const struct search *search)
{
    static const char *const outcomes[] = {"found", "missing", "other_build", "unusable"};

    json_break(json);
    json_begin_list(json, "attempts");
    for (size_t i = 0; search && i < search->attempts.count; i++) {
        const struct attempt *attempt = &search->attempts.items[i];

        json_begin_object(json, NULL);
        json_string(json, "path", attempt->path);
        json_string(json, "result", attempt->result);
        json_string(json, "outcome", outcomes[attempt->outcome]);
        json_end_object(json);
    }
    json_end_list(json);
}

void write_location(struct json *json, const struct build *build)
{
    const struct image *binary = build->binary;
    AUTO(free) char *hex = spell_identity(binary, false);
    AUTO(free) char *native = spell_identity(binary, true);
    SCOPED(stores_free) struct stores stores;

    find_stores(build, &stores);
    json_string(json, "file", binary->name);
    json_string(json, "container", binary->format->name);
    json_string(json, "build_id", hex);
    if (binary->format == &mach_o_format)
        json_string(json, "uuid", native);
    if (has_guid(binary)) {
        json_string(json, "pdb_guid", native);
        json_unsigned(json, "pdb_age", native ? binary->pdb_age : UNKNOWN);
    }
    json_break(json);
    json_string(json, "debug_path", embedded_debug_path(binary));
    json_string(json, "found", found_path(build));
    json_break(json);
    json_strings(json, "stores", stores.directories.items, stores.directories.count);
    json_string(json, "cache", stores.cache);
    json_strings(json, "servers", stores.servers.items, stores.servers.count);
    write_attempts(json, build->debug_search);
    json_break(json);
    json_begin_list(json, "companions");
    VECTOR_EACH (search, &build->companions) {
        json_begin_object(json, NULL);
        json_string(json, "kind", search_kind_name((*search)->kind));
        json_string(json, "id", (*search)->identity);
        json_string(json, "debug_path", (*search)->embedded_path);
        json_string(json, "found", (*search)->found_path);
        write_attempts(json, *search);
        json_end_object(json);
    }
    json_end_list(json);
}
