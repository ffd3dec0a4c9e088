/* The matrix page's state: messages counted for a scope, then gathered into as many bins as fit. */
#ifndef HOST_VIEW_PAGES_MATRIX_BINS_H
#define HOST_VIEW_PAGES_MATRIX_BINS_H

#include "host/analysis/messages/matrix.h"
#include "host/view/pages/query.h"

struct matrix_bin {
    double messages, bytes, received;
    size_t pairs;
};

struct matrix_page {
    struct view *view;
    struct query query;
    struct matrix matrix;
    bool lacks_memory;
    ARRAY(uint32_t) axis; /* the nodes along either side */
    uint32_t *axis_index; /* on the axis, by node */

    struct matrix_bin *bins; /* row by row; NULL until drawn */
    size_t side, nodes_per_bin;
    struct matrix_bin most;
    struct box plot;  /* as last drawn */
    uint32_t pair[2]; /* under the pointer */
};

void matrix_bins_free(void *state);

/* Counts again if the scope has changed. */
void matrix_bins_refresh(struct matrix_page *page);

/* Into at most that many rows. False if memory ran out. */
bool matrix_bins_gather(struct matrix_page *page, size_t most_side);

/* The nodes of a row, or of a column. */
struct node_set matrix_bins_nodes(const struct matrix_page *page, size_t line);

#endif
