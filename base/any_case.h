/* Matching names and paths whatever their letter case and Unicode normal form. */
#ifndef BASE_ANY_CASE_H
#define BASE_ANY_CASE_H

#include "base/buffer.h"
#include "base/names.h"

/* These two ignore the normal form only: an accent may be joined to its letter, or follow it. */
bool any_form_equal(const char *a, const char *b);
uint32_t any_form_find(const struct names *names, const char *text);

void any_case_add_lower(struct buffer *buffer, const char *text);
bool any_case_equal(const char *a, const char *b);

/* In a pattern, * stands for any text and ? for one character. Nothing else is special. */
bool any_case_matches(const char *pattern, const char *text);

/* The case-folded index of one set of names, which may grow. It is built on first need. */
struct any_case_index {
    struct names folded;
    ARRAY(uint32_t) numbers; /* for each folded name; 0 if several names share it */
    size_t seen;
};

/* The number of the name that is spelled so, or else of the only one that differs in case; or 0. */
uint32_t any_case_find(struct any_case_index *index, const struct names *names, const char *text);
void any_case_free(struct any_case_index *index);

/* `path` if it exists, or else one that does and differs only in letter case and in having
 * slashes for backslashes. The caller frees it. NULL if there is none. */
char *any_case_path(const char *path);

#endif
