#include "live/trace/names.h"

#include "abi/symbol_names.h"
#include "base/hash.h"
#include "base/path.h"
#include "live/trace/frames.h"
#include "model/spelling.h"

#include <inttypes.h>

enum {
    MAX_NESTED_SYMBOLS = 16,
};

struct module_file {
    struct build *build; // NULL if the file is gone or has changed
    bool was_tried;
};

// Returns whether the file is the module's. `is_other` is set if it is there, but another.
static bool try_file(struct names *names, const struct module_block *module, const char *path,
                     bool *is_other)
{
    AUTO(image_close) struct image *image = NULL;

    if (!file_exists(path))
        return false;
    *is_other = true;
    if (!succeeded(image_open_path(path, path, &image)) || !module_is_file(module, image))
        return false;

    struct build *build = inputs_add_image(names->inputs, TAKE(image), IMAGE_IN_PROCESS, false);
    // Only for its symbols. Types are read from the modules that are instrumented.
    build->is_broken = !module->is_instrumented;
    build_find_debug_image(build);
    return true;
}

static struct error *open_module(struct names *names, const struct traced_module *module,
                                 const char *const *substitutes, size_t count)
{
    const struct module_block *block = &module->block;
    bool is_other = false;
    bool is_found = try_file(names, block, block->path, &is_other);

    ARRAY_EACH (path, substitutes, count)
        is_found = is_found || try_file(names, block, *path, &(bool){false});
    VECTOR_EACH (directory, &inputs_options_of(names->inputs)->locate.debug_directories) {
        AUTO(free) char *path = path_join(*directory, path_basename(block->path));

        is_found = is_found || try_file(names, block, path, &(bool){false});
    }
    module->file->was_tried = true;
    module->file->build = is_found ? *VECTOR_LAST(inputs_builds(names->inputs)) : NULL;
    if (is_found)
        return NULL;
    return error_with_cure(
        error_new(ERROR_INPUT,
                  is_other ? "was recorded from another build of %s"
                           : "was recorded from %s, which is missing",
                  block->path),
        "record it again, or name the file as it was then: layoutdump replay TRACE FILE");
}

struct error *names_open(struct names *names, struct trace *trace,
                         const struct inputs_options *options, const char *const *substitutes,
                         size_t substitute_count)
{
    *names = (struct names){.inputs = inputs_new(options)};
    VECTOR_EACH (process, &trace->processes)
        VECTOR_EACH (each, &(*process)->modules) {
            struct traced_module *module = *each;
            uint64_t key = hash_mix(hash_string(module->block.path), module->block.modified);

            if (!map_has(&names->files, key))
                map_put(&names->files, key, ARENA_NEW(&names->arena, struct module_file));
            module->file = map_get(&names->files, key);
            if (module->block.is_instrumented && !module->file->was_tried)
                PASS(open_module(names, module, substitutes, substitute_count));
        }
    return NULL;
}

void names_free(struct names *names)
{
    if (names->inputs)
        inputs_free(names->inputs);
    map_free(&names->files);
    map_free(&names->by_address);
    arena_free(&names->arena);
}

static const struct traced_module *module_of(const struct traced_process *process, uint64_t address,
                                             uint64_t time)
{
    for (size_t i = process->modules.count; i-- > 0;) {
        const struct module_block *block = &process->modules.items[i]->block;

        if (address >= block->start && address < block->end && block->header.time <= time)
            return process->modules.items[i];
    }
    return NULL;
}

// Of several names for one function, the public and short one is what people know it by.
static const struct symbol *symbol_around(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *best = NULL;
    size_t after = symbols_count_before(symbols, address + 1);

    for (size_t i = after; i-- > 0 && after - i <= MAX_NESTED_SYMBOLS;) {
        const struct symbol *symbol = &symbols->by_address.items[i];

        if (best && symbol->address != best->address)
            break;
        if (address - symbol->address < MAX(symbol->size, 1) && symbol->name[0] != '$' &&
            (!best || symbol->is_local < best->is_local ||
             (symbol->is_local == best->is_local && strlen(symbol->name) <= strlen(best->name))))
            best = symbol;
    }
    return best;
}

