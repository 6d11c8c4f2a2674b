// A C or C++ source file as tokens, with nothing preprocessed.
//
// A patch has to keep the text as the author wrote it, so macros stay words, every branch of an #if
// is there, and a whole directive is one token. Brackets know their partners, which lets the code
// above step over a function's body or an initialiser without understanding it.
#pragma once

#include "base/vector.h"
#include "model/name.h"

enum token_kind {
    TOKEN_EDGE, // before the first token and after the last, so that every token has neighbours
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_QUOTED,
    TOKEN_SYMBOL,
    TOKEN_DIRECTIVE,
};

struct token {
    enum token_kind kind;
    uint32_t start, end;
    uint32_t line, last_line;
    uint32_t parent;  // the innermost bracket that is open here, or 0
    uint32_t partner; // of a bracket, or 0
};

struct source_line {
    uint32_t start;
    bool has_code, has_comment;
    bool starts_in_comment;
};

// Replaces the bytes from `start` to `end` by others of the same file. A patch never needs more.
struct edit {
    uint32_t start, end;
    uint32_t from_start, from_end;
    uint32_t sequence; // orders the insertions at one place
};

struct source_file {
    const char *path; // relative to the current directory
    const char *text; // followed by a NUL
    uint32_t size;
    int64_t modified; // in nanoseconds since 1970

    VECTOR(struct token) tokens;
    VECTOR(struct source_line) lines; // counted from 1, with one more at the end of the text
    VECTOR(struct edit) edits;
};

// Fills in the tokens and the lines from the text.
void source_file_scan(struct source_file *file);
void source_file_free(struct source_file *file);

// An index past the end gives the edge.
static inline const struct token *token_at(const struct source_file *file, uint32_t index)
{
    return &file->tokens.items[MIN(index, file->tokens.count - 1)];
}

static inline struct span token_text(const struct source_file *file, uint32_t index)
{
    const struct token *token = token_at(file, index);

    return (struct span){file->text + token->start, token->end - token->start};
}

static inline bool token_is(const struct source_file *file, uint32_t index, const char *text)
{
    return span_is(token_text(file, index), text);
}

static inline bool token_is_word(const struct source_file *file, uint32_t index)
{
    return token_at(file, index)->kind == TOKEN_WORD;
}

// `choices` are separated by spaces.
bool token_is_any(const struct source_file *file, uint32_t index, const char *choices);

// Whether it is a word with no lower-case letter, as macros are by custom.
bool token_is_capitals(const struct source_file *file, uint32_t index);

// The next token, or for an opening bracket the one after its partner.
static inline uint32_t token_after(const struct source_file *file, uint32_t index)
{
    return MAX(index, token_at(file, index)->partner) + 1;
}

// For a `<`, the token after the `>` that closes it. `index + 1` if none does.
uint32_t token_after_angles(const struct source_file *file, uint32_t index);

// The first token that starts on this line or later.
uint32_t first_token_from_line(const struct source_file *file, uint32_t line);

// The word after the `#`, and through `argument`, if given, the word after that.
struct span directive_name(const struct source_file *file, uint32_t index, struct span *argument);

// A line past the end is the empty one there.
static inline const struct source_line *line_at(const struct source_file *file, uint32_t line)
{
    return &file->lines.items[MIN(line, file->lines.count - 1)];
}
