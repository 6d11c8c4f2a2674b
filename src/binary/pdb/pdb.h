// A PDB ("program database") as an image: its identity, its machine and its public symbols.
//
// Like a separate debug file, it has a program's symbols but none of its bytes. Its streams:
//
//   1  info   the GUID and age, and the numbers of named streams such as "/names"
//   2  TPI    type records, which frontend/codeview/ reads
//   3  DBI    the machine, the modules (one for each object), and the numbers of further streams
//   4  IPI    records that say where types are declared
//
// The PDB that a compiler writes under /Zi, a "type server", has types but no DBI stream.
#pragma once

#include "base/cursor.h"
#include "binary/image.h"
#include "binary/pdb/msf.h"

enum {
    PDB_TYPE_STREAM = 2,
    PDB_ID_STREAM = 4,
    PDB_NO_STREAM = 0xffff,
};

struct pdb_module {
    const char *name;
    uint32_t stream; // of its symbols; or PDB_NO_STREAM
    uint32_t symbols_size;
};

struct pdb {
    struct msf msf;
    uint32_t info_age, dbi_age;
    uint32_t names_stream, symbols_stream;
    struct pdb_module *modules;
    size_t module_count;
    struct bytes contributions; // what each object put where in the program, by address
    bool is_stripped, is_fastlink;
    bool is_rearranged; // a tool moved the program's code and data after linking (OMAP)

    const struct image *binary; // the program that it was found for, or NULL
};

extern const struct image_format pdb_format;

// Also true of the other formats that are called PDB, so that they can be told apart by name.
bool pdb_recognize(struct bytes bytes);

static inline struct pdb *pdb_of(const struct image *image)
{
    return image->format_state;
}

// Says why there are no types to read in it, and what to do; NULL if there are.
struct error *pdb_check_types(const struct image *image) MUST_CHECK;

// Whether this is the PDB that `binary` was linked with.
bool pdb_matches(const struct image *image, const struct image *binary);

// A symbol gives a section and an offset. Without the program, or where it has been rearranged, it
// gets an address at which no bytes are found.
uint64_t pdb_address(const struct pdb *pdb, uint32_t section, uint32_t offset);

// A PDB has none of a program's data, but for each piece it has a checksum, which can confirm a
// guess at the piece that starts with one of its own symbols. lld-link's is a CRC. Where a linker
// has another, as link.exe now does, no guess is confirmed.
bool pdb_confirms_content(const struct image *image, uint64_t address, struct bytes content);

// Types and symbols share one frame: a 16-bit length, a 16-bit kind, and then the fields. Returns
// false at the end, and fails `records` too if the last is cut short.
static inline bool codeview_next_record(struct cursor *records, unsigned *kind,
                                        struct cursor *fields)
{
    if (cursor_left(records) == 0)
        return false;
    *fields = cursor_at(cursor_bytes(records, cursor_u16(records)), 0, false);
    *kind = cursor_u16(fields);
    if (fields->failed)
        cursor_fail(records);
    return !records->failed;
}
