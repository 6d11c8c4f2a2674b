#include "binary/locate/debuginfod.h"

#include "base/shared_library.h"
#include "base/text.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT_SECONDS = 30,
};

struct client;

// The part of libdebuginfod.so.1 that is used; its header is not needed to build.
struct library {
    struct client *(*begin)(void);
    void (*end)(struct client *client);
    int (*find_debuginfo)(struct client *client, const unsigned char *id, int length, char **path);
    void (*set_progressfn)(struct client *client, int (*report)(struct client *, long, long));
    void (*set_user_data)(struct client *client, void *data);
    const char *(*get_url)(struct client *client);
    void *(*get_user_data)(struct client *client);
};

struct download {
    const struct search *search;
    long timeout, received;
    time_t last_progress;
    bool timed_out;
};

static struct library library;

#define FUNCTION(name)                     \
    {                                      \
        "debuginfod_" #name, &library.name \
    }

static struct shared_library libdebuginfod = SHARED_LIBRARY(
    "libdebuginfod.so.1", FUNCTION(begin), FUNCTION(end), FUNCTION(find_debuginfo),
    FUNCTION(set_progressfn), FUNCTION(set_user_data), FUNCTION(get_url), FUNCTION(get_user_data));

static time_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

// Returning 1 cancels. The library would wait longer, and then retry.
static int watch_progress(struct client *client, long received, long total)
{
    struct download *download = library.get_user_data(client);
    const struct locate_options *options = download->search->options;

    // Until bytes come there is no URL, and `received` only counts the calls. `total` stays 0 if
    // the server does not say how many it will send.
    if (library.get_url(client) && received != download->received) {
        download->received = received;
        download->last_progress = now();
    }
    if (options->on_download)
        options->on_download(download->search->identity, (uint64_t)download->received,
                             (uint64_t)MAX(total, 0));
    download->timed_out =
        download->timeout > 0 && now() - download->last_progress > download->timeout;
    return download->timed_out;
}

static struct verdict explain_failure(struct search *search, int cause,
                                      const struct download *download)
{
    if (download->timed_out || cause == ETIME || cause == ETIMEDOUT)
        return (struct verdict){
            OUTCOME_UNUSABLE,
            arena_printf(&search->arena, "timed out: no data for %ld s (see DEBUGINFOD_TIMEOUT)",
                         download->timeout)};
    if (cause == ENOENT)
        return (struct verdict){OUTCOME_UNUSABLE, "the server has no file for this build id"};
    return (struct verdict){
        OUTCOME_UNUSABLE,
        arena_printf(&search->arena, "the server cannot be reached: %s", strerror(cause))};
}

// The library gives up on a download that brings less than 100 KiB a second for DEBUGINFOD_TIMEOUT
// seconds, and only that variable can tell it not to. watch_progress keeps the time instead.
static int find_however_slowly(struct client *client, const char *identity, char **path)
{
    static const char variable[] = "DEBUGINFOD_TIMEOUT";
    AUTO(free) char *before = getenv(variable) ? xstrdup(getenv(variable)) : NULL;

    (void)setenv(variable, "0", true);
    int descriptor = library.find_debuginfo(client, (const unsigned char *)identity, 0, path);
    (void)(before ? setenv(variable, before, true) : unsetenv(variable));
    return descriptor;
}

static struct verdict fetch(struct search *search, char **path)
{
    const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
    struct download download = {
        .search = search,
        .timeout = timeout ? strtol(timeout, NULL, 10) : DEFAULT_TIMEOUT_SECONDS,
        .last_progress = now(),
    };
    struct client *client = shared_library_load(&libdebuginfod) ? library.begin() : NULL;

    if (!client)
        return (struct verdict){OUTCOME_UNUSABLE, "not asked: libdebuginfod.so.1 is not installed"};
    library.set_user_data(client, &download);
    library.set_progressfn(client, watch_progress);
    int descriptor = find_however_slowly(client, search->identity, path);
    library.end(client);
    if (search->options->on_download)
        search->options->on_download(NULL, 0, 0);
    if (descriptor < 0)
        return explain_failure(search, -descriptor, &download);
    close(descriptor);
    return (struct verdict){OUTCOME_MISSING, "downloaded into the cache"};
}

void search_servers(struct search *search, const struct stores *stores)
{
    SCOPED(text_free) struct text urls = {0};
    AUTO(free) char *path = NULL;

    // The library asks all of them at once, and does not say which one failed.
    VECTOR_EACH (server, &stores->servers)
        text_printf(&urls, "%s%s%sbuildid/%s/debuginfo", urls.length ? " " : "", *server,
                    ends_with(*server, "/") ? "" : "/", search->identity);
    search_note(search, text_string(&urls), fetch(search, &path));
    if (path)
        search_try_again(search, path);
}
