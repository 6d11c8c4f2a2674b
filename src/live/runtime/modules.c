// Writes down each module by its build id, and asks the recorder where its functions keep `this`:
// that takes DWARF, which this library does not read.
#include "live/runtime/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_MODULES = 4096,
};

static struct loaded_module modules[MAX_MODULES];
static struct module_block program; // only its file
static _Atomic uint32_t module_count;
static _Atomic uint32_t listings;
static atomic_flag is_locked = ATOMIC_FLAG_INIT;
_Atomic uint32_t module_generation;

static void lock(void)
{
    while (atomic_flag_test_and_set(&is_locked))
        sched_yield();
}

static struct loaded_module *find_known(uintptr_t address)
{
    for (uint32_t i = module_count; i-- > 0;)
        if (modules[i].is_loaded && address >= modules[i].start && address < modules[i].end)
            return &modules[i];
    return NULL;
}

static void append(char *text, size_t size, const char *more)
{
    size_t length = strlen(text);

    memcpy(text + length, more, strnlen(more, size - 1 - length));
}

static void copy_build_id(struct module_block *block, const char *notes, size_t size, size_t align)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + align - 1) / align * align;

        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= MAX_BUILD_ID_LENGTH &&
            memcmp(note + 1, "GNU", 4) == 0) {
            block->build_id_size = note->n_descsz;
            memcpy(block->build_id, notes + content, note->n_descsz);
        }
        at = (content + note->n_descsz + align - 1) / align * align;
    }
}

// The program itself has no name in the loader's list.
static void name_module(struct module_block *block, const char *name)
{
    const char *slash = strrchr(name, '/');
    struct stat status;

    append(block->name, sizeof block->name,
           !*name  ? program_invocation_name
           : slash ? slash + 1
                   : name);
    if (!*name && *program.path) {
        memcpy(block->path, program.path, sizeof block->path);
        block->file_size = program.file_size;
        block->modified = program.modified;
        return;
    }
    if (!*name && readlink("/proc/self/exe", block->path, sizeof block->path - 1) < 0)
        name = program_invocation_name;
    if (*name && *name != '/' && getcwd(block->path, sizeof block->path))
        append(block->path, sizeof block->path, "/");
    append(block->path, sizeof block->path, name);
    if (stat(block->path, &status) == 0) {
        block->file_size = (uint64_t)status.st_size;
        block->modified =
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    }
}

void modules_remember_program(void)
{
    name_module(&program, "");
}

// Without its module no call has a name, so that is a loss for the rest of the run.
static void record_module(const struct dl_phdr_info *info, struct loaded_module *module)
{
    struct module_block *block = (void *)block_new(BLOCK_MODULE, sizeof *block, &module->offset);

    if (!block) {
        module->offset = 0;
        note_loss(UINT64_MAX);
        return;
    }
    block->start = module->start;
    block->end = module->end;
    block->bias = module->bias;
    name_module(block, info->dlpi_name);
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++)
        if (segment->p_type == PT_NOTE)
            copy_build_id(block, (const char *)(info->dlpi_addr + segment->p_vaddr),
                          segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    atomic_signal_fence(memory_order_release);
    block->header.magic = BLOCK_MAGIC;
    block_unmap(&block->header);
}

struct listing {
    uintptr_t wanted; // only the module at this address is written down
    uint32_t number;
};

// The lock is taken inside the loader's, in the order that a traced callback would take them.
static int note_module(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct listing *listing = context;
    uintptr_t start = UINTPTR_MAX;
    uintptr_t end = 0;

    (void)size;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++)
        if (segment->p_type == PT_LOAD) {
            start = start == UINTPTR_MAX ? info->dlpi_addr + segment->p_vaddr : start;
            end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }

    lock();
    struct loaded_module *module = find_known(start);
    if (!module && module_count < MAX_MODULES && listing->wanted >= start &&
        listing->wanted < end) {
        module = &modules[module_count];
        *module = (struct loaded_module){.start = start, .end = end, .bias = info->dlpi_addr};
        record_module(info, module);
        module->is_loaded = true;
        module_count++;
    }
    if (module && module->seen_in < listing->number)
        module->seen_in = listing->number;
    atomic_flag_clear(&is_locked);
    return 0;
}

static uint32_t list_modules(uintptr_t wanted)
{
    struct listing listing = {wanted, ++listings};

    dl_iterate_phdr(note_module, &listing);
    return listing.number;
}

static void ask_for_frames(struct loaded_module *module)
{
    struct module_block *block = module->offset ? (void *)block_map(module->offset) : NULL;
    if (!block)
        return;

    block->is_instrumented = true;
    for (unsigned i = 0; !atomic_compare_exchange_strong(
             &runtime.header->requests[i % MAX_REQUESTS], &(uint64_t){0}, module->offset);)
        if (++i % MAX_REQUESTS == 0 && !await_recorder())
            break;
    while (block->frames == 0 && await_recorder()) {
    }
    if (block->frames != 0 && block->frames != NO_FRAMES)
        module->frames = (const void *)block_map(block->frames);
    if (block->frames != 0 && block->selection)
        module->selection = (const void *)block_map(block->selection);
    if (module->frames && module->frames->exception_state && !runtime.exception_state)
        runtime.exception_state = (void *(*)(void))(module->bias + module->frames->exception_state);
    block_unmap(&block->header);
}

const struct loaded_module *module_at(uintptr_t address, bool is_instrumented)
{
    struct loaded_module *module = find_known(address);

    if (!module) {
        list_modules(address);
        module = find_known(address);
    }
    if (module && is_instrumented && !module->has_asked) {
        lock();
        if (!module->has_asked)
            ask_for_frames(module);
        module->has_asked = true;
        atomic_flag_clear(&is_locked);
    }
    return module;
}

// For a forked child, which has one thread, and must write its modules down as its own.
void modules_forget(void)
{
    atomic_flag_clear(&is_locked);
    module_count = 0;
    module_generation++;
}

// Another library can be loaded where this one was.
EXPORTED int dlclose(void *handle)
{
    int (*next)(void *) = NULL;

    *(void **)&next = dlsym(RTLD_NEXT, "dlclose");
    int result = next(handle);
    int saved = errno;
    uint32_t count = module_count;
    uint32_t listing = runtime.header && count ? list_modules(0) : 0;

    for (uint32_t i = 0; i < count; i++)
        if (modules[i].is_loaded && modules[i].seen_in < listing) {
            uintptr_t state = (uintptr_t)runtime.exception_state;

            if (state >= modules[i].start && state < modules[i].end)
                runtime.exception_state = NULL;
            modules[i].is_loaded = false;
            module_generation++;
        }
    errno = saved;
    return result;
}
