#include "cli/emergency.h"
#include "cli/run.h"

#include <signal.h>

int main(int count, char **arguments)
{
    struct run run = {0};

    // A closed pipe and a size limit then fail the write, which is handled, rather than kill.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    emergency_prepare(&run.output);
    return run_command_line(&run, count, arguments);
}
