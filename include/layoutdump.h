/* layoutdump: struct and class layouts from DWARF.
 *
 *   cc app.c $(pkg-config --cflags --libs layoutdump)
 *
 * Open a set of inputs, find types in it, and read each type's rows and vftables. Every handle is
 * opaque. Nothing here prints or exits; only running out of memory aborts.
 *
 * A function that is given a NULL handle, or an index that is out of range, returns NULL, 0 or an
 * unknown value. Each `layoutdump` is for one thread at a time; separate ones are independent.
 * Strings come from the inputs and can hold any bytes, so escape them before they reach a terminal.
 */
#ifndef LAYOUTDUMP_H
#define LAYOUTDUMP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LAYOUTDUMP_VERSION "0.1.0"

/* A number that the inputs do not settle. A note among the messages gives the cause and cure. */
#define LAYOUTDUMP_UNKNOWN UINT64_MAX
#define LAYOUTDUMP_UNKNOWN_ADJUSTMENT INT64_MIN

typedef struct layoutdump layoutdump;
typedef struct layoutdump_list layoutdump_list;
typedef struct layoutdump_type layoutdump_type;
typedef struct layoutdump_row layoutdump_row;
typedef struct layoutdump_vftable layoutdump_vftable;
typedef struct layoutdump_slot layoutdump_slot;

/* The values are the program's exit codes. */
typedef enum layoutdump_status {
    LAYOUTDUMP_OK = 0,
    LAYOUTDUMP_BAD_INPUT = 2, /* an unreadable or damaged input, or a wrong argument */
    LAYOUTDUMP_NOTHING = 3    /* no debug info, or no such type */
} layoutdump_status;

/* How a fact is known. */
typedef enum layoutdump_basis {
    LAYOUTDUMP_BASIS_UNKNOWN = 0,
    LAYOUTDUMP_BASIS_STATED = 1, /* in DWARF */
    LAYOUTDUMP_BASIS_VTABLE = 2, /* read from the vtable's bytes */
    LAYOUTDUMP_BASIS_DERIVED = 3 /* from the ABI's rules */
} layoutdump_basis;

/* Of the library in use, which may be later than LAYOUTDUMP_VERSION. */
const char *layoutdump_version(void);

/* ---- Inputs ---- */

/* Zero it, and set `size`; later releases add fields at the end. Each list ends in NULL, or is
 * NULL. */
typedef struct layoutdump_options {
    size_t size;                          /* sizeof(layoutdump_options) */
    const char *const *debug_files;       /* as --debug-file */
    const char *const *debug_directories; /* as --debug-dir */
    const char *const *types_from;        /* as --types-from */
    size_t threads;                       /* 0 for one for each processor */
} layoutdump_options;

/* Reads the inputs, which are whatever the program takes. `options` may be NULL.
 *
 * `*result` is set whatever the status, and must be closed: it holds the messages, and still
 * answers from the inputs that were good. The files must not change until then. */
layoutdump_status layoutdump_open(const char *const *paths, size_t count,
                                  const layoutdump_options *options, layoutdump **result);

/* Also frees the lists that are left. */
void layoutdump_close(layoutdump *inputs);

/* ---- Errors and notes ---- */

/* The messages of the latest layoutdump_open or layoutdump_find, and of each layoutdump_list_get
 * since. They live until the next layoutdump_find. A note has the status LAYOUTDUMP_OK. */
size_t layoutdump_message_count(const layoutdump *inputs);
layoutdump_status layoutdump_message_status(const layoutdump *inputs, size_t index);
const char *layoutdump_message_text(const layoutdump *inputs, size_t index);
const char *layoutdump_message_cure(const layoutdump *inputs, size_t index); /* or NULL */

/* ---- Finding types ---- */

/* Lists what `name` stands for, as -t does; with NULL, every distinct layout, sorted by name.
 * `*result` is NULL if there is none. */
layoutdump_status layoutdump_find(layoutdump *inputs, const char *name, layoutdump_list **result);

size_t layoutdump_list_count(const layoutdump_list *list);

/* Lays the type out. It and all its parts live as long as the list. NULL, with a message, for a
 * type that is beyond the limits. */
const layoutdump_type *layoutdump_list_get(layoutdump_list *list, size_t index);

void layoutdump_list_free(layoutdump_list *list);

/* ---- Types. The words and numbers are those of the JSON format. ---- */

