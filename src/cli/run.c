#include "cli/run.h"

#include "base/escape.h"
#include "base/parallel.h"
#include "cli/compiler_messages.h"
#include "cli/progress.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void run_raise(struct run *run, enum exit_code code)
{
    static const int severity[] = {
        [EXIT_FINE] = 0, [EXIT_FINDINGS] = 1, [EXIT_NOTHING] = 2, [EXIT_BAD_INPUT] = 3};

    if (severity[code] > severity[run->code])
        run->code = code;
}

static void print_message(const char *message, const char *cure)
{
    SCOPED(text_free) struct text text = {0};

    progress_clear();
    text_add(&text, "layoutdump: ");
    text_add_printable(&text, message);
    if (cure) {
        text_add(&text, "\n  ");
        text_add_printable(&text, cure);
    }
    text_add(&text, "\n");
    (void)fputs(text.data, stderr);
}

void print_note(const char *format, ...)
{
    SCOPED(text_free) struct text text = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    print_message(text_string(&text), NULL);
}

bool run_check(struct run *run, struct error *error)
{
    if (!error)
        return true;
    print_message(error->message, error->cure);
    run_raise(run, error->kind == ERROR_NOTHING ? EXIT_NOTHING : EXIT_BAD_INPUT);
    error_free(error);
    return false;
}

void run_report_problems(struct run *run, problem_list *problems)
{
    VECTOR_EACH (problem, problems) {
        if (problem->is_note)
            print_message(problem->error->message, problem->error->cure);
        else
            run_check(run, TAKE(problem->error));
    }
    problems_free(problems);
}

struct error *load_rules(const char *named_path, struct rules *rules)
{
    const char *path = named_path ? named_path : DEFAULT_RULES_FILE;
    AUTO(file_release) struct file *file = NULL;

    // A link to a file that is missing, as in a submodule that was not checked out, is an error.
    if (!named_path && lstat(path, &(struct stat){0}) != 0)
        return NULL;
    TRY(file_open(path, &file), "%s", path);
    return rules_parse(file->bytes, path, rules);
}

struct inputs_options run_inputs_options(struct run *run)
{
    const struct common_options *options = &run->options;
    struct inputs_options settings = {
        .locate = options->locate,
        .problems = &run->problems,
        .read =
            {

                .index_mode = options->skips_index      ? INDEX_UNUSED
                              : options->verifies_index ? INDEX_VERIFIED
                                                        : INDEX_USED,
                .threads =
                    options->threads ? (unsigned)options->threads : parallel_default_threads(),
                .from = options->from,
                .base_btf_path = options->base_btf_path,
                .on_progress = progress_of_reading,
            },
    };

    settings.locate.on_download = progress_of_download;
    return settings;
}

struct inputs *run_open_inputs(const struct run *run, struct inputs_options settings,
                               const char *const *paths, size_t count)
{
    const string_list *extra_paths = &run->options.extra_paths;
    struct inputs *inputs = inputs_new(&settings);
    struct compile_options compile = run->options.compile;

    compile.on_compiler_messages = print_compiler_messages;
    inputs_add_paths_or_sources(inputs, &compile, &run->options.query, paths, count, false);
    inputs_add_paths_or_sources(inputs, &compile, &(struct query){0}, extra_paths->items,
                                extra_paths->count, true);
    return inputs;
}

struct page run_page(struct run *run)
{
    const struct common_options *options = &run->options;
    const char *no_color = getenv("NO_COLOR");
    bool suits_color = isatty(run->output.descriptor) && !(no_color && *no_color) &&
                       !strings_equal(getenv("TERM"), "dumb");

    return (struct page){
        .out = &run->output.text,

        .has_color =
            options->color == COLOR_ALWAYS || (options->color == COLOR_AUTO && suits_color),
    };
}
