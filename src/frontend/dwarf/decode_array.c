// Arrays (DWARF 5, sections 5.5 and 5.13).
//
// One DIE has a child for each dimension, where the model has a type for each. In C the size is the
// product of the counts and the element's size. Other languages can count from any number, space
// the elements out or pack them, and keep in the record only a descriptor of data that lies
// elsewhere. The size of a descriptor, or of elements that are packed into bits, is known only
// where it is stated.
#include "frontend/dwarf/node.h"

enum {
    MAX_DIMENSIONS = 64,
};

static uint64_t count_between(const struct type *array, int64_t lower, uint64_t upper)
{
    // gcc gives `[0]` an upper bound of -1, as an unsigned number of the target's size.
    uint64_t minus_one = UINT64_MAX >> (64 - 8 * MAX(array->toolchain->target.pointer_size, 4));

    if (array->toolchain->language == LANGUAGE_OTHER ? (int64_t)upper < lower : upper == minus_one)
        return 0;
    return upper - (uint64_t)lower + 1;
}

static void read_count(const struct die *bounds, int usual_lower_bound, struct type *array)
{
    bool knows_lower = die_has(bounds, NUMBER_LOWER_BOUND)
                           ? die_has_constant(bounds, NUMBER_LOWER_BOUND)
                           : usual_lower_bound != NO_LOWER_BOUND;
    int64_t lower = (int64_t)die_number(bounds, NUMBER_LOWER_BOUND, (uint64_t)usual_lower_bound);

    array->count = UNKNOWN;
    if (die_has_constant(bounds, NUMBER_COUNT))
        array->count = bounds->numbers[NUMBER_COUNT]; // clang's -1 for `[]` is UNKNOWN already
    else if (die_has_constant(bounds, NUMBER_UPPER_BOUND) && knows_lower)
        array->count = count_between(array, lower, bounds->numbers[NUMBER_UPPER_BOUND]);
    else // only in a language that is modelled is an array without bounds sure to take no room
        array->has_variable_length = die_has(bounds, NUMBER_COUNT) ||
                                     die_has(bounds, NUMBER_UPPER_BOUND) ||
                                     array->toolchain->language == LANGUAGE_OTHER;
}

static void read_stride(const struct die *die, struct type *array)
{
    uint64_t bits = die_number(die, NUMBER_BIT_STRIDE, 1);
    uint64_t stride = die_number(die, NUMBER_BYTE_STRIDE, bits % 8 ? UNKNOWN : bits / 8);
    uint64_t size;

    if (array->stated_size != UNKNOWN ||
        (!die_has(die, NUMBER_BYTE_STRIDE) && !die_has(die, NUMBER_BIT_STRIDE)))
        return;
    if (stride == UNKNOWN || array->count == UNKNOWN ||
        __builtin_mul_overflow(array->count, stride, &size) || size > MAX_TYPE_SIZE)
        array->has_variable_length = true;
    else
        array->stated_size = size;
}

// Lists the dimensions from the one whose elements are neighbours in memory. Fortran has it first.
static bool list_dimensions(struct decoder *decoder, struct node node, const struct die *die,
                            uint32_t dimensions[MAX_DIMENSIONS], size_t *count)
{
    OUTLINE_EACH_CHILD (child, node.outline, node.index) {
        if (*count == MAX_DIMENSIONS)
            return decoder_fail(decoder, error_damaged("an array has too many dimensions"));
        dimensions[(*count)++] = child;
    }
    if (die_number(die, NUMBER_ORDERING, DW_ORD_row_major) != DW_ORD_col_major)
        for (size_t i = 0; i < *count / 2; i++)
            SWAP(dimensions[i], dimensions[*count - 1 - i]);
    return true;
}

static void read_whole(const struct die *die, struct type *array)
{
    array->stated_size = die_size(die);
    array->stated_align = die_alignment(die);
    array->kind = die->flags & DIE_VECTOR ? TYPE_VECTOR : TYPE_ARRAY;
    array->has_irregular_name = array->kind == TYPE_VECTOR;
}

// Kept out of line so that its DIEs are not on the stack at every level of nesting.
static __attribute__((noinline)) const struct type *
store_dimensions(struct decoder *decoder, struct node node, const struct type *element)
{
    uint32_t dimensions[MAX_DIMENSIONS];
    size_t count = 0;
    struct die die;

    if (!node_read_traits(decoder, node, &die) ||
        !list_dimensions(decoder, node, &die, dimensions, &count))
        return NULL;
    for (size_t i = 0; i < MAX(count, 1); i++) {
        struct type array = node_draft(decoder, node, TYPE_ARRAY);
        struct die bounds = {0};

        if (count && !node_read_traits(decoder, node_at(node, dimensions[i]), &bounds))
            return NULL;
        array.target = element;
        if (i + 1 >= count)
            read_whole(&die, &array);
        read_count(&bounds, node.outline->language->lower_bound, &array);
        read_stride(&bounds, &array);
        if (i == 0)
            read_stride(&die, &array);
        if (die_has(&die, NUMBER_DATA_LOCATION)) {
            array.has_variable_length = true;
            array.stated_size = UNKNOWN;
        }
        element = store_type(decoder->store, &array);
    }
    return element;
}

const struct type *decode_array(struct decoder *decoder, struct node node, enum reach reach)
{
    const struct type *element = decode_type_of(decoder, node, reach);

    return element ? store_dimensions(decoder, node, element) : NULL;
}
