#include "frontend/dwarf/handle.h"

#include "frontend/dwarf/scan/plain_abbrevs.h"
#include "frontend/dwarf/scan/unit_root.h"

#include <dwarf.h>

#ifdef DW_LIBDWARF_VERSION_MAJOR
typedef Dwarf_Obj_Access_Interface_a access_interface;
typedef Dwarf_Obj_Access_Section_a access_section;
typedef Dwarf_Unsigned section_number;
typedef Dwarf_Small byte_order;
#define SECTION_FIELD(name) as_##name
#define BYTE_ORDER_OF(is_big) ((is_big) ? DW_END_big : DW_END_little)
#define FINISH(debug) dwarf_object_finish(debug)
#else
typedef Dwarf_Obj_Access_Interface access_interface;
typedef Dwarf_Obj_Access_Section access_section;
typedef Dwarf_Half section_number;
typedef Dwarf_Endianness byte_order;
#define SECTION_FIELD(name) name
#define BYTE_ORDER_OF(is_big) ((is_big) ? DW_OBJECT_MSB : DW_OBJECT_LSB)
#define FINISH(debug) dwarf_object_finish(debug, NULL)
#endif

struct handle_access {
    access_interface interface;
    const struct unit *unit;
    struct {
        const char *name;
        struct bytes bytes;
    } sections[DEBUG_SECTION_COUNT + 1]; // section 0 is empty, as in ELF
    unsigned count;
    struct own_abbrevs own_abbrevs;
};

const char *libdwarf_version(void)
{
    return dwarf_package_version();
}

static int describe_section(void *object, section_number index, access_section *section, int *error)
{
    const struct handle_access *access = object;

    *error = 0;
    if (index >= access->count)
        return DW_DLV_NO_ENTRY;
    *section = (access_section){
        .SECTION_FIELD(name) = access->sections[index].name,
        .SECTION_FIELD(size) = access->sections[index].bytes.size,
        .SECTION_FIELD(type) = index != 0, // SHT_PROGBITS
    };
    return DW_DLV_OK;
}

static int load_section(void *object, section_number index, Dwarf_Small **data, int *error)
{
    const struct handle_access *access = object;

    *error = 0;
    if (index == 0 || index >= access->count)
        return DW_DLV_NO_ENTRY;
    *data = (Dwarf_Small *)access->sections[index].bytes.data;
    return DW_DLV_OK;
}

static byte_order get_byte_order(void *object)
{
    return BYTE_ORDER_OF(unit_is_big_endian(((struct handle_access *)object)->unit));
}

static Dwarf_Small get_offset_size(void *object)
{
    return ((struct handle_access *)object)->unit->sizes.offset_size;
}

static Dwarf_Small get_address_size(void *object)
{
    return ((struct handle_access *)object)->unit->sizes.address_size;
}

static Dwarf_Unsigned count_sections(void *object)
{
    return ((struct handle_access *)object)->count;
}

#ifdef DW_LIBDWARF_VERSION_MAJOR
// libdwarf checks sizes against that of the file, which inflated sections can exceed.
static Dwarf_Unsigned get_file_size(void *object)
{
    (void)object;
    return UINT64_C(1) << 48;
}

static const Dwarf_Obj_Access_Methods_a methods = {
    .om_get_section_info = describe_section,
    .om_get_byte_order = get_byte_order,
    .om_get_length_size = get_offset_size,
    .om_get_pointer_size = get_address_size,
    .om_get_filesize = get_file_size,
    .om_get_section_count = count_sections,
    .om_load_section = load_section,
};
#else
static const Dwarf_Obj_Access_Methods methods = {
    .get_section_info = describe_section,
    .get_byte_order = get_byte_order,
    .get_length_size = get_offset_size,
    .get_pointer_size = get_address_size,
    .get_section_count = count_sections,
    .load_section = load_section,
};
#endif

static void offer(struct handle_access *access, enum debug_section_id id, struct bytes bytes)
{
    if (bytes.size == 0)
        return;
    access->sections[access->count].name = debug_section_name(id);
    access->sections[access->count++].bytes = bytes;
}

static struct handle_access *offer_unit(const struct unit *unit, struct own_abbrevs abbrevs)
{
    const struct bytes *all = unit->source->sections.of;
    struct handle_access *access = xmalloc(sizeof *access);

    *access = (struct handle_access){{access, &methods}, unit, {{"", {0}}}, 1, abbrevs};
    offer(access, unit->section, unit->bytes);
    offer(access, DEBUG_ABBREV,
          access->own_abbrevs.size
              ? (struct bytes){access->own_abbrevs.buffer.data, access->own_abbrevs.size}
              : bytes_slice(all[DEBUG_ABBREV], unit->abbrev_start,
                            all[DEBUG_ABBREV].size - unit->abbrev_start));
    offer(access, DEBUG_STR, all[DEBUG_STR]);
    offer(access, DEBUG_LINE_STR, all[DEBUG_LINE_STR]);
    offer(access, DEBUG_ADDR, all[DEBUG_ADDR]); // libdwarf looks up the unit's address on opening
    return access;
}

struct error *handle_error(const struct handle *handle, int status, Dwarf_Error failure)
{
    if (status == DW_DLV_OK)
        return NULL;
    if (status == DW_DLV_NO_ENTRY)
        return unit_explain_failure(handle->unit, error_damaged("an entry is missing"));

    struct error *error = error_damaged("libdwarf: %s", dwarf_errmsg(failure));
    dwarf_dealloc_error(handle->debug, failure);
    return unit_explain_failure(handle->unit, error);
}

struct error *handle_open(const struct unit *unit, const struct text *ordered_abbrevs,
                          struct handle **result)
{
    AUTO(handle_close) struct handle *handle = xmalloc(sizeof *handle);
    Dwarf_Error failure = NULL;

    *handle = (struct handle){unit, NULL, unit->section == DEBUG_INFO, false,
                              offer_unit(unit, own_abbrevs_for(unit, ordered_abbrevs))};
    dwarf_set_de_alloc_flag(0); // everything is released by hand, so libdwarf need not keep a list
    int status = dwarf_object_init_b(&handle->access->interface, NULL, NULL, DW_GROUPNUMBER_ANY,
                                     &handle->debug, &failure);
    PASS(handle_error(handle, status, failure));
    status = dwarf_next_cu_header_d(handle->debug, handle->is_info, NULL, NULL, NULL, NULL, NULL,
                                    NULL, NULL, NULL, NULL, NULL, &failure);
    PASS(handle_error(handle, status, failure));
    *result = TAKE(handle);
    return NULL;
}

void handle_close(struct handle *handle)
{
    if (handle->debug)
        FINISH(handle->debug);
    own_abbrevs_release(handle->unit, handle->access->own_abbrevs);
    free(handle->access);
    free(handle);
}
