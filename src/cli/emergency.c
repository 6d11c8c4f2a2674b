// What runs here may run in a signal handler or with no memory left, so it only writes and exits.
#include "cli/emergency.h"

#include "cli/run.h"

#include <signal.h>
#include <unistd.h>

static const struct output *unfinished_output;

static void say(const char *text)
{
    for (; *text; text++)
        if (write(STDERR_FILENO, *text == '\n' || (*text >= ' ' && *text <= '~') ? text : "?", 1) <
            0)
            return;
}

static _Noreturn void give_up(const char *file, const char *cause)
{
    say("layoutdump: ");
    say(file);
    say(cause);
    if (unfinished_output->temporary)
        unlink(unfinished_output->temporary);
    _exit(EXIT_BAD_INPUT);
}

static void on_exhaustion(void)
{
    give_up("", "not enough memory\n  raise the limit, or read less at once with -t or -j1\n");
}

static void on_bus_error(int number, siginfo_t *information, void *context)
{
    const char *path = file_mapped_at(information->si_addr);

    (void)context;
    if (path)
        give_up(path, ": it shrank or vanished while it was being read\n"
                      "  wait for the build to finish\n");
    (void)raise(number);
}

void emergency_prepare(const struct output *output)
{
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_RESETHAND};

    unfinished_output = output;
    memory_on_exhaustion(on_exhaustion);
    sigaction(SIGBUS, &action, NULL);
}
