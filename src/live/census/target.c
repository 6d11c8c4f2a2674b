#include "live/census/target.h"

#include "base/hash.h"
#include "base/path.h"
#include "live/process/core.h"
#include "live/process/live.h"

// It takes over the image, which is NULL if the file is missing.
static void add_module(struct census_target *target, const struct module *module,
                       struct image *image)
{
    struct code_module code = {.range = module->range,
                               .bias = image ? module->range.start - image->load_address : 0,
                               .image = image,
                               .path = arena_strdup(&target->arena, module->first->path)};

    if (image && !module_is_of_libc(module)) {
        code.build = inputs_add_image(target->inputs, image,
                                      module->is_program ? IMAGE_NAMED : IMAGE_IN_PROCESS, false);
        VECTOR_PUSH(&target->biases, code.bias);
    }
    VECTOR_PUSH(&target->code.modules, code);
}

static struct error *refuse_other_build(const char *path, const struct census_target *target)
{
    return error_with_cure(
        error_new(ERROR_INPUT, "%s is from another build than the one in %s", path, target->name),
        "find the file as it was then; a library is also looked for beside PROGRAM and in "
        "--debug-dir");
}

static struct error *add_program(struct census_target *target, const struct census_source *source,
                                 const struct module *module)
{
    AUTO(free)
    char *path = source->process ? live_path_of(source->process, &target->memory, module->first)
                                 : xstrdup(source->program_path);
    AUTO(image_close) struct image *image = NULL;
    const char *name = source->process ? module->first->path : path;

    TRY(image_open_path(path, name, &image), "%s", name);
    if (image->format != &elf_format || !image->segments.size)
        return error_new(ERROR_INPUT, "%s: is not a linked ELF program", image->name);

    enum file_match match =
        source->process ? MATCH_SAME_BUILD : module_compare(&target->memory, module, image);
    if (match == MATCH_UNKNOWN)
        return error_with_cure(
            error_new(ERROR_INPUT,
                      "%s lacks the program's first page, so %s cannot be shown to have made it",
                      target->name, path),
            "dump it again with bit 4 set in /proc/PID/coredump_filter, as it is by default");
    if (match != MATCH_SAME_BUILD)
        return refuse_other_build(path, target);
    add_module(target, module, TAKE(image));
    return NULL;
}

static void list_places(const struct census_target *target, const struct census_source *source,
                        const struct module *module, struct arena *arena, string_list *places)
{
    const char *path = module->first->path;
    AUTO(free)
    char *first = source->process ? live_path_of(source->process, &target->memory, module->first)
                                  : path_dirname(source->program_path);

    VECTOR_PUSH(places, arena_strdup(arena, source->process ? first : path));
    if (source->process)
        return;
    VECTOR_PUSH(places, arena_printf(arena, "%s/%s", first, path_basename(path)));
    VECTOR_EACH (directory, &inputs_options_of(target->inputs)->locate.debug_directories) {
        VECTOR_PUSH(places, arena_printf(arena, "%s%s", *directory, path));
        VECTOR_PUSH(places, arena_printf(arena, "%s/%s", *directory, path_basename(path)));
    }
}

// Without a library its classes would be missing from the count, so that is an error.
static struct error *add_library(struct census_target *target, const struct census_source *source,
                                 const struct module *module)
{
    SCOPED(arena_free) struct arena arena = {0};
    AUTO(free) string_list places = {0};
    const char *path = module->first->path;
    const char *other_build = NULL;

    list_places(target, source, module, &arena, &places);
    VECTOR_EACH (place, &places) {
        AUTO(image_close) struct image *image = NULL;

        if (!file_exists(*place) || !succeeded(image_open_path(*place, path, &image)))
            continue;
        if (module_compare(&target->memory, module, image) != MATCH_OTHER_BUILD) {
            add_module(target, module, TAKE(image));
            return NULL;
        }
        other_build = *place;
    }
    add_module(target, module, NULL);
    if (module_is_of_libc(module)) // it is needed only to unwind the stacks
        return NULL;
    if (other_build)
        return refuse_other_build(other_build, target);
    if (module_compare(&target->memory, module, NULL) == MATCH_NO_ELF ||
        !strstr(path_basename(path), ".so"))
        return NULL;
    return error_with_cure(
        error_new(ERROR_INPUT, "%s cannot be opened, so its classes are not counted", path),
        source->process ? "it has been replaced since it was loaded; only root can open the old one"
                        : "put it beside PROGRAM, or in a --debug-dir");
}

