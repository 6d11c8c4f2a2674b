// CodeView's type records, as they are stored. The names are those of Microsoft's cvinfo.h.
//
// Records are numbered from 0x1000 in the order of the file, and refer to each other by these type
// indexes. Lower indexes stand for built-in types. `struct P { P *next; }` becomes:
//
//   0x1000 LF_STRUCTURE  P, forward reference
//   0x1001 LF_POINTER    to 0x1000
//   0x1002 LF_FIELDLIST  LF_MEMBER next, type 0x1001, offset 0
//   0x1003 LF_STRUCTURE  P, size 8, fields 0x1002
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "binary/pdb/pdb.h"

enum {
    FIRST_TYPE_INDEX = 0x1000,
};

enum leaf {
    LF_ENDPRECOMP = 0x0014,
    LF_MODIFIER = 0x1001,
    LF_POINTER = 0x1002,
    LF_PROCEDURE = 0x1008,
    LF_MFUNCTION = 0x1009,
    LF_ARGLIST = 0x1201,
    LF_FIELDLIST = 0x1203,
    LF_BITFIELD = 0x1205,
    LF_METHODLIST = 0x1206,
    LF_BCLASS = 0x1400,
    LF_VBCLASS = 0x1401,
    LF_IVBCLASS = 0x1402,
    LF_INDEX = 0x1404,
    LF_VFUNCTAB = 0x1409,
    LF_FRIENDCLS = 0x140a,
    LF_ENUMERATE = 0x1502,
    LF_ARRAY = 0x1503,
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_PRECOMP = 0x1509,
    LF_FRIENDFCN = 0x150c,
    LF_MEMBER = 0x150d,
    LF_STMEMBER = 0x150e,
    LF_METHOD = 0x150f,
    LF_NESTTYPE = 0x1510,
    LF_ONEMETHOD = 0x1511,
    LF_NESTTYPEEX = 0x1512,
    LF_TYPESERVER2 = 0x1515,
    LF_INTERFACE = 0x1519,
    LF_BINTERFACE = 0x151a,
    LF_BUILDINFO = 0x1603,
    LF_STRING_ID = 0x1605,
    LF_UDT_SRC_LINE = 0x1606,
    LF_UDT_MOD_SRC_LINE = 0x1607,
    LF_CLASS2 = 0x1608, // this and the next three have 32 bits of properties
    LF_STRUCTURE2 = 0x1609,
    LF_UNION2 = 0x160a,
    LF_INTERFACE2 = 0x160b,
};

// Where each record starts, by its index less FIRST_TYPE_INDEX.
typedef VECTOR(const uint8_t *) record_table;

// Appends up to `limit` records.
struct error *table_add_records(record_table *table, struct bytes records, uint64_t limit)
    MUST_CHECK;

static inline uint32_t table_end(const record_table *table)
{
    return FIRST_TYPE_INDEX + (uint32_t)table->count;
}

// Returns the record's kind, or 0 with a failed cursor for an index that has no record.
unsigned table_record(const record_table *table, uint32_t index, struct cursor *fields);

// A "numeric leaf": a 16-bit number, or from 0x8000 on a tag that says how the number follows.
uint64_t cursor_numeric(struct cursor *cursor);

enum tag_property {
    TAG_HAS_CONSTRUCTOR = 0x002, // or destructor, that is not trivial
    TAG_IS_NESTED = 0x008,
    TAG_IS_FORWARD = 0x080,
    TAG_IS_LOCAL = 0x100,
    TAG_HAS_UNIQUE_NAME = 0x200,
};

// The head of a class, struct, union or enum.
struct tag {
    enum leaf kind; // LF_CLASS, LF_STRUCTURE, LF_UNION or LF_ENUM
    unsigned properties;
    uint32_t field_list;
    uint32_t underlying; // of an enum
    uint64_t size;       // of the others
    const char *name;
    const char *unique_name; // mangled; or NULL
    bool is_cut_short;
};

// Returns false for a record of any other kind.
bool table_tag(const record_table *table, uint32_t index, struct tag *tag);

// One entry of a field list. Each overload of a method comes as an LF_ONEMETHOD of its own.
struct field {
    enum leaf kind;
    unsigned attributes;
    uint32_t type;
    const char *name;
    uint64_t offset;        // of a member, a base, a vbptr or a new slot; an enumerator's value
    uint64_t vbtable_index; // of a virtual base
};

enum field_attribute {
    FIELD_ACCESS = 0x003, // private, protected and public are 1, 2 and 3
    FIELD_IS_GENERATED = 0x100,
};

enum method_kind {
    METHOD_OVERRIDE = 1,
    METHOD_INTRODUCING = 4,
    METHOD_PURE_OVERRIDE = 5,
    METHOD_PURE_INTRODUCING = 6,
};

static inline unsigned field_method_kind(const struct field *field)
{
    return field->attributes >> 2 & 7;
}

static inline bool field_introduces_slot(const struct field *field)
{
    return field_method_kind(field) == METHOD_INTRODUCING ||
           field_method_kind(field) == METHOD_PURE_INTRODUCING;
}

struct field_reader {
    const record_table *table;
    struct cursor list, overloads;
    const char *overloaded_name;
    uint32_t list_index;
    unsigned unknown_kind; // of the entry that ended the list, or 0
    bool failed;
};

struct field_reader fields_begin(const record_table *table, uint32_t field_list);

// Returns false at the end. Entries have no length, so one of an unknown kind fails the reader too.
bool fields_next(struct field_reader *reader, struct field *field);
