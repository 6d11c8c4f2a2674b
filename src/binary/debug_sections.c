// An object with type units has many sections named .debug_info. They are joined end to end, as
// a linker would join them, and each piece's start is added to the relocations that point at it.
#include "binary/debug_sections.h"

#include "base/cursor.h"
#include "base/parallel.h"
#include "base/text.h"
#include "binary/inflate.h"

enum {
    // Below this much to inflate, starting a thread costs more than it saves.
    MIN_PARALLEL_LOAD_SIZE = 1 << 20,
    MIN_STREAMED_SIZE = 4 << 20,
};

static const char *const section_names[DEBUG_SECTION_COUNT] = {
    ".debug_info",        ".debug_types", ".debug_abbrev", ".debug_str",      ".debug_line_str",
    ".debug_str_offsets", ".debug_line",  ".debug_addr",   ".debug_cu_index", ".debug_tu_index",
};

struct piece {
    uint32_t index; // among the image's sections
    const struct section *section;
    enum debug_section_id id;
    uint64_t start;  // in the joined section
    uint8_t *output; // NULL if the file's bytes serve as they are
    bool is_intact;
};

struct loader {
    const struct image *image;
    VECTOR(struct piece) pieces;
    uint64_t *start_by_index;  // UINT64_MAX for sections that are not loaded
    const uint64_t *addresses; // by index, in an unlinked object; see image_place_sections
    const struct piece *patching;
};

const char *debug_section_name(enum debug_section_id id)
{
    return section_names[id];
}

// Turns each container's spelling into the common stem, such as "info" or "info.dwo".
static const char *section_stem(const char *name)
{
    static const char *const prefixes[] = {".debug_", ".zdebug_", "__debug_", "__zdebug_"};

    if (starts_with(name, ".gnu.linkonce.wi."))
        return "info";
    if (starts_with(name, ".gnu.linkonce.wt."))
        return "types";
    if (strings_equal(name, "__debug_str_offs")) // Mach-O cuts names at 16 bytes
        return "str_offsets";
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    return NULL;
}

// DEBUG_SECTION_COUNT for a section that is not wanted.
static enum debug_section_id classify(const struct section *section, enum debug_flavor flavor)
{
    const char *name = section->name;

    if (flavor == FLAVOR_EARLY_LTO)
        name = after_prefix(name, ".gnu.debuglto_");
    const char *stem = name && section->bytes.size ? section_stem(name) : NULL;

    for (enum debug_section_id id = 0; stem && id < DEBUG_SECTION_COUNT; id++) {
        const char *suffix = after_prefix(stem, section_names[id] + strlen(".debug_"));
        bool is_index = id == DEBUG_CU_INDEX || id == DEBUG_TU_INDEX;

        if (suffix && strings_equal(suffix, flavor == FLAVOR_SPLIT && !is_index ? ".dwo" : ""))
            return is_index && flavor != FLAVOR_SPLIT ? DEBUG_SECTION_COUNT : id;
    }
    return DEBUG_SECTION_COUNT;
}

bool image_has_debug_section(const struct image *image, enum debug_flavor flavor,
                             enum debug_section_id id)
{
    VECTOR_EACH (section, &image->sections)
        if (classify(section, flavor) == id)
            return true;
    return false;
}

bool image_has_dwarf(const struct image *image, enum debug_flavor flavor)
{
    return image_has_debug_section(image, flavor, DEBUG_INFO) ||
           image_has_debug_section(image, flavor, DEBUG_TYPES);
}

static bool needs_relocating(const struct image *image, const struct piece *piece)
{
    bool holds_offsets =
        piece->id != DEBUG_ABBREV && piece->id != DEBUG_STR && piece->id != DEBUG_LINE_STR;

    return holds_offsets && image->is_relocatable && image->format->visit_relocations;
}

static struct error *find_pieces(struct loader *loader, enum debug_flavor flavor,
                                 struct debug_sections *sections, bool *needs_buffer)
{
    const struct image *image = loader->image;
    uint64_t total = 0;

    for (uint32_t index = 0; index < image->sections.count; index++) {
        const struct section *section = &image->sections.items[index];
        struct piece piece = {.index = index, .section = section, .id = classify(section, flavor)};

        loader->start_by_index[index] = UINT64_MAX;
        if (piece.id == DEBUG_SECTION_COUNT)
            continue;
        PASS(inflate_prepare(section));
        PASS(inflate_check_total(image, total += inflated_size(section)));

        struct bytes *joined = &sections->of[piece.id];
        piece.start = loader->start_by_index[index] = joined->size;
        needs_buffer[piece.id] |= joined->data || section->compression != COMPRESSION_NONE ||
                                  needs_relocating(image, &piece);
        joined->data = section->bytes.data;
        joined->size += inflated_size(section);
        VECTOR_PUSH(&loader->pieces, piece);
    }
    return NULL;
}

static int compare_largest_first(const void *a, const void *b)
{
    const struct piece *first = a;
    const struct piece *second = b;
    int by_size = COMPARE(second->section->size, first->section->size);

    return by_size ? by_size : COMPARE(first->index, second->index);
}

static void fill_piece(void *context, size_t index)
{
    struct piece *piece = &((struct loader *)context)->pieces.items[index];

    piece->is_intact = !piece->output || inflate_section(piece->section, piece->output);
}

