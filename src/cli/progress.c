#include "cli/progress.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_DELAY_MS = 500,
    REDRAW_MS = 100,
    MAX_NAME_LENGTH = 40,
};

// There is one standard error, so there is one of these.
static struct {
    bool is_set_up, is_terminal, is_shown;
    bool has_announced_download;
    uint64_t next_draw_ms;
} line;

static uint64_t now_ms(void)
{
    return clock_now() / 1000000;
}

static bool is_due(void)
{
    if (!line.is_set_up) {
        line.is_set_up = true;
        line.is_terminal = isatty(STDERR_FILENO) && !strings_equal(getenv("TERM"), "dumb");
        line.next_draw_ms = now_ms() + FIRST_DELAY_MS;
    }
    return line.is_terminal && now_ms() >= line.next_draw_ms;
}

static void draw(const char *verb, const char *name, uint64_t done, uint64_t total)
{
    SCOPED(text_free) struct text text = {0};
    AUTO(free) char *short_name = xstrndup(path_basename(name), MAX_NAME_LENGTH);

    text_printf(&text, "\r\033[Klayoutdump: %s ", verb);
    text_add_printable(&text, short_name);
    if (total)
        text_printf(&text, ": %.0f%% of %.1f MiB", 100.0 * (double)done / (double)total,
                    (double)total / (1 << 20));
    (void)fputs(text.data, stderr);
    line.is_shown = true;
    line.next_draw_ms = now_ms() + REDRAW_MS;
}

void progress_clear(void)
{
    if (line.is_shown)
        (void)fputs("\r\033[K", stderr);
    line.is_shown = false;
}

void progress_of_reading(const char *name, uint64_t done, uint64_t total)
{
    if (!name)
        progress_clear();
    else if (is_due())
        draw("reading", name, done, total);
}

// A log gets one line too, so that a slow download is not taken for a hang.
void progress_of_download(const char *build_id, uint64_t received, uint64_t total)
{
    if (!build_id) {
        progress_clear();
        line.has_announced_download = false;
    } else if (is_due()) {
        draw("downloading", build_id, received, total);
    } else if (!line.is_terminal && !line.has_announced_download && now_ms() >= line.next_draw_ms) {
        (void)fprintf(stderr, "layoutdump: downloading debug info for build id %s\n", build_id);
        line.has_announced_download = true;
    }
}
