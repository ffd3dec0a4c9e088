/* What a short replay gains in all depends on where in a round it begins, and on how a pipeline
 * fills or drains. The slope between those ends does not, but rests on fewer rounds. So both count.
 */
#include "host/analysis/replay/trend.h"

enum { MARKS = 32, FEWEST_MARKS = 4 };

#define SETTLING 0.2 /* of the steady time, in which queues find their new lengths */

/* How far the run had got by some time, and when the replay had got as far. */
struct mark {
    int64_t real, replayed;
};

struct line {
    double slope, scatter;
};

static void add_task(struct mark *marks, const struct event_graph *graph, const int64_t *times,
                     uint32_t last, struct interval time)
{
    const double scale = MARKS / ((double)(time.end - time.start) + 1);
    uint32_t count = 0;
    for (uint32_t i = last; i && graph->steps[i].end >= time.start; i = graph->steps[i].previous) {
        const struct step *step = &graph->steps[i];
        graph_sets_aside(graph, ++count);
        if (step->kind != STEP_WORK || step->end > time.end)
            continue;
        struct mark *mark = &marks[MIN((int)((double)(step->end - time.start) * scale), MARKS - 1)];
        *mark = (struct mark){MAX(mark->real, step->end), MAX(mark->replayed, times[i])};
    }
}

/* Gives how many there are. */
static size_t find_marks(struct mark *marks, const struct event_graph *graph, const int64_t *times,
                         struct interval time)
{
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (graph->tasks[task].sets_end)
            add_task(marks, graph, times, graph->tasks[task].last, time);
    size_t count = 0;
    int64_t latest = 0;
    for (size_t i = 0; i < MARKS; i++) {
        latest = MAX(latest, marks[i].replayed);
        if (marks[i].real > 0)
            marks[count++] = (struct mark){marks[i].real, latest};
    }
    return count;
}

/* Of the gain against the time, by least squares. */
static struct line fit(const struct mark *marks, size_t count)
{
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        const double time = (double)(marks[i].real - marks->real);
        const double gain = time - (double)(marks[i].replayed - marks->replayed);
        x += time, y += gain, xx += time * time, xy += time * gain, yy += gain * gain;
    }
    const double n = (double)count, slope = (xy - x * y / n) / (xx - x * x / n);
    return (struct line){slope, sqrt(fmax(yy - y * y / n - slope * (xy - x * y / n), 0) / n)};
}

struct gain trend_measure(const struct time_use *use, const int64_t *times, double detail_gain)
{
    const struct event_graph *graph = &use->graph;
    const double covered =
        (double)(MIN(graph->detail.end, graph->window.end - use->path.quiet) - graph->detail.start);
    const double mean = covered > 0 ? detail_gain / covered : 0;
    if (!use->overview.is_needed)
        return gain_about(mean, 0);
    struct interval time = use->overview.habits.steady;
    struct mark marks[MARKS] = {{0}};
    time.start += (int64_t)(SETTLING * (double)(time.end - time.start));
    const size_t count = time.start < time.end ? find_marks(marks, graph, times, time) : 0;
    if (count < FEWEST_MARKS)
        return gain_about(mean, INFINITY);
    const struct line all = fit(marks, count);
    const double error = 2 * all.scatter / (double)(time.end - time.start);
    const double likely = (mean + all.slope) / 2;
    return (struct gain){likely, fmin(likely - error, mean), .most = fmax(likely + error, mean)};
}
