// Finds a listing's gaps. Each struct is searched by itself, so that an arm's holes are found
// although other arms use those bytes:
//
//   union { struct { char kind; int length; }; short code; long raw; }
//
//     kind, length   k...llll     a hole of 3 bytes, in this arm
//     code           cc......     a tail of 6 bytes, in this arm
//     raw            rrrrrrrr
#include "report/listing.h"

struct gap_search {
    struct arena *arena;
    span_list used; // by any arm
    const span_list *uncertain;
};

typedef VECTOR(struct listing_row) listing_rows;

static bool is_placed(const struct listing_row *row)
{
    return row->start != UNKNOWN && row->bits != UNKNOWN;
}

static bool has_placed_body(const struct listing_row *row)
{
    return row->closing && !row->is_elsewhere && row->start != UNKNOWN;
}

// How far to look into rows for the bits that they use.
enum reach {
    INTO_BASES,
    INTO_ANONYMOUS,
    INTO_ALL,
};

static void add_used_bits(const struct listing_row *box, enum reach reach, span_list *used)
{
    ARRAY_EACH (row, box->rows, box->row_count) {
        bool opens = has_placed_body(row) && (row->kind == LISTING_BASE || reach == INTO_ALL ||
                                              (reach == INTO_ANONYMOUS && !row->is_named));

        if (row->is_twin || row->kind == LISTING_HOLE || row->kind == LISTING_TAIL)
            continue;
        if (opens)
            add_used_bits(row, reach, used);
        if (is_placed(row) && row->kind != LISTING_VARIANT &&
            (!opens || row->body_bits < row->bits))
            spans_add(used, row->start + (opens ? row->body_bits : 0), row->start + row->bits);
    }
}

// Where the rows in hand stand.
struct scope {
    const span_list *live; // the bits of all that is live along with them
    bool is_arm;
};

// The bits at the ends of a gap get rows of their own.
static void add_gap_rows(const struct gap_search *search, struct bit_span gap, bool is_tail,
                         listing_rows *rows)
{
    uint64_t first = MIN(align_up(gap.start, 8), gap.end);
    uint64_t edges[] = {gap.start, first, MAX(gap.end / 8 * 8, first), gap.end};

    if (edges[1] == edges[2])
        edges[1] = edges[2] = gap.end;
    for (size_t i = 0; i < 3; i++)
        if (edges[i] < edges[i + 1])
            VECTOR_PUSH(rows, (struct listing_row){
                                  .kind = is_tail && i == 1 ? LISTING_TAIL : LISTING_HOLE,
                                  .start = edges[i],
                                  .bits = edges[i + 1] - edges[i],
                                  .is_bit_field = i != 1,
                                  .is_in_arm = spans_overlap(&search->used, edges[i], edges[i + 1]),
                              });
}

// C++ lets one part move into the gaps of another, so what lies between two rows may be in use.
static void add_gap(const struct gap_search *search, struct scope scope, struct bit_span range,
                    bool is_tail, listing_rows *rows)
{
    AUTO(free) span_list certain = {0};
    AUTO(free) span_list unused = {0};

    if (range.start >= range.end || range.end == UNKNOWN)
        return;
    spans_subtract(search->uncertain, range, &certain);
    VECTOR_EACH (piece, &certain)
        spans_subtract(scope.is_arm ? scope.live : &search->used, *piece, &unused);
    VECTOR_EACH (gap, &unused)
        add_gap_rows(search, *gap, is_tail && gap->end == range.end, rows);
}

static void search_box(const struct gap_search *search, struct listing_row *box,
                       struct scope scope);

// Returns where the last row ends, or UNKNOWN.
static uint64_t search_sequence(const struct gap_search *search, const struct listing_row *box,
                                struct scope scope, listing_rows *rows)
{
    uint64_t end = box->start;

    ARRAY_EACH (row, box->rows, box->row_count) {
        // An empty base may lie anywhere, and says nothing of what is before it.
        if (row->kind != LISTING_BASE || row->bits != 0) {
            add_gap(search, scope, (struct bit_span){end, row->start}, false, rows);
            end = !is_placed(row) ? UNKNOWN : MAX(end == UNKNOWN ? 0 : end, row->start + row->bits);
        }
        search_box(search, row, scope);
        VECTOR_PUSH(rows, *row);
    }
    return end;
}

static uint64_t search_arms(const struct gap_search *search, const struct listing_row *box,
                            listing_rows *rows)
{
    AUTO(free) span_list discriminant = {0};
    uint64_t end = box->start;

    ARRAY_EACH (row, box->rows, box->row_count) {
        end = is_placed(row) ? MAX(end, row->start + row->bits) : UNKNOWN;
        if (row->kind == LISTING_HIDDEN && is_placed(row))
            spans_add(&discriminant, row->start, row->start + row->bits);
    }
    ARRAY_EACH (row, box->rows, box->row_count) {
        search_box(search, row, (struct scope){&discriminant, true});
        // An arm of no size is a marker or a flexible array, and no alternative to the others.
        if (row->kind == LISTING_MEMBER && end != UNKNOWN && row->bits)
            row->arm_tail = (struct bit_span){row->start + row->bits, end};
        // A variant without fields needs no body to say that all after the discriminant is unused.
        if (row->kind == LISTING_VARIANT && !row->closing && end != UNKNOWN)
            row->arm_tail =
                (struct bit_span){discriminant.count ? discriminant.items[0].end : row->start, end};
        VECTOR_PUSH(rows, *row);
    }
    return end;
}

static void search_box(const struct gap_search *search, struct listing_row *box, struct scope scope)
{
    AUTO(free) listing_rows rows = {0};
    AUTO(free) span_list live = {0};

    if (!has_placed_body(box))
        return;
    if (box->kind != LISTING_BASE && scope.is_arm) {
        ARRAY_EACH (span, scope.live->items, box->kind == LISTING_VARIANT ? scope.live->count : 0)
            VECTOR_PUSH(&live, *span);
        add_used_bits(box, INTO_BASES, &live);
        spans_merge(&live);
        scope.live = &live;
    }

    uint64_t end = box->has_arms ? search_arms(search, box, &rows)
                                 : search_sequence(search, box, scope, &rows);
    if (box->body_bits != UNKNOWN)
        add_gap(search, scope, (struct bit_span){end, box->start + box->body_bits}, true, &rows);
    box->rows = ARENA_COPY_VECTOR(search->arena, &rows);
    box->row_count = rows.count;
}

void listing_add_gaps(struct listing *listing, span_list *uncertain, struct arena *arena)
{
    struct gap_search search = {.arena = arena, .uncertain = uncertain};

    spans_merge(uncertain);
    add_used_bits(&listing->whole, INTO_ALL, &search.used);
    spans_merge(&search.used);
    search_box(&search, &listing->whole, (struct scope){&search.used, false});
    VECTOR_FREE(&search.used);
}

struct padding listing_count_padding(const struct listing *listing)
{
    AUTO(free) span_list used = {0};

    add_used_bits(&listing->whole, INTO_ANONYMOUS, &used);
    spans_merge(&used);
    return spans_count_padding(&used, listing->size);
}

void text_add_commented(struct text *text, const char *name)
{
    for (; *name; name++) {
        text_add_char(text, *name);
        if (starts_with(name, "*/") || starts_with(name, "/*"))
            text_add_char(text, '\\');
    }
}
