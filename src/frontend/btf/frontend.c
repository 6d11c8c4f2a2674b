#include "frontend/btf/frontend.h"

#include "base/path.h"
#include "frontend/btf/blob.h"
#include "frontend/btf/libbpf.h"
#include "frontend/btf/machine.h"
#include "frontend/btf/read_types.h"
#include "frontend/btf/validate.h"

#define BASE_CURE \
    "pass the kernel that it was built for with --base-btf, such as /sys/kernel/btf/vmlinux"

// What split BTF continues.
struct base_btf {
    struct image *image; // NULL for a module's own .BTF.base
    struct btf_blob blob;
    struct target target;
    uint32_t next_id;
};

struct btf_reader {
    struct type_sink sink;
    const struct read_options *options;
    struct base_btf base; // the latest, since all the modules of a run share one
};

static bool holds_btf(const struct image *image)
{
    const struct section *section = image_find_section(image, ".BTF");

    return section && section->bytes.size;
}

static struct error *find_blobs(const struct section *section, btf_blob_list *blobs)
{
    if (section->compression != COMPRESSION_NONE)
        return error_with_cure(error_new(ERROR_INPUT, "section '%s' is compressed", section->name),
                               "link it without compressing that section");
    return btf_blobs_find(section->bytes, blobs);
}

static struct error *open_build(struct build *build, problem_list *problems)
{
    const struct image *image = build_debug_image(build);

    (void)problems;
    build->debug_info = xcalloc(1, sizeof(btf_blob_list));
    TRY(find_blobs(image_find_section(image, ".BTF"), build->debug_info), "%s", image->name);
    return NULL;
}

static void close_build(struct build *build)
{
    VECTOR_FREE((btf_blob_list *)build->debug_info);
    free(TAKE(build->debug_info));
}

// A base is named by an option, not by the file, so `locate` has nothing to search for.
static void find_no_companions(struct build *build, problem_list *problems)
{
    (void)build;
    (void)problems;
}

// The blobs point into the file, and what libbpf makes of them lasts for one reading.
static uint64_t memory_of_build(const struct build *build)
{
    (void)build;
    return 0;
}

static void *reader_new(const struct type_sink *sink, const struct read_options *options,
                        size_t slots)
{
    struct btf_reader *reader = xmalloc(sizeof *reader);

    (void)slots;
    *reader = (struct btf_reader){.sink = *sink, .options = options};
    return reader;
}

static void reader_free(void *state)
{
    struct btf_reader *reader = state;

    if (reader->base.image)
        image_close(reader->base.image);
    free(reader);
}

static void free_btf(struct btf *btf)
{
    libbpf.free(btf);
}

DEFINE_AUTO(struct btf, free_btf)

static struct target target_of(const struct image *image, const struct btf *btf)
{
    return image->format == &raw_btf_format ? btf_find_target(btf) : image->target;
}

static struct error *read_base(const struct image *image, const struct section *section,
                               struct base_btf *base)
{
    AUTO(free) btf_blob_list blobs = {0};
    AUTO(free_btf) struct btf *btf = NULL;

    if (!section)
        return error_with_cure(error_new(ERROR_INPUT, "holds no BTF"), BASE_CURE);
    PASS(find_blobs(section, &blobs));
    if (!blobs.items || btf_blob_is_split(blobs.items))
        return error_with_cure(error_new(ERROR_INPUT, "is a module's BTF itself"), BASE_CURE);
    PASS(btf_blob_parse(blobs.items, NULL, &btf));
    PASS(btf_validate(btf, 1));
    *base = (struct base_btf){NULL, blobs.items[0], target_of(image, btf), libbpf.type_cnt(btf)};
    return NULL;
}

// In /sys/kernel/btf, each module lies beside `vmlinux`.
static struct error *open_base(struct btf_reader *reader, const struct image *module)
{
    AUTO(free) char *folder = path_dirname(module->file->path);
    AUTO(free) char *beside = path_join(folder, "vmlinux");
    const char *path = reader->options->base_btf_path ? reader->options->base_btf_path : beside;
    AUTO(image_close) struct image *image = NULL;
    struct base_btf base;

