#include "inputs/compile/child.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    INPUT_DESCRIPTOR,
    OUTPUT_DESCRIPTOR,
    MESSAGE_DESCRIPTOR,
    MAX_OPEN_FOLDERS = 8,
};

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught_signal, running_child;

static void pass_signal_on(int number)
{
    caught_signal = number;
    if (running_child > 0)
        kill(running_child, number);
}

static void catch_signals(struct sigaction *earlier)
{
    for (size_t i = 0; i < ARRAY_LENGTH(ending_signals); i++) {
        sigaction(ending_signals[i], NULL, &earlier[i]);
        if (earlier[i].sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &(struct sigaction){.sa_handler = pass_signal_on}, NULL);
    }
}

static void release_signals(const struct sigaction *earlier)
{
    for (size_t i = 0; i < ARRAY_LENGTH(ending_signals); i++)
        sigaction(ending_signals[i], &earlier[i], NULL);
    if (caught_signal)
        (void)raise(caught_signal);
}

void child_run_free(struct child_run *run)
{
    text_free(&run->messages);
    if (run->file)
        file_release(TAKE(run->file));
}

static struct error *write_input(const char *path, const char *input)
{
    FILE *stream = fopen(path, "we");
    bool is_written = stream && fwrite(input, 1, strlen(input), stream) == strlen(input);

    if ((stream && fclose(stream) != 0) || !is_written)
        return error_new(ERROR_INPUT, "cannot write %s: %s", path, strerror(errno));
    return NULL;
}

static struct error *spawn_and_wait(const char *const *command, const char *input,
                                    const char *messages, int *status)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, INPUT_DESCRIPTOR, input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, OUTPUT_DESCRIPTOR, messages, O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, OUTPUT_DESCRIPTOR, MESSAGE_DESCRIPTOR);
    int cause = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return error_new(ERROR_INPUT, "cannot run %s: %s", command[0], strerror(cause));

    running_child = child;
    if (caught_signal)
        kill(child, caught_signal);
    while (waitpid(child, status, 0) < 0 && errno == EINTR) {
    }
    running_child = 0;
    return NULL;
}

static struct error *run_in(const char *folder, struct child_run *run)
{
    AUTO(free) char *input = path_join(folder, "input");
    AUTO(free) char *messages = path_join(folder, "messages");
    AUTO(free) char *output = path_join(folder, "unit.o");
    AUTO(file_release) struct file *printed = NULL;
    AUTO(free) string_list command = {0};
    int status = 0;

    VECTOR_EACH (word, run->command)
        VECTOR_PUSH(&command, *word);
    if (run->makes_file) {
        VECTOR_PUSH(&command, "-o");
        VECTOR_PUSH(&command, output);
    }
    VECTOR_PUSH(&command, NULL);
    PASS(write_input(input, run->input));
    PASS(spawn_and_wait(command.items, input, messages, &status));
    TRY(file_open(messages, &printed), "%s", messages);
    text_add_span(&run->messages, (const char *)printed->bytes.data, printed->bytes.size);
    run->has_succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    if (WIFSIGNALED(status))
        text_printf(&run->messages, "%s: %s\n", command.items[0], strsignal(WTERMSIG(status)));
    if (!run->has_succeeded || !run->makes_file)
        return NULL;
    if (!file_exists(output))
        return error_new(ERROR_INPUT, "%s made no object file", command.items[0]);
    return file_open(output, &run->file);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    (void)remove(path);
    return 0;
}

struct error *child_run(struct child_run *run)
{
    const char *named = getenv("TMPDIR");
    const char *parent = named && *named ? named : "/tmp";
    AUTO(free) char *folder = path_join(parent, "layoutdump-XXXXXX");
    struct sigaction earlier[ARRAY_LENGTH(ending_signals)];
    struct error *error;

    catch_signals(earlier);
    if (mkdtemp(folder)) {
        error = run_in(folder, run);
        nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    } else {
        error = error_with_cure(
            error_new(ERROR_INPUT, "cannot make a folder in %s: %s", parent, strerror(errno)),
            "set TMPDIR to a folder that can be written");
    }
    release_signals(earlier);
    return error;
}
