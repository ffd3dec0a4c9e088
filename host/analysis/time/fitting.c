#include "host/analysis/time/fitting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ROUNDS 200
#define CLOSE_ENOUGH 1e-5 /* of the whole table: by how much a round moves the rows' sums */

bool fitting_open(struct fitting *table, size_t rows, size_t columns)
{
    double *all = calloc((rows + 2) * columns + rows + 1, sizeof *all);
    *table = (struct fitting){rows, columns, .cells = all};
    if (!all)
        return false;
    table->column_sums = all + rows * columns;
    table->scratch = table->column_sums + columns;
    table->row_sums = table->scratch + columns;
    return true;
}

void fitting_free(struct fitting *table)
{
    free(table->cells);
    *table = (struct fitting){0};
}

/* Leaves the columns' present sums in `scratch`, and gives how far the rows were off. */
static double fit_rows(struct fitting *table)
{
    double error = 0;
    memset(table->scratch, 0, table->columns * sizeof *table->scratch);
    for (size_t row = 0; row < table->rows; row++) {
        double *cells = fitting_row(table, row), sum = 0;
        for (size_t column = 0; column < table->columns; column++)
            sum += cells[column];
        const double factor = sum > 0 ? table->row_sums[row] / sum : 0;
        error += fabs(sum - table->row_sums[row]);
        for (size_t column = 0; column < table->columns; column++)
            table->scratch[column] += cells[column] *= factor;
    }
    return error;
}

static void fit_columns(struct fitting *table)
{
    double *factors = table->scratch;
    for (size_t column = 0; column < table->columns; column++)
        factors[column] =
            factors[column] > 1e-100 ? table->column_sums[column] / factors[column] : 0;
    for (size_t row = 0; row < table->rows; row++)
        for (size_t column = 0; column < table->columns; column++)
            fitting_row(table, row)[column] *= factors[column];
}

void fitting_run(struct fitting *table)
{
    double total = 0, last_error = INFINITY;
    for (size_t column = 0; column < table->columns; column++)
        total += table->column_sums[column];
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const double error = fit_rows(table);
        fit_columns(table);
        if (round > 1 && last_error - error <= CLOSE_ENOUGH * total * fmin(1, 1e-3 * total / error))
            return;
        last_error = error;
    }
}
