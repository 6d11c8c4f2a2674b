#include "base/problem.h"

void problems_add(problem_list *problems, struct error *error)
{
    VECTOR_PUSH(problems, (struct problem){.error = error});
}

void problems_add_note(problem_list *problems, struct error *error)
{
    VECTOR_PUSH(problems, (struct problem){.error = error, .is_note = true});
}

void problems_add_unanswered(problem_list *problems, const char *request, struct error *error)
{
    VECTOR_PUSH(problems, (struct problem){.error = error, .unanswered = request});
}

void problems_free(problem_list *problems)
{
    VECTOR_EACH (problem, problems)
        error_free(problem->error);
    VECTOR_FREE(problems);
}

bool problems_have_error(const problem_list *problems)
{
    VECTOR_EACH (problem, problems)
        if (!problem->is_note)
            return true;
    return false;
}
