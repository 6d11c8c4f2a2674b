#include "binary/locate/download.h"

#include "base/shared_library.h"

#include <curl/curl.h>
#include <string.h>
#include <strings.h>

enum {
    TIMEOUT_SECONDS = 30, // to connect, or without any data
    MAX_REDIRECTS = 8,
    HTTP_OK = 200,
    HTTP_NOT_FOUND = 404,
    HTTP_GONE = 410,
};

static struct {
    CURL *(*init)(void);
    CURLcode (*setopt)(CURL *curl, CURLoption option, ...);
    CURLcode (*perform)(CURL *curl);
    CURLcode (*getinfo)(CURL *curl, CURLINFO info, ...);
    const char *(*strerror)(CURLcode code);
    void (*cleanup)(CURL *curl);
} library;

struct progress {
    const struct locate_options *options;
    const char *name;
};

#define FUNCTION(name)                    \
    {                                     \
        "curl_easy_" #name, &library.name \
    }

static struct shared_library libcurl =
    SHARED_LIBRARY("libcurl.so.4", FUNCTION(init), FUNCTION(setopt), FUNCTION(perform),
                   FUNCTION(getinfo), FUNCTION(strerror), FUNCTION(cleanup));

static int report_progress(void *context, curl_off_t total, curl_off_t received,
                           curl_off_t upload_total, curl_off_t uploaded)
{
    const struct progress *progress = context;

    (void)upload_total, (void)uploaded;
    progress->options->on_download(progress->name, (uint64_t)received, (uint64_t)total);
    return 0;
}

// Microsoft's server answers with a redirect to its storage, and some servers know a symbol client
// only by its user agent. A redirect may not give up TLS.
static void configure(CURL *curl, const char *url, FILE *out, struct progress *progress)
{
    bool is_secure = strncasecmp(url, "https:", strlen("https:")) == 0;

    library.setopt(curl, CURLOPT_URL, url);
    library.setopt(curl, CURLOPT_WRITEDATA, out);
    library.setopt(curl, CURLOPT_USERAGENT, "Microsoft-Symbol-Server/10.0.0.0 (layoutdump)");
    library.setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    library.setopt(curl, CURLOPT_FAILONERROR, 1L);
    library.setopt(curl, CURLOPT_NOSIGNAL, 1L);
    library.setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)TIMEOUT_SECONDS);
    library.setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)TIMEOUT_SECONDS);
    library.setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    library.setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    if (library.setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, is_secure ? "https" : "http,https") ==
        CURLE_OK)
        library.setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    if (progress->options->on_download) {
        library.setopt(curl, CURLOPT_XFERINFOFUNCTION, report_progress);
        library.setopt(curl, CURLOPT_XFERINFODATA, progress);
        library.setopt(curl, CURLOPT_NOPROGRESS, 0L);
    }
}

static struct verdict judge(struct search *search, CURLcode code, long status)
{
    if (code == CURLE_OK && status == HTTP_OK)
        return (struct verdict){OUTCOME_FOUND, "downloaded"};
    if (status == HTTP_NOT_FOUND || status == HTTP_GONE)
        return (struct verdict){OUTCOME_MISSING, "the server has no such file"};
    if (code == CURLE_OK || code == CURLE_HTTP_RETURNED_ERROR)
        return (struct verdict){
            OUTCOME_UNUSABLE,
            arena_printf(&search->arena, "the server answered with HTTP status %ld", status)};
    return (struct verdict){
        OUTCOME_UNUSABLE,
        arena_printf(&search->arena, "%s: %s",
                     status == HTTP_OK ? "the download failed" : "the server cannot be reached",
                     library.strerror(code))};
}

struct verdict download_file(struct search *search, const char *url, const char *name, FILE *out)
{
    struct progress progress = {search->options, name};
    long status = 0;
    CURL *curl = shared_library_load(&libcurl) ? library.init() : NULL;

    if (!curl)
        return (struct verdict){OUTCOME_UNUSABLE, "not asked: libcurl.so.4 is not installed"};
    configure(curl, url, out, &progress);

    CURLcode code = library.perform(curl);
    library.getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    library.cleanup(curl);
    if (search->options->on_download)
        search->options->on_download(NULL, 0, 0);
    return judge(search, code, status);
}
