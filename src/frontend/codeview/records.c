#include "frontend/codeview/records.h"

enum {
    FIRST_PADDING_BYTE = 0xf0,
    LF_NUMERIC = 0x8000,
    MAX_RECORDS = 0x7fffffff,
};

struct error *table_add_records(record_table *table, struct bytes records, uint64_t limit)
{
    struct cursor rest = cursor_at(records, 0, false);
    const uint8_t *start = rest.next;
    struct cursor fields;

    for (unsigned kind; limit-- > 0 && codeview_next_record(&rest, &kind, &fields);) {
        VECTOR_PUSH(table, start);
        start = rest.next;
    }
    if (rest.failed || table->count > MAX_RECORDS)
        return error_damaged("type record 0x%x is cut short", table_end(table));
    return NULL;
}

unsigned table_record(const record_table *table, uint32_t index, struct cursor *fields)
{
    struct bytes bytes = {0};

    if (index >= FIRST_TYPE_INDEX && index < table_end(table)) {
        const uint8_t *start = table->items[index - FIRST_TYPE_INDEX];

        bytes = (struct bytes){start + 2, load_unsigned(start, 2, false)};
    }
    *fields = cursor_at(bytes, 0, false);
    return cursor_u16(fields);
}

uint64_t cursor_numeric(struct cursor *cursor)
{
    // The size of each integer, negated if it is signed: LF_CHAR, LF_SHORT, LF_USHORT and so on.
    static const int8_t sizes[] = {-1, -2, 2, -4, 4, [9] = -8, 8};
    unsigned value = cursor_u16(cursor);

    if (value < LF_NUMERIC)
        return value;
    if (value - LF_NUMERIC >= ARRAY_LENGTH(sizes) || !sizes[value - LF_NUMERIC]) {
        cursor_fail(cursor);
        return 0;
    }

    unsigned size = (unsigned)abs(sizes[value - LF_NUMERIC]);
    uint64_t number = cursor_unsigned(cursor, size);
    return sizes[value - LF_NUMERIC] < 0 ? (uint64_t)sign_extend(number, size) : number;
}

static enum leaf plain_tag_kind(unsigned kind)
{
    switch (kind) {
    case LF_CLASS:
    case LF_CLASS2:
        return LF_CLASS;
    case LF_STRUCTURE:
    case LF_STRUCTURE2:
    case LF_INTERFACE:
    case LF_INTERFACE2:
        return LF_STRUCTURE;
    case LF_UNION:
    case LF_UNION2:
        return LF_UNION;
    default:
        return kind == LF_ENUM ? LF_ENUM : 0;
    }
}

// The count of fields, which is not needed, comes first in the old form and late in the new.
bool table_tag(const record_table *table, uint32_t index, struct tag *tag)
{
    struct cursor fields;
    unsigned kind = table_record(table, index, &fields);
    bool is_wide = kind >= LF_CLASS2;

    if (!plain_tag_kind(kind))
        return false;
    *tag = (struct tag){.kind = plain_tag_kind(kind)};
    cursor_skip(&fields, is_wide ? 0 : 2);
    tag->properties = (unsigned)cursor_unsigned(&fields, is_wide ? 4 : 2);
    tag->underlying = kind == LF_ENUM ? cursor_u32(&fields) : 0;
    tag->field_list = cursor_u32(&fields);
    if (tag->kind == LF_CLASS || tag->kind == LF_STRUCTURE)
        cursor_skip(&fields, 8); // the derived classes, and the shape of the vftable
    cursor_skip(&fields, is_wide ? 2 : 0);
    tag->size = kind == LF_ENUM ? 0 : cursor_numeric(&fields);
    tag->name = cursor_string(&fields);
    tag->unique_name = tag->properties & TAG_HAS_UNIQUE_NAME ? cursor_string(&fields) : NULL;
    tag->is_cut_short = fields.failed;
    return true;
}

struct field_reader fields_begin(const record_table *table, uint32_t field_list)
{
    struct field_reader reader = {
        .table = table,
        .overloads = cursor_at((struct bytes){0}, 0, false),
        .list_index = field_list,
    };

    reader.failed = table_record(table, field_list, &reader.list) != LF_FIELDLIST && field_list;
    return reader;
}

static bool next_overload(struct field_reader *reader, struct field *field)
{
    struct cursor *list = &reader->overloads;

    *field = (struct field){.kind = LF_ONEMETHOD, .name = reader->overloaded_name};
    field->attributes = cursor_u16(list);
    cursor_skip(list, 2);
    field->type = cursor_u32(list);
    field->offset = field_introduces_slot(field) ? cursor_u32(list) : 0;
    reader->failed = list->failed;
    return !reader->failed;
}

// Returns false for a kind that is not known.
static bool read_field(struct cursor *list, struct field *field)
{
    *field = (struct field){.kind = cursor_u16(list), .name = ""};
    field->attributes = cursor_u16(list);
    field->type = field->kind == LF_ENUMERATE ? 0 : cursor_u32(list);
    switch (field->kind) {
    case LF_VBCLASS:
    case LF_IVBCLASS:
        cursor_skip(list, 4); // the vbptr's type
        field->offset = cursor_numeric(list);
        field->vbtable_index = cursor_numeric(list);
        return true;
    case LF_BCLASS:
    case LF_BINTERFACE:
        field->kind = LF_BCLASS;
        field->offset = cursor_numeric(list);
        return true;
    case LF_INDEX:
    case LF_VFUNCTAB:
    case LF_FRIENDCLS:
        return true;
    case LF_MEMBER:
    case LF_ENUMERATE:
        field->offset = cursor_numeric(list);
        break;
    case LF_ONEMETHOD:
        field->offset = field_introduces_slot(field) ? cursor_u32(list) : 0;
        break;
    case LF_FRIENDFCN:
    case LF_STMEMBER:
    case LF_METHOD:
    case LF_NESTTYPE:
    case LF_NESTTYPEEX:
        break;
    default:
        return false;
    }
    field->name = cursor_string(list);
    return true;
}

// A record holds at most 64 KiB, so a long list goes on in another. Records refer only to earlier
// ones, which also rules out a loop.
static void continue_list(struct field_reader *reader, uint32_t index)
{
    bool is_earlier = index < reader->list_index;

    *reader = fields_begin(reader->table, index);
    reader->failed |= !is_earlier;
}

bool fields_next(struct field_reader *reader, struct field *field)
{
    while (!reader->failed) {
        if (cursor_left(&reader->overloads) > 0)
            return next_overload(reader, field);
        while (cursor_left(&reader->list) > 0 && *reader->list.next >= FIRST_PADDING_BYTE)
            reader->list.next++;
        if (cursor_left(&reader->list) == 0)
            return false;

        bool is_known = read_field(&reader->list, field);
        if (!is_known || reader->list.failed) {
            reader->unknown_kind = is_known ? 0 : field->kind;
            reader->failed = true;
        } else if (field->kind == LF_INDEX) {
            continue_list(reader, field->type);
        } else if (field->kind == LF_METHOD) {
            reader->overloaded_name = field->name;
            reader->failed =
                table_record(reader->table, field->type, &reader->overloads) != LF_METHODLIST;
        } else {
            return true;
        }
    }
    return false;
}
