// What went wrong, or needs saying, during a run that goes on regardless.
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct problem {
    struct error *error;
    const char *unanswered; // the name or text that selected nothing, if that is the problem
    bool is_note;           // it does not change the exit code
};

typedef VECTOR(struct problem) problem_list;

// These take over the error.
void problems_add(problem_list *problems, struct error *error);
void problems_add_note(problem_list *problems, struct error *error);
void problems_add_unanswered(problem_list *problems, const char *request, struct error *error);
void problems_free(problem_list *problems);

// Whether any is more than a note.
bool problems_have_error(const problem_list *problems);