const char *layoutdump_type_name(const layoutdump_type *type);
const char *layoutdump_type_kind(const layoutdump_type *type); /* "struct", "class" or "union" */
const char *layoutdump_type_file(const layoutdump_type *type); /* or NULL */
uint32_t layoutdump_type_line(const layoutdump_type *type);    /* or 0 */
uint64_t layoutdump_type_size(const layoutdump_type *type);
uint64_t layoutdump_type_align(const layoutdump_type *type);
layoutdump_basis layoutdump_type_align_basis(const layoutdump_type *type);
uint64_t layoutdump_type_padding_bytes(const layoutdump_type *type);
uint64_t layoutdump_type_padding_bits(const layoutdump_type *type);
uint64_t layoutdump_type_deep_padding_bytes(const layoutdump_type *type);

size_t layoutdump_type_row_count(const layoutdump_type *type);
const layoutdump_row *layoutdump_type_row(const layoutdump_type *type, size_t index);

/* 0 too where an undefined base may hide some; the base's row is then opaque. */
size_t layoutdump_type_vftable_count(const layoutdump_type *type);
const layoutdump_vftable *layoutdump_type_vftable(const layoutdump_type *type, size_t index);

/* ---- Rows. Offsets count from the start of the complete object. ---- */

typedef enum layoutdump_kind {
    LAYOUTDUMP_ROW_NONE = 0, /* for NULL */
    LAYOUTDUMP_ROW_MEMBER = 1,
    LAYOUTDUMP_ROW_VFPTR = 2,
    LAYOUTDUMP_ROW_PADDING = 3,
    LAYOUTDUMP_ROW_BASE = 4,
    LAYOUTDUMP_ROW_VIRTUAL_BASE = 5,
    LAYOUTDUMP_ROW_VARIANT = 6, /* of a Rust enum */
    LAYOUTDUMP_ROW_VBPTR = 7,   /* in Microsoft's C++ ABI */
    LAYOUTDUMP_ROW_VTORDISP = 8 /* the same; it has the name of the virtual base that follows */
} layoutdump_kind;

layoutdump_kind layoutdump_row_kind(const layoutdump_row *row);

/* NULL for an anonymous member, a vfptr and padding. */
const char *layoutdump_row_name(const layoutdump_row *row);

/* A member's type as it is declared; NULL for other rows. */
const char *layoutdump_row_type(const layoutdump_row *row);

uint64_t layoutdump_row_offset(const layoutdump_row *row);

/* For a virtual base, how its offset is known, and so those of the rows inside it. */
layoutdump_basis layoutdump_row_offset_basis(const layoutdump_row *row);

uint64_t layoutdump_row_size(const layoutdump_row *row);     /* for a bit-field, that of its type */
uint64_t layoutdump_row_bit_size(const layoutdump_row *row); /* 0 unless it is a bit-field */
uint64_t layoutdump_row_bit_offset(const layoutdump_row *row); /* of a bit-field */

/* Nonzero for a base or member whose class has no definition in the inputs. */
int layoutdump_row_is_opaque(const layoutdump_row *row);

/* The rows inside a base, a variant or an anonymous member. */
size_t layoutdump_row_child_count(const layoutdump_row *row);
const layoutdump_row *layoutdump_row_child(const layoutdump_row *row, size_t index);

/* ---- Vftables ---- */

const char *layoutdump_vftable_name(const layoutdump_vftable *table); /* "D::$vftable@A@" */
uint64_t layoutdump_vftable_vfptr_offset(const layoutdump_vftable *table);

/* With LAYOUTDUMP_BASIS_UNKNOWN there are no slots. */
layoutdump_basis layoutdump_vftable_basis(const layoutdump_vftable *table);
size_t layoutdump_vftable_slot_count(const layoutdump_vftable *table);
const layoutdump_slot *layoutdump_vftable_slot(const layoutdump_vftable *table, size_t index);

/* "function", "complete_dtor", "deleting_dtor", "pure", "deleted" or "unused". */
const char *layoutdump_slot_kind(const layoutdump_slot *slot);

/* Nonzero where the inputs do not show whether a "function" is pure. */
int layoutdump_slot_may_be_pure(const layoutdump_slot *slot);

/* The final overrider, and the total that a thunk adds to `this`. */
const char *layoutdump_slot_class(const layoutdump_slot *slot);
const char *layoutdump_slot_name(const layoutdump_slot *slot);
const char *layoutdump_slot_signature(const layoutdump_slot *slot);
int64_t layoutdump_slot_this_adjust(const layoutdump_slot *slot);

#ifdef __cplusplus
}
#endif

#endif
