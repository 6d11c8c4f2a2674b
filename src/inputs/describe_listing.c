// Turns a layout's rows into the nested rows of a listing.
//
// A type that the source gave no name is written out in place, so its layout is listed there too,
// moved to the member's offset. Bodies are finished from the inside out, since the attributes that
// an inner record needs (see layout/reproduce.h) decide how the outer one must place it.
#include "inputs/describe_listing.h"

#include "advice/declaration.h"
#include "inputs/listing_syntax.h"
#include "layout/extent.h"
#include "layout/gaps.h"

enum {
    MAX_POINTERS_FOLLOWED = 4, // to nameless structs, which damaged input can make a cycle of
    MAX_EXPANDED_DEPTH = 32,   // deeper lines would be nothing but indentation
};

struct lister {
    struct syntax syntax;
    bool expands, is_under_pragma;
    size_t row_count;
    unsigned array_count;
    span_list uncertain;
    struct map defined_enums;
    bool is_inexact, needs_pragma;
};

// Where a layout's rows are listed.
struct site {
    uint64_t shift;    // in bits, added modulo 2^64 to their positions; or UNKNOWN
    unsigned pointers; // that were followed to get here, which leave the object
    unsigned expanded; // classes with a name that were opened to get here
    bool is_borrowed;  // from a type with a name, whose own definition has its enumerators
    bool is_comment;   // in a base
};

// The rows of one record, while they are listed.
struct body {
    const struct shape *shape;
    VECTOR(struct listing_row) rows;
    VECTOR(struct planned_member) members; // one for each LISTING_MEMBER among the rows
    enum access access;
};

// What the enclosing row needs to know of a finished body.
struct finished_body {
    const char *attributes;
    align_set align;
};

static uint64_t in_bits(uint64_t bytes)
{
    return bytes == UNKNOWN ? UNKNOWN : 8 * bytes;
}

static uint64_t position_at(struct site site, uint64_t bit)
{
    return bit == UNKNOWN || site.shift == UNKNOWN ? UNKNOWN : bit + site.shift;
}

static struct body body_new(const struct shape *shape)
{
    return (struct body){.shape = shape,
                         .access =
                             shape->record->kind == RECORD_CLASS ? ACCESS_PRIVATE : ACCESS_PUBLIC};
}

// Only C's rules are replayed, so a class that has more than members is written as it is stated.
static bool can_be_planned(const struct body *body, uint64_t size)
{
    ARRAY_EACH (member, body->members.items, body->members.count)
        if (member->start == UNKNOWN || member->bits == UNKNOWN || member->unit_size == UNKNOWN)
            return false;
    return is_c_family(body->shape->record->toolchain) && size != UNKNOWN &&
           body->members.count == body->rows.count && !(body->shape->is_empty && size == 1);
}

static void state_alignments(struct body *body)
{
    bool has_alignas = is_c_family(body->shape->record->toolchain);

    VECTOR_EACH (member, &body->members) {
        bool is_raised = has_alignas && member->wanted_align > highest_bit(member->align);

        *member = (struct planned_member){.align = member->align,
                                          .aligned = is_raised ? member->wanted_align : 0};
    }
}

// Hands the body's rows to `box`, and frees the rest.
static struct finished_body finish_body(struct lister *lister, struct body *body, struct site site,
                                        uint64_t size, struct listing_row *box)
{
    const struct record *record = body->shape->record;
    struct record_plan plan = {.shape = body->shape,
                               .size = size,
                               .members = body->members.items,
                               .count = body->members.count,
                               .array_count = &lister->array_count,
                               .is_under_pragma = lister->is_under_pragma,
                               .is_nested = record != lister->syntax.record};
    bool is_planned =
        !site.is_comment && can_be_planned(body, size) && plan_record(&plan, lister->syntax.arena);
    size_t next = 0;

    if (!is_planned)
        state_alignments(body);
    lister->needs_pragma |= is_planned && plan.needs_pragma;
    lister->is_inexact |= !is_planned && record->toolchain->language == LANGUAGE_C;
    VECTOR_EACH (row, &body->rows)
        if (row->kind == LISTING_MEMBER && next < body->members.count)
            syntax_finish_member(&lister->syntax, &body->members.items[next++], row);
    box->rows = ARENA_COPY_VECTOR(lister->syntax.arena, &body->rows);
    box->row_count = body->rows.count;
    box->last_filler = is_planned ? plan.filler : NULL;
    box->has_arms = record->kind == RECORD_UNION || record->variant_count;
    lister->row_count += body->rows.count;
    VECTOR_FREE(&body->rows);
    VECTOR_FREE(&body->members);
    return (struct finished_body){
        syntax_attributes(&lister->syntax, body->shape, is_planned ? &plan : NULL),
        is_planned ? plan.align : body->shape->align};
}

