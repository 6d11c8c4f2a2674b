// An outline: the DIEs of one unit that bear on types, as a flat array in tree order.
//
// It answers what libdwarf cannot answer quickly: where the records are, what encloses a DIE, and
// whether a type is one that has been seen before. Two producers fill it in the same way: the
// scanner (scan.h), which is fast, and a plain libdwarf walk, which is its reference.
#pragma once

#include "base/hash.h"
#include "base/text.h"
#include "frontend/dwarf/scan/file_table.h"
#include "frontend/dwarf/scan/language.h"
#include "frontend/frontend.h"

#include <dwarf.h>

// Several small numbers are hashed as one by summing them, each times a large odd number of its
// own.
#define NAME_WEIGHT UINT64_C(0xe7037ed1a0b428db)
#define LINE_WEIGHT UINT64_C(0xa0761d6478bd642f)
#define KIND_WEIGHT UINT64_C(0x8ebc6af09c88c6e3)

// Vendors' extensions, which older copies of dwarf.h lack.
enum {
    TAG_POINTER_AUTHENTICATION = 0x4300, // DW_TAG_LLVM_ptrauth_type, a qualifier
    TAG_LLVM_ANNOTATION = 0x6000,
    TAG_GNU_ANNOTATION = 0x6001,
    ATTRIBUTE_GO_EMBEDDED_FIELD = 0x2903,
};

enum entry_flag {
    ENTRY_DECLARATION = 1 << 0,
    ENTRY_ARTIFICIAL = 1 << 1,
    ENTRY_VIRTUAL = 1 << 2,
    ENTRY_HAS_CONSTANT = 1 << 3,
    ENTRY_IS_TEMPLATE = 1 << 4, // it has template parameters, whether or not they are kept
    ENTRY_KEEPS_PARAMETERS = 1 << 5,
    ENTRY_KEEPS_TEMPLATE_PARAMETERS = 1 << 6,
    ENTRY_KEEPS_VARIABLES = 1 << 7,
    ENTRY_IS_LAMBDA = 1 << 8,
    ENTRY_HAS_LINKAGE_NAME = 1 << 9,
    ENTRY_HAS_ADDRESS = 1 << 10, // a variable that lies at a fixed one
    ENTRY_IS_SLICE = 1 << 11,    // the last member of a Rust struct; see unsized.h
    ENTRY_MAY_BE_SLICE = 1 << 12,
    ENTRY_IS_DEFAULT_ARGUMENT = 1 << 13,
    ENTRY_DEFERS_CHILDREN = 1 << 14, // see deferred.h
    ENTRY_HAS_READ_CHILDREN = 1 << 15,
};

// Entry 0 is the unit itself, so 0 also serves for "none".
struct entry {
    uint32_t offset; // of the DIE in the unit
    uint32_t parent; // the nearest enclosing entry
    uint32_t after;  // the first entry that is not inside this one
    union {
        uint32_t namer; // for a nameless type: the typedef, member or variable that it is known by
        uint32_t ahead; // for a member or base: its place in `decoded_ahead`, from 1; or 0
    };
    const char *name;
    uint64_t type; // DW_AT_type
    union {
        uint64_t origin; // its specification, abstract origin, signature, import or containing type
        struct {
            uint32_t first, count;
        } deferred; // its children, with ENTRY_DEFERS_CHILDREN
    };
    uint64_t traits; // a hash of its other attributes; from the scanner only
    uint32_t file;
    uint32_t line; // for a lambda, replaced by its number in its scope
    uint16_t tag;
    uint16_t flags;
    uint8_t type_class, origin_class; // enum form_class; CLASS_OTHER where there is none
    // How far behind it its template parameters start, or 0 if that is not known. gcc puts them
    // after all the members, which then need not be read in order to find them.
    uint16_t parameter_distance;
};

typedef VECTOR(uint32_t) entry_list;

