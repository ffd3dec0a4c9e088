/* The selected nodes, in the order of selecting. */
#ifndef HOST_VIEW_SELECTION_H
#define HOST_VIEW_SELECTION_H

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

struct node_set {
    const uint32_t *nodes; /* NULL for the first `count` of the run */
    size_t count;
};

uint32_t node_set_at(struct node_set set, size_t index);

/* Changes when the set does. */
uint64_t node_set_hash(struct node_set set);

struct selection {
    uint32_t *nodes;
    size_t count;
    bool *has; /* by node */
};

/* Allocates for every node, so that selecting cannot fail. */
bool selection_init(struct selection *selection, size_t node_count, struct error *error);
void selection_free(struct selection *selection);

void selection_add(struct selection *selection, uint32_t node);
void selection_toggle(struct selection *selection, uint32_t node);
void selection_clear(struct selection *selection);

struct node_set selection_nodes(const struct selection *selection);

/* The node selected last, or NET_NONE. */
uint32_t selection_latest(const struct selection *selection);

/* Selects this node alone, or nothing for NET_NONE. */
void selection_set(struct selection *selection, uint32_t node);

#endif