static void add_row(struct lister *lister, struct body *body, const struct row *row,
                    struct site site);

static struct finished_body list_body(struct lister *lister, const struct shape *shape,
                                      const struct row *rows, size_t count, struct site site,
                                      struct listing_row *box)
{
    uint64_t size = shape->record->size;
    struct body body = body_new(shape);

    ARRAY_EACH (row, rows, count)
        add_row(lister, &body, row, site);
    return finish_body(lister, &body, site, size, box);
}

// Where something may be hiding in a gap, only the layout's own padding is sure to be unused. The
// byte of an empty class is no gap either.
static void note_uncertain_bits(struct lister *lister, const struct layout *layout, uint64_t start)
{
    AUTO(free) span_list padding = {0};
    AUTO(free) span_list rest = {0};

    if (start == UNKNOWN || (layout->padding.bits != UNKNOWN && !layout->shape->is_empty))
        return;
    list_padding_rows(layout->rows, layout->row_count, &padding);
    spans_merge(&padding);
    spans_subtract(
        &padding, (struct bit_span){0, 8 * MIN(layout->shape->record->size, MAX_TYPE_SIZE)}, &rest);
    VECTOR_EACH (span, &rest)
        spans_add(&lister->uncertain, start + span->start, start + span->end);
}

static const char *closing_bracket(const struct lister *lister, const struct shape *shape)
{
    return syntax_is_tuple(&lister->syntax, shape->record) ? ")" : "}";
}

// Gives a member the body of `shape`, which is its type, or with `core` a nameless part of its
// type. Returns the alignment of the record as it is written; 0 if it has no layout.
static align_set open_member(struct lister *lister, const struct row *row, const struct type *core,
                             struct site site, struct listing_row *out)
{
    const struct syntax *syntax = &lister->syntax;
    const struct type *type = row->member->type;
    const struct shape *shape = core ? shape_of_type(&syntax->inputs->shapes, core) : row->shape;
    bool is_pointed_to = core && type_innermost(type) != core;
    struct finished_body finished;

    site.is_borrowed |= !core;
    site.expanded += !core;
    site.pointers += is_pointed_to;
    if (row_is_box(row)) {
        finished = list_body(lister, shape, row->rows, row->row_count, site, out);
    } else {
        bool may_open =
            shape && site.pointers <= MAX_POINTERS_FOLLOWED && lister->row_count <= MAX_INNER_ROWS;
        const struct layout *layout =
            may_open ? layout_of_part(&syntax->inputs->layouts, shape, syntax->arena) : NULL;

        if (!layout)
            return 0;
        site.shift = is_pointed_to ? UNKNOWN : out->start;
        note_uncertain_bits(lister, layout, site.shift);
        finished = list_body(lister, shape, layout->rows, layout->row_count, site, out);
    }

    struct declarator declarator = core ? syntax_declarator(syntax, row->member, core)
                                        : syntax_expanded_declarator(syntax, row->member);
    const char *name = core ? NULL : type->name ? type->name : shape->record->name;
    out->text = arena_printf(syntax->arena, "%s%s", declarator.before,
                             syntax_opening(syntax, shape->record, name));
    out->closing = arena_printf(syntax->arena, "%s%s%s", closing_bracket(lister, shape),
                                finished.attributes, declarator.after);
    out->is_elsewhere = is_pointed_to || (out->bits == 0 && shape->record->size != 0);
    out->body_bits = in_bits(shape->record->size);
    return finished.align;
}

// Returns the alignment of the member's type as it is written.
static align_set write_member(struct lister *lister, const struct row *row, struct site site,
                              struct listing_row *out)
{
    const struct syntax *syntax = &lister->syntax;
    const struct type *type = row->member->type;
    const struct type *core = is_c_family(type->toolchain) ? nameless_core(type) : NULL;
    bool expands = lister->expands && row->shape && !row->shape->is_empty && !site.pointers &&
                   row->offset != UNKNOWN && row->size && site.expanded < MAX_EXPANDED_DEPTH;
    align_set declared = type_align(&syntax->inputs->shapes, type);

