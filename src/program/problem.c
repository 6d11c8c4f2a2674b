#include "program/problem.h"

void problems_add(problem_list *problems, struct error *error)
{
    VECTOR_PUSH(problems, (struct problem){error, false});
}

void problems_add_note(problem_list *problems, struct error *error)
{
    VECTOR_PUSH(problems, (struct problem){error, true});
}

void problems_free(problem_list *problems)
{
    VECTOR_EACH (problem, problems)
        error_free(problem->error);
    VECTOR_FREE(problems);
}