static struct error *apply_relocation(void *context, const struct relocation *relocation)
{
    const struct loader *loader = context;
    const struct image *image = loader->image;
    const struct section *section = loader->patching->section;
    enum relocation_kind kind = relocation->type.kind;
    unsigned size = relocation->type.size;
    uint64_t base = relocation->target_section < image->sections.count
                        ? loader->start_by_index[relocation->target_section]
                        : UINT64_MAX;

    // Of the addresses, only those of variables are used, and those are plain.
    if (kind == RELOCATION_ABSOLUTE && relocation->target_section < image->sections.count &&
        loader->addresses[relocation->target_section] && base == UINT64_MAX)
        base = loader->addresses[relocation->target_section];
    if (kind == RELOCATION_NONE || base == UINT64_MAX)
        return NULL;
    if (kind != RELOCATION_ABSOLUTE && kind != RELOCATION_ADD && kind != RELOCATION_SUBTRACT)
        return error_with_cure(error_new(ERROR_INPUT,
                                         "section '%s' has relocations of type %u, "
                                         "which is unsupported for its machine",
                                         section->name, relocation->number),
                               "pass a linked file, which needs no relocating");
    if (!bytes_hold((struct bytes){NULL, inflated_size(section)}, relocation->offset, size))
        return error_damaged("a relocation lies outside section '%s'", section->name);

    uint8_t *place = loader->patching->output + relocation->offset;
    uint64_t value = base + relocation->target_offset + (uint64_t)relocation->addend;
    uint64_t present = load_unsigned(place, size, image->target.big_endian);
    if (kind == RELOCATION_SUBTRACT)
        value = present - value;
    else if (kind == RELOCATION_ADD || relocation->addend_is_in_place)
        value += present;
    store_unsigned(place, size, image->target.big_endian, value);
    return NULL;
}

static struct error *refuse_to_inflate(const char *name)
{
    return error_damaged("section '%s' does not inflate", name);
}

// Returns whether the piece is now being filled in the background.
static bool start_stream(const struct image *image, struct piece *piece,
                         struct debug_sections *sections)
{
    const struct section *section = piece->section;

    if (piece->id != DEBUG_INFO || section->compression == COMPRESSION_NONE ||
        section->size < MIN_STREAMED_SIZE || section->size != sections->of[DEBUG_INFO].size ||
        needs_relocating(image, piece) ||
        !(sections->stream = inflate_stream_start(section, piece->output)))
        return false;
    piece->output = NULL;
    return true;
}

static struct error *load(struct loader *loader, enum debug_flavor flavor, unsigned threads,
                          struct debug_sections *sections)
{
    const struct image *image = loader->image;
    bool needs_buffer[DEBUG_SECTION_COUNT] = {0};
    uint64_t to_fill = 0;

    PASS(find_pieces(loader, flavor, sections, needs_buffer));
    for (enum debug_section_id id = 0; id < DEBUG_SECTION_COUNT; id++) {
        if (!needs_buffer[id])
            continue;
        sections->of[id].data = sections->buffers[id] = large_buffer_new(sections->of[id].size);
        if (!sections->buffers[id])
            return error_new(ERROR_INPUT, "not enough memory for %s", section_names[id]);
        to_fill += sections->of[id].size;
    }
    VECTOR_EACH (piece, &loader->pieces) {
        if (needs_buffer[piece->id])
            piece->output = sections->buffers[piece->id] + piece->start;
        threads -= threads > 1 && start_stream(image, piece, sections);
    }

    VECTOR_SORT(&loader->pieces, compare_largest_first);
    parallel_for(loader->pieces.count, to_fill < MIN_PARALLEL_LOAD_SIZE ? 1 : threads, fill_piece,
                 loader);
    VECTOR_EACH (piece, &loader->pieces) {
        if (!piece->is_intact)
            return refuse_to_inflate(piece->section->name);
        loader->patching = piece;
        if (needs_relocating(image, piece))
            PASS(image->format->visit_relocations(image, piece->index, apply_relocation, loader));
    }
    return NULL;
}

struct error *debug_sections_load(const struct image *image, enum debug_flavor flavor,
                                  unsigned threads, struct debug_sections *sections)
{
    AUTO(free) uint64_t *starts = xcalloc(image->sections.count, sizeof *starts);
    AUTO(free) uint64_t *addresses = image_place_sections(image);
    struct loader loader = {.image = image, .start_by_index = starts, .addresses = addresses};

    *sections = (struct debug_sections){0};
    struct error *error = load(&loader, flavor, threads, sections);
    VECTOR_FREE(&loader.pieces);
    return error;
}

struct error *debug_sections_await(const struct debug_sections *sections, enum debug_section_id id,
                                   uint64_t wanted, uint64_t *ready)
{
    bool is_flowing = id == DEBUG_INFO && sections->stream;

    *ready =
        is_flowing ? inflate_stream_wait(sections->stream, MAX(wanted, 1)) : sections->of[id].size;
    return is_flowing && *ready == 0 ? refuse_to_inflate(section_names[id]) : NULL;
}

void debug_sections_free(struct debug_sections *sections)
{
    if (sections->stream)
        inflate_stream_free(sections->stream);
    for (enum debug_section_id id = 0; id < DEBUG_SECTION_COUNT; id++)
        free(sections->buffers[id]);
    *sections = (struct debug_sections){0};
}