static uint64_t hash_modules(const module_list *modules)
{
    uint64_t hash = 0;

    VECTOR_EACH (module, modules)
        hash = hash_mix(hash_mix_string(hash, module->first->path), module->range.start);
    return hash;
}

static void supply_constants(struct census_target *target, const module_list *modules)
{
    VECTOR_EACH (module, modules)
        VECTOR_EACH (build, inputs_builds(target->inputs))
            if (target->biases.items[(*build)->id - 1] ==
                module->range.start - (*build)->binary->load_address)
                module_supply(&target->memory, module, (*build)->binary);
}

// The vDSO has no file, but its memory is a whole ELF image, with the tables to unwind it.
static void add_vdso(struct census_target *target)
{
    const struct range *range = ranges_find(&target->memory.regions, target->memory.vdso);
    struct code_module vdso = {.path = "the vDSO"};
    if (!range)
        return;

    uint64_t size = range->end - range->start;
    AUTO(file_release) struct file *file = xmalloc(sizeof *file);
    *file = (struct file){
        .path = xstrdup(vdso.path),
        .bytes = {memcpy(xmalloc(size), memory_from(&target->memory, range->start).data, size),
                  size},
        .users = 1};
    if (!succeeded(image_open(file, file->bytes, vdso.path, &vdso.image)))
        return;
    vdso.range = *range;
    vdso.bias = range->start - vdso.image->load_address;
    VECTOR_PUSH(&target->code.modules, vdso);
}

// What needs the process's bytes, and stays true for as long as it has the same modules.
static void inspect_code(struct census_target *target)
{
    target->allocator = allocator_identify(&target->code, &target->memory);
    add_vdso(target);
    target->knows_code = true;
}

struct error *census_target_open(struct census_target *target, const struct census_source *source,
                                 const struct inputs_options *options)
{
    AUTO(free) module_list modules = {0};
    struct inputs *inputs = inputs_new(options);

    *target = (struct census_target){.inputs = inputs, .name = source->core_path};
    code_map_init(&target->code, inputs);
    if (source->process)
        target->name = arena_printf(&target->arena, "process %d", source->process);
    TRY(source->process ? live_list_files(source->process, &target->memory)
                        : core_open(source->core_path, &target->memory),
        "%s", target->name);
    modules_list(&target->memory, &modules);
    target->modules_hash = hash_modules(&modules);
    PASS(add_program(target, source, modules.items));
    ARRAY_EACH (module, modules.items + 1, modules.count - 1) {
        struct error *error = add_library(target, source, module);

        if (error)
            problems_add(options->problems, error);
    }
    inputs_add_paths(inputs, source->extra_inputs->items, source->extra_inputs->count, true);
    while (target->biases.count < inputs_builds(inputs)->count)
        VECTOR_PUSH(&target->biases, UNKNOWN);
    inputs_read_everything(inputs);
    supply_constants(target, &modules);
    if (!source->process)
        inspect_code(target);
    return NULL;
}

struct error *census_target_refresh(struct census_target *target,
                                    const struct census_source *source, bool keeps_memory,
                                    bool *is_stale)
{
    AUTO(free) module_list modules = {0};
    SCOPED(memory_free) struct memory other = {0};

    if (!keeps_memory)
        memory_free(&target->memory);
    TRY(live_copy(source->process, source->pause_limit,
                  inputs_options_of(target->inputs)->read.threads, &other),
        "%s", target->name);
    SWAP(target->memory, other);
    modules_list(&target->memory, &modules);
    *is_stale = hash_modules(&modules) != target->modules_hash;
    supply_constants(target, &modules);
    if (!*is_stale && !target->knows_code)
        inspect_code(target);
    return NULL;
}

void census_target_close(struct census_target *target)
{
    code_map_free(&target->code);
    if (target->inputs)
        inputs_free(target->inputs);
    memory_free(&target->memory);
    VECTOR_FREE(&target->biases);
    arena_free(&target->arena);
    *target = (struct census_target){0};
}
