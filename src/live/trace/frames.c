#include "live/trace/frames.h"

#include "live/trace/names.h"

#include <sys/stat.h>

// x86-64, as DWARF numbers its registers.
enum {
    FRAME_POINTER = 6,
    STACK_POINTER = 7,
    FRAME_POINTER_TO_ADDRESS = 16,
    MAX_FRAME_SIZE = 1 << 29,
};

bool module_is_file(const struct module_block *module, const struct image *image)
{
    struct stat status;

    if (module->build_id_size)
        return bytes_equal((struct bytes){module->build_id, module->build_id_size},
                           image->build_id);
    return stat(image->file->path, &status) == 0 && (uint64_t)status.st_size == module->file_size &&
           (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec ==
               module->modified;
}

// gcc counts from the frame's address, which is known only if the function starts in the usual way.
static bool sets_frame_pointer(struct symbols *symbols, uint64_t function)
{
    const int64_t branch_target = (int32_t)0xfa1e0ff3; // endbr64
    const int64_t push_and_move = (int32_t)0xe5894855; // push %rbp; mov %rsp, %rbp
    int64_t code = 0;

    if (symbols_read_integer(symbols, function, 4, &code) && code == branch_target)
        symbols_read_integer(symbols, function + 4, 4, &code);
    return code == push_and_move;
}

static void add_entry(struct frames_block *table, struct symbols *symbols, struct this_slot slot)
{
    if (slot.base_register == FRAME_ADDRESS && sets_frame_pointer(symbols, slot.function)) {
        slot.base_register = FRAME_POINTER;
        slot.offset += FRAME_POINTER_TO_ADDRESS;
    }
    if ((slot.base_register != FRAME_POINTER && slot.base_register != STACK_POINTER) ||
        slot.offset > MAX_FRAME_SIZE || slot.offset < -MAX_FRAME_SIZE || slot.size > UINT32_MAX)
        return;

    // Each unit describes its own copy of an inline function, and a linker may point them all at
    // the one that it kept. If they disagree, none can be trusted.
    struct frame_entry *entry = &table->entries[find_frame_slot(table, slot.function)];
    struct frame_entry found = {
        slot.function, (uint32_t)slot.size,
        (int32_t)(2 * slot.offset +
                  (slot.base_register == STACK_POINTER ? BASE_STACK_POINTER : BASE_FRAME_POINTER))};
    if (entry->function && (entry->size != found.size || entry->place != found.place))
        found.size = 0;
    *entry = found;
}

static struct frames_block *new_table(size_t entries)
{
    uint64_t capacity = 4 * highest_bit(entries + 1);
    struct frames_block *table = xcalloc(1, frames_block_size(capacity));

    table->capacity = capacity;
    return table;
}

static struct frames_block *build_frames(struct inputs *inputs, struct symbols *symbols)
{
    const struct symbol *exception_state = symbols_find(symbols, "__cxa_get_globals");

    if (!exception_state && inputs_catalog(inputs)->this_slots.count == 0)
        return NULL;

    struct frames_block *table = new_table(inputs_catalog(inputs)->this_slots.count);
    table->exception_state = exception_state ? exception_state->address : 0;
    VECTOR_EACH (slot, &inputs_catalog(inputs)->this_slots)
        add_entry(table, symbols, *slot);
    return table;
}

static struct frames_block *build_selection(const struct symbols *symbols,
                                            const string_list *functions)
{
    AUTO(free) symbol_list matching = {0};

    if (functions->count)
        find_matching_symbols(symbols, functions, &matching);

    struct frames_block *table = matching.count ? new_table(matching.count) : NULL;
    VECTOR_EACH (symbol, &matching)
        table->entries[find_frame_slot(table, symbol->address)].function = symbol->address;
    return table;
}

void module_tables_free(struct module_tables *tables)
{
    free(tables->frames);
    free(tables->selection);
}

struct module_tables module_tables_build(const struct module_block *module,
                                         const struct inputs_options *options,
                                         const string_list *functions)
{
    struct inputs_options settings = *options;
    const char *path = module->path;
    SCOPED(problems_free)
    problem_list ignored = {0}; // replay reads the file again, and reports them

    settings.read.wants_only_frames = true;
    settings.read.on_progress = NULL;
    settings.problems = &ignored;
    AUTO(inputs_free) struct inputs *inputs = inputs_new(&settings);
    if (file_exists(path))
        inputs_add_paths(inputs, &path, 1, false);

    struct build *build =
        inputs_builds(inputs)->count == 1 ? inputs_builds(inputs)->items[0] : NULL;
    if (!build || !module_is_file(module, build->binary))
        return (struct module_tables){0};
    build_find_debug_image(build);
    if (build->binary->target.machine == MACHINE_X86_64)
        inputs_read_everything(inputs);
    return (struct module_tables){build_frames(inputs, build_symbols(build)),
                                  build_selection(build_symbols(build), functions)};
}
