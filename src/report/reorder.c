#include "report/reorder.h"

#include "model/type.h"
#include "report/json_reader.h"

void text_add_moves(struct text *text, const struct report_reorder *reorder)
{
    ARRAY_EACH (move, reorder->moves, reorder->move_count) {
        text_printf(text, "%s`%s` ", move == reorder->moves ? "move " : ", ", move->member);
        if (move->after)
            text_printf(text, "after `%s`", move->after);
        else
            text_add(text, "first");
    }
}

void report_write_moves(struct json *json, const struct report_reorder *reorder)
{
    json_begin_list(json, "moves");
    ARRAY_EACH (move, reorder->moves, reorder->move_count) {
        json_begin_object(json, NULL);
        json_string(json, "member", move->member);
        json_string(json, "after", move->after);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_kept(struct json *json, const struct report_reorder *reorder)
{
    if (reorder->size_ignoring_intent)
        json_unsigned(json, "size_ignoring_intent", reorder->size_ignoring_intent);
    json_begin_list(json, "kept");
    ARRAY_EACH (kept, reorder->kept, reorder->kept_count) {
        json_begin_object(json, NULL);
        json_string(json, "member", kept->member);
        json_string(json, "reason", kept->reason);
        json_flag(json, "requested", kept->is_requested);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_virtual_bases(struct json *json, const struct report_reorder *reorder)
{
    json_begin_list(json, "virtual_bases");
    ARRAY_EACH (base, reorder->virtual_bases, reorder->virtual_base_count) {
        json_begin_object(json, NULL);
        json_string(json, "name", base->name);
        json_unsigned(json, "offset", base->offset);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_order(struct json *json, const struct report_reorder *reorder)
{
    AUTO(free) const char **names = xcalloc(reorder->count, sizeof *names);

    for (size_t i = 0; i < reorder->count; i++)
        names[i] = reorder->members[i].name;
    json_unsigned(json, "size", reorder->size);
    json_strings(json, "order", names, reorder->count);
    json_boolean(json, "proven", reorder->is_proven);
    if (reorder->has_nested_advice)
        json_unsigned(json, "size_with_nested",
                      reorder->size_with_nested ? reorder->size_with_nested : UNKNOWN);
    json_optional_string(json, "local_name", reorder->local_name);
    report_write_moves(json, reorder);
    write_kept(json, reorder);
    json_strings(json, "warnings", reorder->warnings, reorder->warning_count);
    if (reorder->virtual_base_count)
        write_virtual_bases(json, reorder);
    json_begin_list(json, "members");
    ARRAY_EACH (member, reorder->members, reorder->count) {
        json_begin_object(json, NULL);
        json_string(json, "name", member->name);
        json_string(json, "declaration", member->declaration);
        json_unsigned(json, "bit_offset", member->bit_offset);
        json_unsigned(json, "bit_size", member->bit_size);
        json_boolean(json, "moved", member->is_moved);
        json_end_object(json);
    }
    json_end_list(json);
}

void report_write_reorder(struct json *json, const struct report_reorder *reorder, uint64_t size,
                          bool was_asked_for)
{
    json_break(json);
    json_unsigned(json, "savings", reorder->refusal ? UNKNOWN : size - reorder->size);
    json_optional_string(json, "reorder_refusal", reorder->refusal);
    json_optional_string(json, "left_alone", reorder->left_alone);
    if (reorder->count) {
        json_begin_object(json, was_asked_for ? "reorder" : "smaller_order");
        write_order(json, reorder);
        json_end_object(json);
        return;
    }
    if (reorder->kept_count)
        write_kept(json, reorder);
    if (was_asked_for)
        json_literal(json, "reorder", "null");
}

static void read_placement(struct json_reader *reader, json_object *object, void *element)
{
    *(struct report_placement *)element =
        (struct report_placement){json_string_or(reader, object, "name", NULL),
                                  json_needed_string(reader, object, "declaration"),
                                  json_number_or(reader, object, "bit_offset", 0),
                                  json_number_or(reader, object, "bit_size", 0),
                                  json_is_true(reader, object, "moved"),
                                  0};
}

static void read_move(struct json_reader *reader, json_object *object, void *element)
{
    *(struct report_move *)element =
        (struct report_move){json_needed_string(reader, object, "member"),
                             json_string_or(reader, object, "after", NULL)};
}

static void read_kept(struct json_reader *reader, json_object *object, void *element)
{
    *(struct report_kept *)element = (struct report_kept){
        json_needed_string(reader, object, "member"), json_needed_string(reader, object, "reason"),
        json_is_true(reader, object, "requested")};
}

static void read_virtual_base(struct json_reader *reader, json_object *object, void *element)
{
    *(struct report_placed_base *)element = (struct report_placed_base){
        json_needed_string(reader, object, "name"), json_number_or(reader, object, "offset", 0)};
}

static const char *label_of(const struct report_placement *member)
{
    return member->name ? member->name : "(anonymous)";
}

// A snapshot without "moves" only marks the members that move. Each goes after its new neighbour.
static void derive_moves(struct report_reorder *reorder, struct arena *arena)
{
    reorder->moves = ARENA_ARRAY(arena, struct report_move, reorder->count);
    ARRAY_EACH (member, reorder->members, reorder->count)
        if (member->is_moved)
            reorder->moves[reorder->move_count++] = (struct report_move){
                label_of(member), member == reorder->members ? NULL : label_of(member - 1)};
    reorder->warnings = ARENA_NEW(arena, const char *);
    reorder->warnings[0] = "This order comes from an old snapshot, and may move a member that has "
                           "to stay. Ask the objects before you follow it.";
    reorder->warning_count = 1;
}

const struct report_reorder *report_read_reorder(struct json_reader *reader, json_object *type,
                                                 uint64_t size)
{
    struct report_reorder *reorder = ARENA_NEW(reader->arena, struct report_reorder);
    json_object *order = json_field(reader, type, "reorder", json_type_object);
    uint64_t savings = json_number_or(reader, type, "savings", UNKNOWN);

    order = order ? order : json_field(reader, type, "smaller_order", json_type_object);
    reorder->refusal =
        json_string_or(reader, type, "reorder_refusal",
                       savings > size || size == UNKNOWN ? "its snapshot holds no order" : NULL);
    reorder->left_alone = json_string_or(reader, type, "left_alone", NULL);
    reorder->size = reorder->refusal ? size : size - savings;
    reorder->is_proven = !order || json_is_true(reader, order, "proven");
    reorder->size_ignoring_intent =
        json_number_or(reader, order ? order : type, "size_ignoring_intent", 0);
    reorder->has_nested_advice = json_object_object_get_ex(order, "size_with_nested", NULL);
    reorder->size_with_nested = json_number_or(reader, order, "size_with_nested", 0);
    JSON_READ_LIST(reader, order ? order : type, "kept", reorder->kept, reorder->kept_count,
                   read_kept);
    JSON_READ_LIST(reader, order, "members", reorder->members, reorder->count, read_placement);
    JSON_READ_LIST(reader, order, "moves", reorder->moves, reorder->move_count, read_move);
    JSON_READ_LIST(reader, order, "warnings", reorder->warnings, reorder->warning_count,
                   json_read_string);
    JSON_READ_LIST(reader, order, "virtual_bases", reorder->virtual_bases,
                   reorder->virtual_base_count, read_virtual_base);
    reorder->local_name = json_string_or(reader, order, "local_name", NULL);
    if (reorder->count && !json_object_object_get_ex(order, "moves", NULL))
        derive_moves(reorder, reader->arena);
    return reorder;
}
