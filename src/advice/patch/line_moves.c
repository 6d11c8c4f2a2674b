// The members that stay are landmarks. Between two of them there may be labels, functions and
// directives, so a mover has two places to go, and takes the first that is safe:
//
//     char kind;
//                        <- just after the stayer above
//   private:
//                        <- or just before the one below
//     long id;
#include "advice/patch/line_moves.h"

#include "advice/patch/crossing.h"

struct line_mover {
    const struct class_body *body;
    pending_edit_list *edits;
    uint32_t *present_positions; // of the members, in the new order
    struct map taken_blanks;     // lines that go with some mover
};

static bool is_free_blank(const struct line_mover *mover, uint32_t line)
{
    const struct source_line *found = line_at(mover->body->file, line);

    return !found->has_code && !found->has_comment && !map_has(&mover->taken_blanks, line);
}

// A member that is a paragraph of its own takes one blank line along, so that two do not meet where
// it was, and so does one whose comment a blank line sets off. Returns that line, or 0.
static uint32_t take_blank(struct line_mover *mover, const struct statement *statement,
                           struct line_range lines)
{
    const struct source_file *file = mover->body->file;
    bool is_first = token_is_any(file, statement->first - 1, "{ :") &&
                    token_at(file, statement->first - 1)->line == lines.first - 1;
    bool is_last = token_is(file, statement->last + 1, "}") &&
                   token_at(file, statement->last + 1)->line == lines.last + 1;
    bool has_above = is_free_blank(mover, lines.first - 1);
    bool has_below = is_free_blank(mover, lines.last + 1);
    uint32_t blank = 0;

    if (has_above && (has_below || is_last || lines.first < token_at(file, statement->first)->line))
        blank = lines.first - 1;
    else if (has_below && (is_first || map_has(&mover->taken_blanks, lines.first - 1)))
        blank = lines.last + 1;
    if (blank)
        map_add(&mover->taken_blanks, blank);
    return blank;
}

static void move_lines(struct line_mover *mover, struct line_range lines, uint32_t before_line)
{
    struct source_file *file = mover->body->file;
    uint32_t start = line_at(file, lines.first)->start;
    uint32_t end = line_at(file, lines.last + 1)->start;
    uint32_t to = line_at(file, before_line)->start;

    VECTOR_PUSH(mover->edits, (struct pending_edit){file, {start, end, 0, 0, 0}});
    VECTOR_PUSH(mover->edits, (struct pending_edit){file, {to, to, start, end, 0}});
}

// Puts the member at present position `moved` next to the one at `stayer`.
static const char *move_beside(struct line_mover *mover, uint32_t moved, uint32_t stayer,
                               bool goes_after)
{
    const struct class_body *body = mover->body;
    const struct written_member *member = &body->members.items[moved];
    const struct written_member *landmark = &body->members.items[stayer];
    const char *obstacle = check_crossing(body, moved, landmark->statement + goes_after);

    if (obstacle)
        return obstacle;
    if (member->member->access != landmark->member->access)
        return arena_printf(body->arena, "moving `%s` would change its access",
                            class_body_label(body, moved));

    const struct statement *statement = &body->statements.items[member->statement];
    struct line_range lines = lines_of_statement(body->file, statement);
    struct line_range beside =
        lines_of_statement(body->file, &body->statements.items[landmark->statement]);
    uint32_t to = goes_after ? beside.last + 1 : beside.first;
    uint32_t blank = take_blank(mover, statement, lines);

    if (blank && goes_after)
        move_lines(mover, (struct line_range){blank, blank}, to);
    move_lines(mover, lines, to);
    if (blank && !goes_after)
        move_lines(mover, (struct line_range){blank, blank}, to);
    return NULL;
}

// Places the movers at new positions `first` to `end`, which have no stayer between them.
static const char *move_run(struct line_mover *mover, size_t first, size_t end)
{
    const uint32_t *present = mover->present_positions;
    bool goes_after = first > 0;

    for (size_t i = first; i < end; i++) {
        const char *obstacle =
            goes_after ? move_beside(mover, present[i], present[first - 1], true) : NULL;

        goes_after &= !obstacle;
        if (goes_after)
            continue;
        if (end == mover->body->members.count)
            return obstacle;

        const char *second_obstacle = move_beside(mover, present[i], present[end], false);
        if (second_obstacle)
            return obstacle ? obstacle : second_obstacle;
    }
    return NULL;
}

// Two movers can trade places without either passing the old place of the other.
static const char *check_movers(const struct line_mover *mover, const struct reordering *order)
{
    const uint32_t *present = mover->present_positions;
    const char *obstacle = NULL;

    for (size_t i = 0; i < order->count; i++)
        for (size_t k = i + 1; !obstacle && order->members[i].is_moved && k < order->count; k++)
            if (order->members[k].is_moved && present[i] > present[k])
                obstacle = check_exchange(mover->body, present[i],
                                          mover->body->members.items[present[k]].statement);
    return obstacle;
}

const char *plan_line_moves(const struct class_body *body, const struct reordering *order,
                            pending_edit_list *edits)
{
    AUTO(free) uint32_t *present = xcalloc(order->count, sizeof *present);
    struct line_mover mover = {body, edits, present, {0}};
    const char *obstacle = NULL;

    for (uint32_t i = 0; i < body->members.count; i++)
        present[body->members.items[i].new_position] = i;
    for (size_t first = 0, end; !obstacle && first < order->count; first = end + 1) {
        for (end = first; end < order->count && order->members[end].is_moved;)
            end++;
        obstacle = move_run(&mover, first, end);
    }
    map_free(&mover.taken_blanks);
    return obstacle ? obstacle : check_movers(&mover, order);
}