// See deferred.h.
struct deferred_child {
    uint32_t type_offset; // 0 in a heading
    union {
        uint32_t offset;
        uint32_t parent; // of a heading
    };
};

// What a helper has found of a member or a base; see decode_ahead.h.
struct part_ahead {
    const char *name;        // the store's
    const struct type *type; // or NULL
};

struct outline {
    const struct read_options *options;
    struct unit_root root;
    const struct source_language *language;
    struct toolchain toolchain;
    uint64_t toolchain_hash;
    uint64_t producer_key; // a hash of all that the three above were worked out from
    struct file_table files;
    VECTOR(struct entry) entries;
    VECTOR(uint64_t) fingerprints; // see fingerprint.h
    bool has_traits;

    const struct abbrev_table *abbrevs; // NULL unless the scanner keeps them
    struct text ordered_abbrevs;        // see abbrev_order.h; or empty

    VECTOR(struct deferred_child) deferred;
    bool may_defer;

    VECTOR(struct part_ahead) decoded_ahead;

    struct bytes merged_strings; // see outline_hash_name
    uint64_t salt;

    // The entries of a large unit do not fit in the cache, and most are members and parameters.
    // What follows is written along with them, so that no later pass has to read them all again.
    entry_list last_in_stretch; // see outline_find
    entry_list type_offsets;    // by entry: where its type lies in the unit, or 0
    entry_list landmarks;       // the records, enums, typedefs and imports
    entry_list wrappers;        // the arrays, pointers and qualifiers
};

// What a DIE's tag says about keeping it.
enum die_role {
    ROLE_TRANSPARENT, // not kept, but what it holds may be
    ROLE_BARREN,      // not kept, and it never holds a type
    ROLE_KEPT,
    ROLE_PARAMETER,
    ROLE_TEMPLATE_PARAMETER,
    ROLE_VARIABLE,
    ROLE_ENUMERATOR,
    ROLE_UNKNOWN, // kept inside a record, where it might take room
};

enum die_role die_role(uint64_t tag);

// Starts the outline of a unit, reusing the memory of the last one.
struct error *outline_begin(struct outline *outline, const struct unit *unit) MUST_CHECK;
void outline_free(struct outline *outline);

