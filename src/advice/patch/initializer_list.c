// The entries trade places, and the colon, the commas and the line breaks stay, so the list keeps
// whatever style it has:
//
//   Cache() : hits(0),   // so far            Cache() : hits(0),   // so far
//             table(8),  // buckets     ->              full(false),
//             full(false) {}                            table(8) {}  // buckets
#include "advice/patch/initializer_list.h"

#include "advice/patch/initializers.h"

#include <ctype.h>

struct byte_range {
    uint32_t start, end;
};

struct entry {
    size_t member; // its present position
    uint32_t new_position;
    uint32_t first, arguments, last; // tokens
    struct byte_range text;
    struct byte_range above, beside; // its comments: whole lines, and the end of its last line
};

typedef VECTOR(struct entry) entry_list;

struct list_reader {
    const struct class_body *body;
    struct source_file *file;
    uint32_t colon;
    entry_list entries; // those of members
    bool has_directive;
};

static const char *cannot_follow(const struct list_reader *reader, const char *what)
{
    return arena_printf(reader->body->arena, "the initialiser list at %s:%u has %s",
                        reader->file->path, token_at(reader->file, reader->colon)->line, what);
}

// Reads `name(...)`, `Base<T>{...}` or `Bases(args)...`, and returns the token after it; or 0.
static uint32_t read_entry(const struct source_file *file, uint32_t first, struct entry *entry)
{
    uint32_t at = first;

    while (token_is_word(file, at) || token_is_any(file, at, ":: <"))
        at = token_is(file, at, "<")          ? token_after_angles(file, at)
             : token_is(file, at, "decltype") ? token_after(file, at + 1)
                                              : at + 1;
    if (at == first || !token_is_any(file, at, "( {") || !token_at(file, at)->partner)
        return 0;
    *entry = (struct entry){.first = first, .arguments = at, .last = token_at(file, at)->partner};
    return entry->last + 1 + token_is(file, entry->last + 1, "...");
}

static const char *read_entries(struct list_reader *reader)
{
    const struct source_file *file = reader->file;
    uint32_t at = reader->colon + 1;

    while (!token_is(file, at, "{")) {
        struct entry entry;

        if (token_is(file, at, ",") || token_at(file, at)->kind == TOKEN_DIRECTIVE) {
            reader->has_directive |= !token_is(file, at++, ",");
            continue;
        }
        if (!(at = read_entry(file, at, &entry)))
            return cannot_follow(reader, "a macro");
        entry.member = entry.arguments == entry.first + 1
                           ? find_member_position(reader->body, token_text(file, entry.first))
                           : SIZE_MAX;
        if (entry.member != SIZE_MAX) {
            entry.new_position = reader->body->members.items[entry.member].new_position;
            VECTOR_PUSH(&reader->entries, entry);
        } else if (!reader->has_directive &&
                   (reader->entries.count ||
                    (!reader->body->record->base_count &&
                     !spans_equal(token_text(file, entry.first),
                                  class_stem(reader->body->record->name))))) {
            return cannot_follow(reader, "an entry that is no member");
        }
    }
    return NULL;
}

static uint32_t end_of_line(const struct source_file *file, uint32_t line)
{
    uint32_t end = line_at(file, line + 1)->start;

    while (end > line_at(file, line)->start && strchr("\r\n", file->text[end - 1]))
        end--;
    return end;
}

// A /* comment */ between an entry and its comma, on one line, is part of the entry.
static struct byte_range text_of(const struct source_file *file, const struct entry *entry)
{
    const struct token *before = token_at(file, entry->first - 1);
    const struct token *after = token_at(file, entry->last + 1);
    struct byte_range text = {token_at(file, entry->first)->start,
                              token_at(file, entry->last)->end};

    if (before->last_line == token_at(file, entry->first)->line)
        text.start = before->end + (uint32_t)strspn(file->text + before->end, " \t");
    if (after->line == token_at(file, entry->last)->line)
        for (text.end = after->start; isspace((unsigned char)file->text[text.end - 1]);)
            text.end--;
    return text;
}

// Finds the comments round an entry. Returns false where it shares a line with another entry, or
// with the start of a longer comment, so that no comment could be put beside it.
static bool find_comments(const struct list_reader *reader, struct entry *entry)
{
    const struct source_file *file = reader->file;
    uint32_t first_line = token_at(file, entry->first)->line;
    uint32_t last_line = token_at(file, entry->last)->line;
    uint32_t top = first_line;
    uint32_t last_token = entry->last;

    while (top > token_at(file, reader->colon)->line && !line_at(file, top - 1)->has_code &&
           line_at(file, top - 1)->has_comment)
        top--;
    entry->above = (struct byte_range){line_at(file, top)->start, line_at(file, first_line)->start};
    while (token_at(file, last_token + 1)->line == last_line)
        last_token++;
    entry->beside =
        (struct byte_range){token_at(file, last_token)->end, end_of_line(file, last_line)};
    return token_at(file, last_token)->last_line == last_line &&
           !line_at(file, last_line + 1)->starts_in_comment &&
           !line_at(file, top)->starts_in_comment &&
           (entry == VECTOR_LAST(&reader->entries) ||
            token_at(file, entry[1].first)->line > last_line);
}

static int compare_entries(const void *a, const void *b)
{
    const struct entry *first = a;
    const struct entry *second = b;
    int order = COMPARE(first->new_position, second->new_position);

    return order ? order : COMPARE(first->first, second->first);
}

static void replace(struct list_reader *reader, struct byte_range old, struct byte_range new,
                    pending_edit_list *edits)
{
    if (old.start < old.end || new.start < new.end)
        VECTOR_PUSH(edits, (struct pending_edit){reader->file,
                                                 {old.start, old.end, new.start, new.end, 0}});
}

static const char *sort_entries(struct list_reader *reader, pending_edit_list *edits)
{
    AUTO(free) entry_list sorted = {0};
    bool comments_can_move = true;

    VECTOR_EACH (entry, &reader->entries) {
        entry->text = text_of(reader->file, entry);
        comments_can_move &= find_comments(reader, entry);
        VECTOR_PUSH(&sorted, *entry);
    }
    VECTOR_SORT(&sorted, compare_entries);
    for (size_t i = 0; i < sorted.count; i++) {
        const struct entry *old = &reader->entries.items[i];
        const struct entry *new = &sorted.items[i];

        if (old->first == new->first)
            continue;
        if (reader->has_directive)
            return cannot_follow(reader, "an #if");
        if (comments_can_move)
            replace(reader, old->above, new->above, edits);
        replace(reader, old->text, new->text, edits);
        if (comments_can_move)
            replace(reader, old->beside, new->beside, edits);
    }
    return NULL;
}

const char *plan_initializer_list(const struct class_body *body, struct advisor *advisor,
                                  struct source_file *file, uint32_t parameters,
                                  pending_edit_list *edits)
{
    struct list_reader reader = {body, file, skip_function_heading(file, parameters), {0}, false};
    AUTO(free)
    struct initializer *initializers = xcalloc(body->members.count, sizeof *initializers);

    if (!token_is(file, reader.colon, ":"))
        return NULL;

    const char *obstacle = read_entries(&reader);
    list_default_initializers(body, initializers);
    VECTOR_EACH (entry, &reader.entries)
        initializers[entry->member] =
            (struct initializer){file, entry->arguments + 1, entry->last, parameters};
    obstacle = obstacle ? obstacle : check_initializers(body, advisor, initializers);
    obstacle = obstacle ? obstacle : sort_entries(&reader, edits);
    VECTOR_FREE(&reader.entries);
    return obstacle;
}
