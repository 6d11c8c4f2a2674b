// Where a member function's `this` lies on the stack.
#include "frontend/dwarf/node.h"

// Reads "register N" or "register N plus an offset". Returns false for anything else.
static bool read_register(struct cursor *expression, struct this_slot *slot)
{
    uint8_t operation = cursor_u8(expression);

    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
        slot->base_register = operation - (unsigned)DW_OP_breg0;
        slot->offset += cursor_sleb(expression);
    } else if (operation >= DW_OP_reg0 && operation <= DW_OP_reg31) {
        slot->base_register = operation - (unsigned)DW_OP_reg0;
    } else if (operation == DW_OP_call_frame_cfa) {
        slot->base_register = FRAME_ADDRESS;
    } else {
        return false;
    }
    return !expression->failed && !cursor_left(expression);
}

// Optimized code has a list of locations, or a register, and neither lasts until the function ends.
static bool place_this(const struct die *function, const struct die *this, struct this_slot *slot)
{
    struct cursor location = cursor_at(this->location, 0, false);
    struct cursor base = cursor_at(function->frame_base, 0, false);
    uint8_t operation = this->location.size ? this->location.data[0] : 0;

    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
        return read_register(&location, slot);
    if (cursor_u8(&location) != DW_OP_fbreg)
        return false;
    slot->offset = cursor_sleb(&location);
    return !location.failed && !cursor_left(&location) && read_register(&base, slot);
}

struct error *decoder_decode_this_slot(struct decoder *decoder, struct outline *outline,
                                       uint32_t index, struct this_slot *result)
{
    struct node node = {outline, index};
    struct die function;
    struct die this;

    decoder->current = outline;
    *result = (struct this_slot){0};
    if (node_read(decoder, node, &function) && function.object_pointer && function.code_size &&
        node_read_at(decoder, node, function.object_pointer, &this) &&
        place_this(&function, &this, result)) {
        result->function = function.code_start;
        result->size = function.code_size;
    }
    return TAKE(decoder->error);
}
