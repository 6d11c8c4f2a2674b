// An image's sections inflated, joined and relocated, and the words that its symbols name.
#include "harness.h"

#include "binary/debug_sections.h"
#include "binary/symbols.h"

static void read_words(struct image *image)
{
    struct symbols *symbols = symbols_new(image, NULL);
    struct pointee pointee;
    int64_t integer;

    VECTOR_EACH (symbol, &symbols->by_address)
        for (uint64_t at = 0; at < MIN(symbol->size, 64) && symbols_has_content(symbols, symbol);
             at += 4) {
            symbols_read_integer(symbols, symbol->address + at, 4, &integer);
            if (symbols_read_pointer(symbols, symbol->address + at, &pointee))
                pointee_is_named(symbols, pointee, symbol->name);
        }
    symbols_free(symbols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(file_release) struct file *file = fuzz_heap_file((struct bytes){data, size});
    AUTO(image_close) struct image *image = NULL;

    if (!succeeded(image_open(file, file->bytes, file->path, &image)))
        return 0;
    for (enum debug_flavor flavor = FLAVOR_PLAIN; flavor <= FLAVOR_EARLY_LTO; flavor++) {
        struct debug_sections sections;

        error_free(debug_sections_load(image, flavor, 1, &sections));
        debug_sections_free(&sections);
    }
    read_words(image);
    return 0;
}
