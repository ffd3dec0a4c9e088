/* The timeline's rows: one for each node, followed by its links in use if it is open. A link on a
 * bus has a second row, for the line. */
#ifndef HOST_VIEW_TIMELINE_ROWS_H
#define HOST_VIEW_TIMELINE_ROWS_H

#include "host/trace/trace.h"
#include "host/view/draw/axis.h"

struct row {
    uint32_t node;
    uint16_t track; /* the processor's in the node's own row */
    uint16_t link;
};

struct row_node {
    uint32_t row;
    bool is_open;
};

struct ranked_node {
    uint32_t node;
    float rank;
};

struct rows {
    const struct run *run;
    struct row *items;
    size_t count;
    struct row_node *nodes;
    struct ranked_node *order;
    struct range sorted_over;
};

/* Call rows_free() whatever the result. */
bool rows_init(struct rows *rows, const struct run *run, struct error *error);
void rows_free(struct rows *rows);

/* How many rows follow the node's own when it is open, for the links that have a bit in `links`. */
size_t rows_count_links(const struct rows *rows, uint32_t node, uint32_t links);
bool rows_can_open(const struct rows *rows, uint32_t node);

/* Opens all of these nodes, or closes them if the first is open. */
void rows_toggle(struct rows *rows, const uint32_t *nodes, size_t count);

/* The busiest in that range first and the unknown last, or by id if it is empty. Does nothing if
 * the range is unchanged. */
void rows_sort(struct rows *rows, const struct trace *trace, struct range range);

#endif
