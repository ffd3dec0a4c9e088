/* A set of strings, numbered from 1 in order of arrival. Number 0 is the empty string. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/array.h"
#include "base/hash.h"

struct names {
    ARRAY(char *) texts;
    struct hash_table index;
    bool failed; /* memory ran out; it stays set */
};

/* The number of a copy of the text, added if it is new; 0 with `failed` set if it cannot be. */
uint32_t names_add(struct names *names, const char *text);

/* 0 if the text is not in the set. */
uint32_t names_find(const struct names *names, const char *text);

/* Lives as long as the set. An unknown number gives the empty string. */
const char *names_text(const struct names *names, uint32_t number);

/* The set's own copy of the text. */
const char *names_keep(struct names *names, const char *text);

void names_free(struct names *names);

#endif
