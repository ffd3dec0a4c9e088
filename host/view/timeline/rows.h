/* The timeline's rows: one for each node, followed by its tasks and its links in use if it is open.
 * A link on a bus has a second row, for the line. */
#ifndef HOST_VIEW_TIMELINE_ROWS_H
#define HOST_VIEW_TIMELINE_ROWS_H

#include "host/view/timeline/band.h"

struct row {
    uint32_t node;
    uint16_t track; /* the processor's in the node's own row */
    union {
        uint16_t link, task;
    };
};

struct row_node {
    uint32_t row;
    bool is_open;
};

struct ranked_node {
    uint32_t node;
    float rank;
    uint32_t first; /* of its group */
};

struct rows {
    const struct run *run;
    struct row *items;
    size_t count, task_count; /* of all rows, and of those that are tasks */
    struct row_node *nodes;
    struct ranked_node *order;
    struct range sorted_over;
};

/* Call rows_free() whatever the result. */
bool rows_init(struct rows *rows, const struct run *run, struct error *error);
void rows_free(struct rows *rows);

/* How many rows follow the node's own when it is open, for its tasks and then the links that have a
 * bit in `links`. */
size_t rows_count_below(const struct rows *rows, uint32_t node, uint32_t links);
bool rows_can_open(const struct rows *rows, uint32_t node);

/* A node with one task has no row for it. */
uint32_t rows_count_tasks(const struct run *run, uint32_t node);

/* Opens all of these nodes, or closes them if the first is open. */
void rows_toggle(struct rows *rows, const uint32_t *nodes, size_t count);

/* Opens those of the nodes that have rows for tasks. With NULL, all are chosen. */
void rows_open_tasks(struct rows *rows, const bool *is_chosen);

/* The busiest in that range first and the unknown last, or by id if it is empty. Does nothing if
 * the range is unchanged. */
void rows_sort(struct rows *rows, const struct trace *trace, struct range range);

#endif
