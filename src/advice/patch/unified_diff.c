// The lines that stay are found as in Myers, "An O(ND) Difference Algorithm and Its Variations"
// (1986). A path runs from the start of both texts to their ends. Dropping an old line or adding a
// new one costs 1, and passing over equal lines is free. For each cost, the search keeps how far a
// path gets on each diagonal k, which is the old lines that it has passed minus the new ones.
#include "advice/patch/unified_diff.h"

#include "base/vector.h"

enum {
    CONTEXT = 3,
};

typedef VECTOR(struct span) line_list;

struct diff_line {
    char mark; // ' ', '-' or '+'
    struct span text;
};

struct differ {
    line_list old, new;
    VECTOR(int32_t) reach; // old lines passed: for cost 0 one diagonal, for cost 1 two, and so on
    VECTOR(struct diff_line) script;
};

static void split_lines(struct span text, line_list *lines)
{
    for (const char *at = text.start; at < span_end(text); at = span_end(*VECTOR_LAST(lines))) {
        const char *newline = memchr(at, '\n', (size_t)(span_end(text) - at));

        VECTOR_PUSH(lines, span_between(at, newline ? newline + 1 : span_end(text)));
    }
}

static int32_t reach_of(const struct differ *differ, int32_t cost, int32_t k)
{
    return differ->reach.items[(size_t)cost * (size_t)(cost + 1) / 2 + (size_t)(k + cost) / 2];
}

// Whether the best path to this diagonal last added a line, rather than dropped one.
static bool comes_by_adding(const struct differ *differ, int32_t cost, int32_t k)
{
    return k == -cost ||
           (k != cost && reach_of(differ, cost - 1, k - 1) < reach_of(differ, cost - 1, k + 1));
}

// The old lines that are passed just after the path's last step.
static int32_t after_step(const struct differ *differ, int32_t cost, int32_t k)
{
    if (cost == 0)
        return 0;
    return comes_by_adding(differ, cost, k) ? reach_of(differ, cost - 1, k + 1)
                                            : reach_of(differ, cost - 1, k - 1) + 1;
}

static int32_t find_least_cost(struct differ *differ)
{
    int32_t old_count = (int32_t)differ->old.count;
    int32_t new_count = (int32_t)differ->new.count;

    for (int32_t cost = 0;; cost++)
        for (int32_t k = -cost; k <= cost; k += 2) {
            int32_t x = after_step(differ, cost, k);

            while (x < old_count && x - k < new_count &&
                   spans_equal(differ->old.items[x], differ->new.items[x - k]))
                x++;
            VECTOR_PUSH(&differ->reach, x);
            if (x == old_count && x - k == new_count)
                return cost;
        }
}

static void write_script(struct differ *differ)
{
    int32_t k = (int32_t)differ->old.count - (int32_t)differ->new.count;

    for (int32_t cost = find_least_cost(differ); cost >= 0; cost--) {
        int32_t x = after_step(differ, cost, k);

        for (int32_t i = reach_of(differ, cost, k); i-- > x;)
            VECTOR_PUSH(&differ->script, (struct diff_line){' ', differ->old.items[i]});
        if (cost == 0)
            break;

        bool adds = comes_by_adding(differ, cost, k);
        VECTOR_PUSH(&differ->script, adds ? (struct diff_line){'+', differ->new.items[x - k - 1]}
                                          : (struct diff_line){'-', differ->old.items[x - 1]});
        k += adds ? 1 : -1;
    }
    for (size_t i = 0, count = differ->script.count; i < count / 2; i++)
        SWAP(differ->script.items[i], differ->script.items[count - 1 - i]);
}

struct line_counts {
    size_t old, new;
};

static struct line_counts count_lines(const struct diff_line *lines, size_t count)
{
    struct line_counts counts = {0};

    ARRAY_EACH (line, lines, count) {
        counts.old += line->mark != '+';
        counts.new += line->mark != '-';
    }
    return counts;
}

static void add_hunk(struct text *out, const struct diff_line *script, size_t first, size_t end)
{
    struct line_counts before = count_lines(script, first);
    struct line_counts inside = count_lines(script + first, end - first);

    text_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", before.old + 1, inside.old, before.new + 1,
                inside.new);
    ARRAY_EACH (line, script + first, end - first) {
        text_add_char(out, line->mark);
        text_add_span(out, line->text.start, line->text.length);
        if (text_last(out) != '\n')
            text_add(out, "\n\\ No newline at end of file\n");
    }
}

// Changes whose context would meet go into one hunk.
static void add_hunks(struct text *out, const struct diff_line *script, size_t count)
{
    for (size_t first = 0; first < count; first++) {
        size_t last = first;

        if (script[first].mark == ' ')
            continue;
        for (size_t i = first; i < count && i <= last + (size_t)2 * CONTEXT + 1; i++)
            last = script[i].mark == ' ' ? last : i;
        add_hunk(out, script, first - MIN(first, CONTEXT), MIN(last + 1 + CONTEXT, count));
        first = last;
    }
}

void text_add_unified_diff(struct text *out, const char *path, struct span old, struct span new)
{
    struct differ differ = {0};
    const char *end_of_name = strchr(path, ' ') ? "\t" : ""; // or the name would end at the space

    if (spans_equal(old, new))
        return;
    split_lines(old, &differ.old);
    split_lines(new, &differ.new);
    write_script(&differ);
    text_printf(out, "--- a/%s%s\n+++ b/%s%s\n", path, end_of_name, path, end_of_name);
    add_hunks(out, differ.script.items, differ.script.count);
    VECTOR_FREE(&differ.old);
    VECTOR_FREE(&differ.new);
    VECTOR_FREE(&differ.reach);
    VECTOR_FREE(&differ.script);
}
