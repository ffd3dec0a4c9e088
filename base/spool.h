/* A block of memory that may grow larger than the memory itself. Past a size, it lies in a
 * temporary file that has no name. It starts as zeros. */
#ifndef BASE_SPOOL_H
#define BASE_SPOOL_H

#include "base/error.h"

#include <stddef.h>

struct spool {
    void *data; /* it moves as it grows */
    size_t size;
    int file; /* 1 + its descriptor, or 0 */
};

/* To at least that size. New bytes are 0. */
bool spool_grow(struct spool *spool, size_t size, struct error *error);

/* Lets go of the pages that have been used, if they are in the file. Nothing is lost. */
void spool_set_aside(const struct spool *spool);

void spool_free(struct spool *spool);

#endif