static void describe_function(struct names *names, struct code_name *name, const char *symbol)
{
    SCOPED(text_free) struct text demangled = {0};
    SCOPED(text_free) struct text canonical = {0};
    const char *variant = structor_variant(symbol);
    struct span scope;

    if (!text_add_demangled_name(&demangled, symbol))
        return;
    name->bare = arena_strdup(&names->arena, demangled.data);
    name->member = name_last_part(span_of(name->bare), &scope).start;

    // A conversion's type can have a scope of its own.
    const char *conversion = strstr(name->bare, "::operator ");
    if (conversion && conversion < name->member &&
        !memchr(conversion, '>', (size_t)(name->member - conversion))) {
        scope = span_between(name->bare, conversion);
        name->member = conversion + strlen("::");
    }
    if (scope.length == 0)
        return;
    text_truncate(&demangled, scope.length);
    text_add_canonical(&canonical, demangled.data);
    name->scope = store_string(inputs_store(names->inputs), text_string(&canonical));
    name->is_base_variant = strings_equal(variant, "base");
    if (variant)
        name->role = name->member[0] != '~'               ? FUNCTION_CONSTRUCTOR
                     : strings_equal(variant, "deleting") ? FUNCTION_DELETING_DESTRUCTOR
                                                          : FUNCTION_DESTRUCTOR;
}

// A return address can lie just past its function, so a site is looked up one byte earlier.
static struct code_name *make_name(struct names *names, const struct traced_module *module,
                                   uint64_t address, bool is_site)
{
    struct code_name *name = ARENA_NEW(&names->arena, struct code_name);
    SCOPED(text_free) struct text text = {0};

    if (module && !module->file->was_tried)
        error_free(open_module(names, module, NULL, 0));

    struct build *build = module ? module->file->build : NULL;
    uint64_t linked = address - (module ? module->block.bias : 0);
    const struct symbol *symbol =
        build ? symbol_around(build_symbols(build), linked - is_site) : NULL;
    if (symbol && !text_add_demangled(&text, symbol->name))
        text_add(&text, symbol->name);
    if (!symbol || linked != symbol->address)
        text_printf(&text, "%s0x%" PRIx64, module ? "+" : "",
                    linked - (symbol ? symbol->address : 0));
    name->text = name->bare = name->member = arena_strdup(&names->arena, text.data);
    name->module = module ? module->block.name : "?";
    name->build = build ? build->id : 0;
    if (symbol && !is_site)
        describe_function(names, name, symbol->name);
    return name;
}

// Names are kept by process and address, and behind that by file and offset, so that one function
// is one object in all processes.
static struct code_name *find_name(struct names *names, const struct traced_process *process,
                                   uint64_t address, uint64_t time, bool is_site)
{
    uint64_t quick_key = hash_mix(2 * (uint64_t)process->number + is_site, address);
    struct code_name *name =
        process->reuses_addresses ? NULL : map_get(&names->by_address, quick_key);
    if (name)
        return name;

    const struct traced_module *module = module_of(process, address, time);
    uint64_t key =
        module ? hash_mix(hash_pointer(module->file) + is_site, address - module->block.bias)
               : quick_key;
    name = map_get(&names->by_address, key);
    name = name ? name : make_name(names, module, address, is_site);
    map_put(&names->by_address, key, name);
    map_put(&names->by_address, quick_key, name);
    return name;
}

struct code_name *name_of_function(struct names *names, const struct traced_process *process,
                                   uint64_t address, uint64_t time)
{
    return find_name(names, process, address, time, false);
}

const struct code_name *name_of_site(struct names *names, const struct traced_process *process,
                                     uint64_t address, uint64_t time)
{
    return find_name(names, process, address, time, true);
}

bool function_matches(const string_list *globs, const char *bare, const char *text)
{
    VECTOR_EACH (glob, globs)
        if (glob_matches_name(*glob, bare) || strings_equal(*glob, text))
            return true;
    return false;
}

void find_matching_symbols(const struct symbols *symbols, const string_list *globs,
                           symbol_list *matching)
{
    SCOPED(text_free) struct text bare = {0};
    SCOPED(text_free) struct text text = {0};

    VECTOR_EACH (symbol, &symbols->by_address) {
        text_truncate(&bare, 0);
        text_truncate(&text, 0);
        if (!symbol->address || symbol_around(symbols, symbol->address) != symbol)
            continue;

        bool is_mangled = text_add_demangled(&text, symbol->name);
        const char *whole = is_mangled ? text.data : symbol->name;
        if (function_matches(
                globs, text_add_demangled_name(&bare, symbol->name) ? bare.data : whole, whole))
            VECTOR_PUSH(matching, *symbol);
    }
}
