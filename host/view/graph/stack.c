#include "host/view/graph/stack.h"

#include <stdio.h>

static void measure_point(const struct task_index *index, struct range window, float *shares)
{
    int64_t busy[RUN_MOST_TASKS + 1], layers[STACK_LAYERS] = {0};
    task_sums_between(&index->sums, window.from, window.to, busy);
    for (uint32_t task = 0, next = 0; task < index->sums.count; task++) {
        const bool has_colour = next < index->coloured_count && index->coloured[next] == task;
        layers[has_colour ? next++ : STACK_REST] += busy[task];
    }
    layers[STACK_UNSPLIT] = busy[index->sums.count];
    const int64_t known = trace_usage(index->trace, index->node, window.from, window.to).known;
    for (size_t i = 0; i < STACK_LAYERS; i++)
        shares[i] = (float)usage_efficiency((struct usage){layers[i], known});
}

void stack_update(struct stack *stack, const struct task_index *index, const struct curve *curve)
{
    const struct curve_source source = curve->source;
    stack->curve = curve;
    if (stack->source.trace == source.trace && stack->node == index->node &&
        range_equals(stack->source.range, source.range) &&
        stack->source.window_length == source.window_length)
        return;
    stack->source = source;
    stack->node = index->node;
    stack->has_unsplit = false;
    for (size_t i = 0; i < curve->count; i++) {
        measure_point(index, moment_window(curve_time(curve, i), source.window_length),
                      stack->shares[i]);
        stack->has_unsplit |= stack->shares[i][STACK_UNSPLIT] > 0;
    }
}

/* Named after its task if it has but one. */
static struct stack_layer layer_of_rest(const struct task_index *index, const struct theme *theme,
                                        uint32_t count)
{
    uint32_t first = 0;
    while (first < index->coloured_count && index->coloured[first] == first)
        first++;
    struct stack_layer layer = {
        STACK_REST, task_label(run_task_of(trace_run(index->trace), index->node, first)),
        task_colour(theme, index, first)};
    if (count > 1)
        snprintf(layer.name.text, sizeof layer.name.text, "%u more", count);
    return layer;
}

size_t stack_list_layers(const struct stack *stack, const struct task_index *index,
                         const struct theme *theme, struct stack_layer layers[STACK_LAYERS])
{
    const struct run *run = trace_run(index->trace);
    size_t count = 0;
    for (; count < index->coloured_count; count++)
        layers[count] = (struct stack_layer){
            count, task_label(run_task_of(run, index->node, index->coloured[count])),
            task_colour(theme, index, index->coloured[count])};
    const uint32_t rest = task_count_shown(run, index->node) - (uint32_t)count;
    if (rest > 0)
        layers[count++] = layer_of_rest(index, theme, rest);
    if (stack->has_unsplit)
        layers[count++] = (struct stack_layer){STACK_UNSPLIT, {TASK_UNSPLIT}, COLOUR_NONE};
    return count;
}

static double share_at(const struct stack *stack, const struct stack_layer *layer, size_t point)
{
    return isnan(stack->curve->points[point].window.value) ? NAN
                                                           : stack->shares[point][layer->number];
}

struct phrase stack_share_text(const struct stack *stack, const struct stack_layer *layer,
                               int64_t time)
{
    const size_t point = (size_t)(curve_nearest(stack->curve, time) - stack->curve->points);
    const double share = share_at(stack, layer, point);
    return task_share_text(share, !isnan(share) && layer->number != STACK_UNSPLIT &&
                                      stack->shares[point][STACK_UNSPLIT] > 0);
}

void stack_draw_layer(const struct plot *plot, const struct stack_layer *layer, struct box box)
{
    if (layer->number == STACK_UNSPLIT)
        task_draw_unsplit(plot->canvas, plot->theme, box);
    else
        canvas_fill(plot->canvas, box, layer->colour);
}

/* Edges are put on whole pixels here, or a layer too thin to see would cover one. */
void stack_draw(const struct plot *plot, const struct stack *stack,
                const struct stack_layer *layers, size_t count)
{
    const double scale = plot->canvas->scale, left = round(plot->box.x * scale);
    const size_t pixels = (size_t)(plot->box.width * scale), last = stack->curve->count - 1;
    for (size_t x = 0; x < pixels; x++) {
        const size_t point = ((2 * x + 1) * last + pixels) / (2 * pixels);
        double sum = 0, bottom = round((plot->box.y + plot->box.height) * scale);
        for (size_t i = 0; i < count && !isnan(sum += share_at(stack, &layers[i], point)); i++) {
            const double top =
                round(plot_y(plot, CLAMP(sum, plot->scale.low, plot->scale.high)) * scale);
            if (top < bottom)
                stack_draw_layer(plot, &layers[i],
                                 (struct box){(left + (double)x) / scale, top / scale, 1 / scale,
                                              (bottom - top) / scale});
            bottom = top;
        }
    }
}
