#include "binary/pdb/msf.h"

#include "base/cursor.h"

enum {
    MIN_BLOCK_SIZE = 512,
    MAX_BLOCK_SIZE = 65536,
    NUMBER_SIZE = 4,
};

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\032DS";

bool msf_recognize(struct bytes bytes)
{
    return bytes_start_with(bytes, magic, sizeof magic);
}

static uint64_t block_count(const struct msf *msf, uint64_t size)
{
    return (size + msf->block_size - 1) / msf->block_size;
}

static uint64_t block_start(const struct msf *msf, struct msf_stream stream, uint64_t index)
{
    return msf->block_size *
           load_unsigned(stream.blocks.data + NUMBER_SIZE * index, NUMBER_SIZE, false);
}

// Takes the numbers of a stream's blocks. A stream could name one block over and over, so its size
// is checked too.
static bool take_blocks(const struct msf *msf, struct cursor *numbers, struct msf_stream *stream)
{
    uint64_t count = block_count(msf, stream->size);

    stream->blocks = cursor_bytes(numbers, NUMBER_SIZE * count);
    if (numbers->failed || stream->size > msf->file.size)
        return false;
    for (uint64_t i = 0; i < count; i++)
        if (!bytes_hold(msf->file, block_start(msf, *stream, i),
                        MIN(msf->block_size, stream->size - i * msf->block_size)))
            return false;
    return true;
}

static struct bytes join_blocks(const struct msf *msf, struct msf_stream stream, uint64_t size,
                                struct arena *arena)
{
    uint64_t count = block_count(msf, size);
    uint64_t in_a_row = 1;

    if (size == 0)
        return (struct bytes){0};

    uint64_t first = block_start(msf, stream, 0);
    while (in_a_row < count &&
           block_start(msf, stream, in_a_row) == first + in_a_row * msf->block_size)
        in_a_row++;
    if (in_a_row == count)
        return bytes_slice(msf->file, first, size);

    uint8_t *copy = arena_alloc(arena, size);
    for (uint64_t i = 0, done = 0; i < count; i++, done += msf->block_size)
        memcpy(copy + done, msf->file.data + block_start(msf, stream, i),
               MIN(msf->block_size, size - done));
    return (struct bytes){copy, size};
}

static struct error *read_directory(struct msf *msf, struct bytes bytes, struct arena *arena)
{
    struct cursor directory = cursor_at(bytes, 0, false);
    uint32_t count = cursor_u32(&directory);
    struct cursor sizes =
        cursor_at(cursor_bytes(&directory, NUMBER_SIZE * (uint64_t)count), 0, false);

    if (directory.failed)
        return error_damaged("the PDB's directory of streams is cut short");
    msf->stream_count = count;
    msf->streams = ARENA_ARRAY(arena, struct msf_stream, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = cursor_u32(&sizes);

        msf->streams[i].size = size == UINT32_MAX ? 0 : size; // a deleted stream
        if (!take_blocks(msf, &directory, &msf->streams[i]))
            return error_damaged("truncated: the PDB's stream %u runs past the end of the file", i);
    }
    return NULL;
}

struct error *msf_open(struct bytes file, struct arena *arena, struct msf *msf)
{
    struct cursor superblock = cursor_at(file, sizeof magic, false);

    *msf = (struct msf){.file = file, .block_size = cursor_u32(&superblock)};
    cursor_skip(&superblock, 8); // the map of free blocks, and the count of blocks
    struct msf_stream directory = {.size = cursor_u32(&superblock)};
    cursor_skip(&superblock, 4);
    if (superblock.failed)
        return error_damaged("truncated: the PDB's header is cut short");
    if (!is_power_of_two(msf->block_size) || msf->block_size < MIN_BLOCK_SIZE ||
        msf->block_size > MAX_BLOCK_SIZE)
        return error_damaged("the PDB's block size of %u is invalid", msf->block_size);

    // The block map is one block in all but the largest files, whose superblock lists several.
    struct msf_stream map = {.size = (uint32_t)(NUMBER_SIZE * block_count(msf, directory.size))};
    if (take_blocks(msf, &superblock, &map)) {
        struct cursor numbers = cursor_at(join_blocks(msf, map, map.size, arena), 0, false);

        if (take_blocks(msf, &numbers, &directory))
            return read_directory(msf, join_blocks(msf, directory, directory.size, arena), arena);
    }
    return error_damaged("truncated: the PDB's directory lies past the end of the file");
}

struct bytes msf_read(const struct msf *msf, uint32_t stream, uint64_t limit, struct arena *arena)
{
    if (stream >= msf->stream_count)
        return (struct bytes){0};
    return join_blocks(msf, msf->streams[stream], MIN(msf->streams[stream].size, limit), arena);
}
