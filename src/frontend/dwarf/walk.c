#include "frontend/dwarf/walk.h"

#include "frontend/dwarf/die.h"

struct level {
    Dwarf_Die die;
    uint32_t enclosing; // the entry that the DIE lies in
};

struct walk {
    const struct handle *handle;
    struct outline *outline;
    VECTOR(struct level) levels; // the open DIEs; kept on the heap, as input decides the depth
    Dwarf_Off last_offset;
};

static struct error *add_entry(struct walk *walk, Dwarf_Die source, uint32_t parent)
{
    struct die die;

    PASS(die_read(walk->handle, &walk->outline->root, source, true, &die));
    uint32_t index = (uint32_t)walk->outline->entries.count;
    outline_reserve(walk->outline, 1);
    *outline_next(walk->outline) = (struct entry){
        .offset = (uint32_t)walk->last_offset,
        .parent = parent,
        .after = index + 1,
        .name = die.name,
        .type = die.type.number,
        .origin = die.origin.number,
        .file = (uint32_t)die_number(&die, NUMBER_FILE, UINT32_MAX),
        .line = (uint32_t)die_number(&die, NUMBER_LINE, 0),
        .tag = (uint16_t)die.tag,
        .flags = (uint16_t)((die.flags & DIE_DECLARATION ? ENTRY_DECLARATION : 0) |
                            (die.flags & DIE_ARTIFICIAL ? ENTRY_ARTIFICIAL : 0) |
                            (die_number(&die, NUMBER_VIRTUALITY, 0) ? ENTRY_VIRTUAL : 0) |
                            (die.flags & DIE_DEFAULT_ARGUMENT ? ENTRY_IS_DEFAULT_ARGUMENT : 0) |
                            (die.second_name ? ENTRY_HAS_LINKAGE_NAME : 0) |
                            (die_has(&die, NUMBER_CONSTANT) ? ENTRY_HAS_CONSTANT : 0) |
                            (die.tag == DW_TAG_variable && die.location.size &&
                                     operation_starts_global(*die.location.data)
                                 ? ENTRY_HAS_ADDRESS
                                 : 0)),
        .type_class = (uint8_t)die.type.class,
        .origin_class = (uint8_t)die.origin.class,
    };
    outline_append(walk->outline, tag_is_landmark(die.tag), tag_is_wrapper(die.tag));
    return NULL;
}

// Replaces the innermost DIE by its next sibling, closing the levels that have none.
static struct error *advance(struct walk *walk)
{
    for (; walk->levels.count > 0; walk->levels.count--) {
        struct level *level = VECTOR_LAST(&walk->levels);
        Dwarf_Error failure = NULL;
        Dwarf_Die sibling = NULL;
        int status = walk->levels.count == 1
                         ? DW_DLV_NO_ENTRY
                         : dwarf_siblingof_b(walk->handle->debug, level->die, walk->handle->is_info,
                                             &sibling, &failure);

        if (status == DW_DLV_ERROR)
            return handle_error(walk->handle, status, failure);
        dwarf_dealloc_die(level->die);
        level->die = sibling;
        if (status == DW_DLV_OK)
            return NULL;
        outline_leave(walk->outline, level->enclosing);
    }
    return NULL;
}

static struct error *visit(struct walk *walk)
{
    struct level level = *VECTOR_LAST(&walk->levels);
    Dwarf_Off previous = walk->last_offset;
    Dwarf_Error failure = NULL;
    Dwarf_Die child = NULL;
    Dwarf_Half tag = 0;
    int status = dwarf_dieoffset(level.die, &walk->last_offset, &failure);

    if (status == DW_DLV_OK)
        status = dwarf_tag(level.die, &tag, &failure);
    PASS(handle_error(walk->handle, status, failure));
    if (walk->last_offset <= previous || walk->last_offset >= walk->handle->unit->bytes.size)
        return error_damaged("an entry's sibling lies before it");

    struct entry *parent = &walk->outline->entries.items[level.enclosing];
    bool is_kept = outline_kept_roles(walk->outline, parent) >> die_role(tag) & 1;
    if (die_role(tag) == ROLE_TEMPLATE_PARAMETER)
        outline_note_template(walk->outline, level.enclosing);
    if (is_kept)
        PASS(add_entry(walk, level.die, level.enclosing));
    status = dwarf_child(level.die, &child, &failure);
    if (status == DW_DLV_NO_ENTRY)
        return advance(walk);
    PASS(handle_error(walk->handle, status, failure));
    if (is_kept) {
        outline_enter(walk->outline, VECTOR_LAST(&walk->outline->entries));
        level.enclosing = (uint32_t)walk->outline->entries.count - 1;
    }
    VECTOR_PUSH(&walk->levels, (struct level){child, level.enclosing});
    return NULL;
}

struct error *walk_unit(const struct unit *unit, struct outline *outline)
{
    AUTO(handle_close) struct handle *handle = NULL;
    Dwarf_Error failure = NULL;
    Dwarf_Die root = NULL;

    PASS(outline_begin(outline, unit));
    PASS(handle_open(unit, NULL, &handle));
    int status = dwarf_siblingof_b(handle->debug, NULL, handle->is_info, &root, &failure);
    PASS(handle_error(handle, status, failure));

    struct walk walk = {.handle = handle, .outline = outline};
    struct error *error = NULL;
    VECTOR_PUSH(&walk.levels, (struct level){root, 0});
    while (!error && walk.levels.count > 0)
        error = visit(&walk);
    VECTOR_EACH (level, &walk.levels)
        dwarf_dealloc_die(level->die);
    VECTOR_FREE(&walk.levels);
    if (!error)
        outline_finish(outline);
    return error;
}