    if (core && core->kind == TYPE_ENUM) {
        syntax_write_enum(syntax, core, syntax_declarator(syntax, row->member, core),
                          !site.is_borrowed && map_add(&lister->defined_enums, (uintptr_t)core),
                          out);
        out->is_elsewhere = true;
        return declared;
    }

    align_set opened =
        core || expands || row_is_box(row) ? open_member(lister, row, core, site, out) : 0;
    if (opened) {
        while (type_bare(type)->kind == TYPE_ARRAY)
            type = type_bare(type)->target;
        return type_bare(type)->kind == TYPE_RECORD ? opened : declared;
    }

    struct declarator declarator = syntax_declarator(syntax, row->member, core);
    out->text = !core ? declarator.before
                      : arena_printf(syntax->arena, "%s%s { /* not shown */ }%s", declarator.before,
                                     record_kind_name(core->record_kind), declarator.after);
    lister->is_inexact |= core && type_innermost(type) == core;
    return declared;
}

static void add_member(struct lister *lister, struct body *body, const struct row *row,
                       struct site site)
{
    static const char *const labels[] = {[ACCESS_PUBLIC] = "public:",
                                         [ACCESS_PROTECTED] = "protected:",
                                         [ACCESS_PRIVATE] = "private:"};
    const struct member *member = row->member;
    const struct type *bare = type_bare(member->type);
    struct listing_row out = {
        .kind = LISTING_MEMBER,
        .start = position_at(site, row->bit_offset),
        .bits = member->bit_size ? member->bit_size : in_bits(row->size),
        .is_bit_field = member->bit_size != 0,
        .is_named = !row_is_box(row),
        .is_twin = row->is_twin,
    };
    align_set align = write_member(lister, row, site, &out);
    align_set declared = type_align(&lister->syntax.inputs->shapes, member->type);

    if (lister->syntax.language == LANGUAGE_CXX && member->access != body->access)
        out.label = labels[body->access = member->access];
    VECTOR_PUSH(&body->rows, out);
    VECTOR_PUSH(&body->members,
                (struct planned_member){
                    .start = member->bit_offset,
                    .bits = out.bits,
                    .unit_size = member->bit_size ? MAX(row->size, 1) : 0,
                    .align = align,
                    .wanted_align = MAX(member->stated_align, lowest_bit(declared)),
                    .is_anonymous = !member->name,
                    .is_flexible = bare->kind == TYPE_ARRAY && bare->count == UNKNOWN,
                });
}

static void write_base(struct lister *lister, const struct row *row, struct site site,
                       struct listing_row *out)
{
    out->kind = LISTING_BASE;
    out->note = row->shape ? NULL : "no definition";
    out->closing = row->row_count ? "}" : NULL;
    out->text = arena_printf(lister->syntax.arena, "%sbase %s%s",
                             row->kind == ROW_VIRTUAL_BASE ? "virtual " : "",
                             syntax_readable(&lister->syntax, row->name), out->closing ? " {" : "");
    site.is_comment = site.is_borrowed = true;
    if (row->shape && out->closing)
        list_body(lister, row->shape, row->rows, row->row_count, site, out);
}

static void write_variant(struct lister *lister, const struct row *row, struct site site,
                          struct listing_row *out)
{
    struct arena *arena = lister->syntax.arena;

    out->kind = LISTING_VARIANT;
    out->note =
        row->variant->value ? arena_printf(arena, "discriminant %s", row->variant->value) : NULL;
    if (!row->row_count) {
        out->text = arena_printf(arena, "%s,", row->name);
        return;
    }
    out->text = syntax_opening(&lister->syntax, row->shape->record, row->name);
    out->closing = arena_printf(arena, "%s,", closing_bracket(lister, row->shape));
    list_body(lister, row->shape, row->rows, row->row_count, site, out);
}

static void add_row(struct lister *lister, struct body *body, const struct row *row,
                    struct site site)
{
    struct listing_row out = {.kind = LISTING_HIDDEN,
                              .start = position_at(site, in_bits(row->offset)),
                              .bits = in_bits(row->size),
                              .body_bits = in_bits(row->size)};

