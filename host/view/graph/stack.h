/* One node's efficiency as a stack of its tasks' shares, cached between frames. */
#ifndef HOST_VIEW_GRAPH_STACK_H
#define HOST_VIEW_GRAPH_STACK_H

#include "host/view/graph/plot.h"
#include "host/view/tasks.h"

/* The tasks that have colours, then the rest together, and then what cannot be split. */
enum { STACK_REST = TASK_COLOURS, STACK_UNSPLIT, STACK_LAYERS };

struct stack {
    const struct curve *curve; /* the node's, which gives the times and is the stack's top */
    struct curve_source source;
    uint32_t node;
    float shares[CURVE_MOST_POINTS][STACK_LAYERS];
    bool has_unsplit;
};

/* O(points log n), or nothing if the curve is the same. A stack starts as zeros. */
void stack_update(struct stack *stack, const struct task_index *index, const struct curve *curve);

/* For a legend. */
struct stack_layer {
    size_t number;
    struct task_label name;
    uint32_t colour;
};

/* From the bottom up. Gives how many there are. */
size_t stack_list_layers(const struct stack *stack, const struct task_index *index,
                         const struct theme *theme, struct stack_layer layers[STACK_LAYERS]);

struct phrase stack_share_text(const struct stack *stack, const struct stack_layer *layer,
                               int64_t time);

void stack_draw_layer(const struct plot *plot, const struct stack_layer *layer, struct box box);
void stack_draw(const struct plot *plot, const struct stack *stack,
                const struct stack_layer *layers, size_t count);

#endif
