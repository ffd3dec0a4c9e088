#ifndef TESTS_SUPPORT_MATRIX_H
#define TESTS_SUPPORT_MATRIX_H

#include "host/analysis/messages/matrix.h"

/* NULL if they did not talk. */
static inline const struct matrix_cell *matrix_find(const struct matrix *matrix, uint32_t from,
                                                    uint32_t to)
{
    for (size_t i = 0; i < matrix->cells.count; i++)
        if (matrix->cells.items[i].from == from && matrix->cells.items[i].to == to)
            return &matrix->cells.items[i];
    return NULL;
}

#endif