    if (reader->base.image && strings_equal(reader->base.image->name, path))
        return NULL;
    if (path == beside && !file_exists(beside))
        return error_with_cure(
            error_new(ERROR_INPUT, "its BTF is a kernel module's, and needs that of the kernel"),
            BASE_CURE);
    TRY(image_open_path(path, path, &image), "its base %s", path);
    TRY(read_base(image, image_find_section(image, ".BTF"), &base), "its base %s", path);
    base.image = TAKE(image);
    if (reader->base.image)
        image_close(reader->base.image);
    reader->base = base;
    return NULL;
}

// A module that is built apart from its kernel carries a "distilled" base of its own, .BTF.base,
// which has just the names and sizes of the kernel's types that it uses.
static struct error *find_base(struct btf_reader *reader, const struct image *module,
                               struct base_btf *base)
{
    const struct section *distilled = image_find_section(module, ".BTF.base");

    if (distilled)
        return read_base(module, distilled, base);
    PASS(open_base(reader, module));
    *base = reader->base;
    return NULL;
}

static struct error *parse_split(const struct btf_blob *blob, const struct base_btf *base,
                                 struct btf **btf)
{
    bool is_in_same_order = blob->big_endian == base->blob.big_endian;

    if (is_in_same_order)
        PASS(btf_blob_parse(blob, &base->blob, btf));

    struct error *error = is_in_same_order ? btf_validate(*btf, base->next_id)
                                           : error_damaged("their byte orders differ");
    if (!error || !base->image)
        return error;
    return error_with_cure(
        error_within(error, "its BTF is damaged, or %s is not its base", base->image->name),
        BASE_CURE);
}

static struct error *read_blob(struct btf_reader *reader, struct build *build,
                               const struct btf_blob *blob, const struct keywords *wanted)
{
    const struct image *image = build_debug_image(build);
    bool is_split = btf_blob_is_split(blob);
    struct base_btf base = {.next_id = 1};
    AUTO(free_btf) struct btf *btf = NULL;

    if (is_split) {
        PASS(find_base(reader, image, &base));
        PASS(parse_split(blob, &base, &btf));
    } else {
        PASS(btf_blob_parse(blob, NULL, &btf));
        PASS(btf_validate(btf, 1));
    }

    struct toolchain toolchain = {
        .target =
            is_split && image->format == &raw_btf_format ? base.target : target_of(image, btf),
        .language = LANGUAGE_C,
        .recorded = RECORDS_ANONYMOUS_UNIONS,
        .omits_alignment = true,
    };
    SCOPED(btf_decoder_free)
    struct btf_decoder decoder = {
        .btf = btf,
        .store = reader->sink.store,
        .toolchain = store_toolchain(reader->sink.store, &toolchain),
        .build = build->id,
        .first_id = base.next_id,
        .has_distilled_base = is_split && !base.image,
        .wants_enumerators = reader->options->wants_values,
    };
    btf_read_types(&decoder, reader->sink.catalog,
                   (struct provenance){build->id, NULL, build->is_extra}, wanted,
                   reader->options->wants_named_values);
    return TAKE(decoder.error);
}

static bool read_build(void *state, struct build *build, size_t slot,
                       const struct read_request *request)
{
    struct btf_reader *reader = state;
    const btf_blob_list *blobs = build->debug_info;
    struct catalog_mark before = catalog_mark(reader->sink.catalog);
    struct error *error = NULL;

    (void)slot;
    for (size_t i = 0; !error && !reader->options->wants_only_frames && i < blobs->count; i++)
        error = read_blob(reader, build, &blobs->items[i], request->wanted);
    build->has_been_read = true;
    if (error) {
        problems_add(reader->sink.problems,
                     error_within(error, "%s", build_debug_image(build)->name));
        catalog_go_back(reader->sink.catalog, before);
        build->is_broken = true;
    }
    return !request->is_enough || !request->is_enough(request->context);
}

const struct frontend btf_frontend = {
    .name = "btf",
    .is_last_resort = true,
    .probe = holds_btf,
    .open = open_build,
    .find_companions = find_no_companions,
    .memory = memory_of_build,
    .close = close_build,
    .new_state = reader_new,
    .free_state = reader_free,
    .read = read_build,
};
