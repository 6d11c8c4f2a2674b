// A file that is nothing but BTF, as /sys/kernel/btf/vmlinux is. It is seen as an image with the
// one section that would hold it in an ELF file. It names no machine; the front end looks for one.
#include "binary/image.h"

bool raw_btf_recognize(struct bytes bytes)
{
    return bytes_start_with(bytes, "\x9f\xeb", 2) || bytes_start_with(bytes, "\xeb\x9f", 2);
}

static struct error *raw_btf_read_headers(struct image *image)
{
    image->target = (struct target){.pointer_size = 8, .big_endian = image->bytes.data[0] == 0xeb};
    return image_add_section(image, (struct section){.name = ".BTF", .size = image->bytes.size}, 0,
                             image->bytes.size);
}

const struct image_format raw_btf_format = {.name = "BTF", .read_headers = raw_btf_read_headers};