    if (row->kind == ROW_PADDING)
        return;
    if (row->kind == ROW_MEMBER && row->member != body->shape->record->discriminant) {
        add_member(lister, body, row, site);
        return;
    }
    if (row->kind == ROW_VARIANT)
        write_variant(lister, row, site, &out);
    else if (row_is_box(row))
        write_base(lister, row, site, &out);
    else if (row->kind == ROW_VTORDISP)
        out.text = arena_printf(lister->syntax.arena, "{vtordisp} for %s", row->name);
    else
        out.text = row->member ? row->name : hidden_field_name(row->kind);
    VECTOR_PUSH(&body->rows, out);
}

// The bases and hidden pointers stay, the members take their new places, and the virtual bases
// follow them.
static struct finished_body list_in_new_order(struct lister *lister, const struct layout *layout,
                                              const struct report_reorder *reorder,
                                              struct listing_row *whole)
{
    const struct record *record = layout->shape->record;
    AUTO(free) const struct row **by_index = xcalloc(record->member_count, sizeof(void *));
    struct body body = body_new(layout->shape);

    ARRAY_EACH (row, layout->rows, layout->row_count)
        if (row->kind == ROW_MEMBER)
            by_index[row->member - record->members] = row;
        else if (row->kind != ROW_VIRTUAL_BASE && row->kind != ROW_VTORDISP)
            add_row(lister, &body, row, (struct site){0});
    ARRAY_EACH (placed, reorder->members, reorder->count) {
        struct row row = *by_index[placed->index];
        // An anonymous member's own rows have their old positions, and move with it.
        struct site site = {.shift = placed->bit_offset - row.bit_offset};

        add_member(lister, &body, &row, site);
        VECTOR_LAST(&body.rows)->is_moved = placed->is_moved;
        VECTOR_LAST(&body.members)->start = placed->bit_offset;
    }
    ARRAY_EACH (row, layout->rows, layout->row_count) {
        struct site site = {0};

        if (row->kind != ROW_VIRTUAL_BASE)
            continue;
        ARRAY_EACH (base, reorder->virtual_bases, reorder->virtual_base_count)
            if (strings_equal(base->name, row->name))
                site.shift = 8 * (base->offset - row->offset);
        add_row(lister, &body, row, site);
    }
    return finish_body(lister, &body, (struct site){0}, reorder->size, whole);
}

static const struct listing *list_type(struct lister *lister, const struct layout *layout,
                                       const struct report *report)
{
    const struct shape *shape = layout->shape;
    struct arena *arena = lister->syntax.arena;
    struct listing *listing = ARENA_NEW(arena, struct listing);
    struct listing_row *whole = &listing->whole;

    listing->is_reordered = report->reorder && report->reorder->count;
    listing->is_under_pragma = lister->is_under_pragma;
    listing->size = listing->is_reordered ? report->reorder->size : report->size;
    whole->bits = whole->body_bits = in_bits(listing->size);
    note_uncertain_bits(lister, layout, 0);

    struct finished_body finished =
        listing->is_reordered
            ? list_in_new_order(lister, layout, report->reorder, whole)
            : list_body(lister, shape, layout->rows, layout->row_count, (struct site){0}, whole);
    syntax_enclose_type(&lister->syntax, shape, report->name, finished.attributes, whole);
    if (lister->is_inexact)
        whole->note = "as it is written here, it does not compile to this layout";
    listing->padding = listing->is_reordered ? listing_count_padding(listing) : report->padding;
    listing_add_gaps(listing, &lister->uncertain, arena);
    VECTOR_FREE(&lister->uncertain);
    map_free(&lister->defined_enums);
    return listing;
}

// The pragma reaches every record inside it, so if one needs it, all are planned again. It also
// makes a declaration mean the same with and without -fpack-struct.
void describe_listing(struct inputs *inputs, const struct layout *layout, bool expands,
                      struct report *report, struct arena *arena)
{
    struct syntax syntax = {inputs, layout->shape->record, report->language, arena};
    struct lister plain = {.syntax = syntax, .expands = expands};
    struct lister packed = {.syntax = syntax, .expands = expands, .is_under_pragma = true};

    report->listing = list_type(&plain, layout, report);
    if (plain.needs_pragma || layout->shape->record->toolchain->max_field_align)
        report->listing = list_type(&packed, layout, report);
}