static inline bool tag_is_record(unsigned tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

// Whether DWARF 5 defines the tag, or it is one of the extensions that gcc and clang often write.
static inline bool tag_is_known(uint64_t tag)
{
    return tag <= DW_TAG_immutable_type ||
           (tag >= DW_TAG_GNU_template_template_parameter &&
            tag <= DW_TAG_GNU_call_site_parameter) ||
           tag == TAG_POINTER_AUTHENTICATION || tag == TAG_LLVM_ANNOTATION ||
           tag == TAG_GNU_ANNOTATION;
}

static inline bool tag_is_typedef(unsigned tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_template_alias;
}

static inline bool tag_is_qualifier(unsigned tag)
{
    return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type;
}

static inline bool operation_pushes_address(uint8_t operation)
{
    return operation == DW_OP_addr || operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index;
}

// Whether a location that starts so can be that of a global, or an offset into a thread's globals.
static inline bool operation_starts_global(uint8_t operation)
{
    return operation_pushes_address(operation) || operation == DW_OP_const4u ||
           operation == DW_OP_const8u || operation == DW_OP_constx ||
           operation == DW_OP_GNU_const_index;
}

static inline bool tag_is_landmark(unsigned tag)
{
    return tag_is_record(tag) || tag_is_typedef(tag) || tag == DW_TAG_enumeration_type ||
           tag == DW_TAG_imported_unit;
}

static inline bool tag_is_wrapper(unsigned tag)
{
    return tag == DW_TAG_array_type || tag == DW_TAG_pointer_type || tag_is_qualifier(tag) ||
           tag == DW_TAG_atomic_type;
}

// The roles of the DIEs that are kept inside an entry, with a bit for each.
static inline unsigned outline_kept_roles(const struct outline *outline, const struct entry *parent)
{
    bool wants_values = outline->options->wants_values;

    return 1U << ROLE_KEPT | (parent->flags & ENTRY_KEEPS_PARAMETERS ? 1U << ROLE_PARAMETER : 0) |
           (parent->flags & ENTRY_KEEPS_TEMPLATE_PARAMETERS ? 1U << ROLE_TEMPLATE_PARAMETER : 0) |
           (parent->flags & ENTRY_KEEPS_VARIABLES ? 1U << ROLE_VARIABLE : 0) |
           (wants_values ? 1U << ROLE_VARIABLE | 1U << ROLE_ENUMERATOR : 0) |
           (tag_is_record(parent->tag) ? 1U << ROLE_UNKNOWN : 0);
}

// For a template parameter that comes next, whether or not it is kept.
static inline void outline_note_template(struct outline *outline, uint32_t parent)
{
    struct entry *entry = &outline->entries.items[parent];

    if (entry->flags & ENTRY_IS_TEMPLATE)
        return;
    entry->flags |= ENTRY_IS_TEMPLATE;
    __builtin_prefetch(entry->name); // its fingerprint will ask whether that has the arguments
    if (outline->entries.count - parent <= UINT16_MAX)
        entry->parameter_distance = (uint16_t)(outline->entries.count - parent);
}

// A producer makes room with outline_reserve, fills in outline_next and calls outline_append. If
// the DIE has children, it then calls outline_enter, and outline_leave after the last of them.
void outline_reserve(struct outline *outline, size_t extra);

static inline struct entry *outline_next(struct outline *outline)
{
    return &outline->entries.items[outline->entries.count];
}

void outline_enter(struct outline *outline, struct entry *entry);

static inline void outline_leave(struct outline *outline, uint32_t index)
{
    outline->entries.items[index].after = (uint32_t)outline->entries.count;
}

void outline_finish(struct outline *outline);

static inline const struct entry *outline_entry(const struct outline *outline, uint32_t index)
{
    return &outline->entries.items[index];
}

#define OUTLINE_EACH_CHILD_FROM(child, outline, index, first)                    \
    for (uint32_t child = (first); child < outline_entry(outline, index)->after; \
         child = outline_entry(outline, child)->after)
#define OUTLINE_EACH_CHILD(child, outline, index) \
    OUTLINE_EACH_CHILD_FROM (child, outline, index, (index) + 1)

// The child at which a search for template parameters can start.
static inline uint32_t outline_first_parameter(const struct outline *outline, uint32_t index)
{
    return index + MAX(outline_entry(outline, index)->parameter_distance, 1U);
}

enum {
    OUTLINE_STRETCH = 4,
};

// The entry of the DIE at exactly this offset, or 0. For each stretch of bytes a table has the last
// entry that starts in it. The table is never cleared, so what it says is checked.
static inline uint32_t outline_find(const struct outline *outline, uint64_t offset)
{
    if (offset / OUTLINE_STRETCH >= outline->last_in_stretch.count)
        return 0;

    uint32_t index = outline->last_in_stretch.items[offset / OUTLINE_STRETCH];
    for (int steps = 0; steps < OUTLINE_STRETCH && index < outline->entries.count; steps++, index--)
        if (outline_entry(outline, index)->offset == offset)
            return index;
    return 0;
}

// The offset that a reference leads to within the unit. It is 0, or lies past the unit's end, if
// the reference leads elsewhere.
static inline uint64_t outline_offset_of(const struct outline *outline, uint8_t class,
                                         uint64_t value)
{
    const struct unit *unit = outline->root.unit;

    if (class == CLASS_SECTION_REFERENCE && unit->section == DEBUG_INFO)
        return value - unit->offset;
    return value & -(uint64_t)(class == CLASS_UNIT_REFERENCE);
}

// The last two say what the entry's tag is. A branch on them could not be predicted, so the entry
// is always written to both lists, and then counted or not.
static inline void outline_append(struct outline *outline, bool is_landmark, bool is_wrapper)
{
    const struct entry *entry = outline_next(outline);
    uint32_t index = (uint32_t)outline->entries.count++;
    uint64_t type = outline_offset_of(outline, entry->type_class, entry->type);

    outline->last_in_stretch.items[entry->offset / OUTLINE_STRETCH] = index;
    outline->type_offsets.items[index] = type < outline->root.unit->bytes.size ? (uint32_t)type : 0;
    outline->landmarks.items[outline->landmarks.count] = index;
    outline->wrappers.items[outline->wrappers.count] = index;
    outline->landmarks.count += is_landmark;
    outline->wrappers.count += is_wrapper;
}

// Where a reference leads within the unit; 0 if it leads elsewhere.
static inline uint32_t outline_follow(const struct outline *outline, uint8_t class, uint64_t value)
{
    return outline_find(outline, outline_offset_of(outline, class, value));
}

static inline uint32_t outline_type_of(const struct outline *outline, uint32_t index)
{
    return outline_find(outline, outline->type_offsets.items[index]);
}

// A linker keeps one copy of each string, so within one file its offset can stand for it, and
// the string itself, which is rarely in the cache, need not be read.
static inline uint64_t outline_hash_name(const struct outline *outline, const char *name)
{
    uint64_t offset = (uintptr_t)name - (uintptr_t)outline->merged_strings.data;

    if ((offset < outline->merged_strings.size) | (name == NULL))
        return (outline->salt + (offset << 16)) & -(uint64_t)(name != NULL);
    return hash_string(name);
}

// Every instance of a template has typedefs such as value_type, which are nobody's alias.
static inline bool typedef_is_member(const struct outline *outline, uint32_t index)
{
    const struct entry *scope = outline_entry(outline, outline_entry(outline, index)->parent);

    return outline->toolchain.language == LANGUAGE_CXX &&
           (tag_is_record(scope->tag) || scope->tag == DW_TAG_subprogram);
}

// A declaration that stands for the type in a type unit.
static inline bool entry_is_proxy(const struct entry *entry)
{
    return entry->origin_class == CLASS_SIGNATURE && entry->tag != DW_TAG_ptr_to_member_type;
}

// The parameters of calls that were inlined into a function refer to others, and are not its own.
static inline bool entry_is_parameter(const struct entry *entry)
{
    return (entry->tag == DW_TAG_formal_parameter || entry->tag == DW_TAG_unspecified_parameters) &&
           entry->origin_class == CLASS_OTHER;
}

// A static member is a declaration, in DWARF 4, and takes no room.
static inline bool entry_is_data_member(const struct entry *entry)
{
    return entry->tag == DW_TAG_member && !(entry->flags & ENTRY_DECLARATION);
}

static inline bool entry_is_variable(const struct entry *entry)
{
    return entry->tag == DW_TAG_variable ||
           (entry->tag == DW_TAG_member && !entry_is_data_member(entry));
}

// Compilers describe a class's implicit functions only in the units that use them.
static inline bool entry_is_implicit_method(const struct entry *entry)
{
    return entry->tag == DW_TAG_subprogram && (entry->flags & ENTRY_ARTIFICIAL);
}

static inline bool entry_is_virtual_method(const struct entry *entry)
{
    return entry->tag == DW_TAG_subprogram &&
           (entry->flags & (ENTRY_VIRTUAL | ENTRY_ARTIFICIAL)) == ENTRY_VIRTUAL;
}

// A member function that is written in the source and could be a constructor or destructor.
static inline bool entry_may_construct(const struct entry *entry)
{
    return entry->tag == DW_TAG_subprogram && entry->type_class == CLASS_OTHER &&
           !(entry->flags & (ENTRY_ARTIFICIAL | ENTRY_IS_TEMPLATE));
}
