// A variable with its name. Its facts can be spread over several DIEs:
//
//   namespace net { extern int ports[]; }    a declaration, which has the name and the scope
//   int net::ports[4];                       DW_AT_specification, a fuller type and the location
//
// Link-time optimization adds one more, in another unit, with DW_AT_abstract_origin.
#include "frontend/dwarf/node.h"

enum {
    MAX_DIES_PER_VARIABLE = 8,
};

// The location of a thread's variable pushes an offset, which the last operation then looks up.
static bool is_thread_local(struct bytes location)
{
    uint8_t last = location.size ? location.data[location.size - 1] : 0;

    return last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
}

// Takes from one DIE what the DIEs that refer to it have left open.
static bool take_facts(struct decoder *decoder, struct node node, const struct die *die,
                       struct named_variable *variable)
{
    if (!variable->symbol)
        variable->symbol = store_string(decoder->store, die->second_name);
    if (!variable->line)
        variable->line = (uint32_t)die_number(die, NUMBER_LINE, 0);
    if (!variable->path) {
        const struct listed_file *file =
            decode_file(decoder, node.outline, die_number(die, NUMBER_FILE, UNKNOWN));

        variable->path = file ? file->path : NULL;
    }
    if (variable->type || node_entry(node)->type_class == CLASS_OTHER)
        return true;
    variable->type = decode_type_of(decoder, node, REACH_VALUE);
    return variable->type != NULL;
}

static void take_name(struct decoder *decoder, struct node node, struct named_variable *variable)
{
    struct node scope = node_at(node, node_entry(node)->parent);
    struct type named = {0};

    if (!node_entry(node)->name || !variable->type || !decode_name(decoder, node, &named))
        return;
    variable->name = named.name;
    if (node_language(node) == LANGUAGE_C && node_entry(scope)->tag == DW_TAG_subprogram) {
        const struct type *function = decode_node(decoder, scope, REACH_MENTION);

        variable->function = function ? function->name : NULL;
    }
}

struct error *decoder_decode_named_variable(struct decoder *decoder, struct outline *outline,
                                            uint32_t index, uint32_t build,
                                            struct named_variable *result)
{
    struct node node = {outline, index};
    struct die die;

    decoder->current = outline;
    decoder->build = build;
    *result = (struct named_variable){.build = build, .size = UNKNOWN};
    if (!node_read(decoder, node, &die))
        return TAKE(decoder->error);
    result->address = die.location.size ? die_address(&die, &outline->root) : UNKNOWN;
    result->is_thread_local = result->address == UNKNOWN && is_thread_local(die.location);
    result->is_defined = result->address != UNKNOWN || result->is_thread_local;
    for (int count = 0; count < MAX_DIES_PER_VARIABLE && take_facts(decoder, node, &die, result);
         count++) {
        if (node_entry(node)->origin_class == CLASS_OTHER) {
            take_name(decoder, node, result);
            break;
        }
        node = node_origin(decoder, node);
        if (!node.outline || !node_read(decoder, node, &die))
            break;
    }
    return TAKE(decoder->error);
}
