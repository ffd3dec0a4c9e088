/* Iterative proportional fitting: scales a table's rows and columns in turn, until they add up to
 * what they are known to. Of all tables with those sums, that is the nearest to the first. */
#ifndef HOST_ANALYSIS_TIME_FITTING_H
#define HOST_ANALYSIS_TIME_FITTING_H

#include <stdbool.h>
#include <stddef.h>

struct fitting {
    size_t rows, columns;
    double *cells; /* row by row */
    double *row_sums, *column_sums;
    double *scratch;
};

/* With zeros. False if memory runs out; call fitting_free() either way. */
bool fitting_open(struct fitting *table, size_t rows, size_t columns);
void fitting_free(struct fitting *table);

static inline double *fitting_row(const struct fitting *table, size_t row)
{
    return table->cells + row * table->columns;
}

/* Where the two kinds of sum disagree, the columns' hold. A cell that is 0 stays so. */
void fitting_run(struct fitting *table);

#endif
