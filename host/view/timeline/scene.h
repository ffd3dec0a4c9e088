/* The timeline's layout, for both drawing and picking. */
#ifndef HOST_VIEW_TIMELINE_SCENE_H
#define HOST_VIEW_TIMELINE_SCENE_H

#include "host/view/timeline/timeline.h"
#include "host/view/widgets/button.h"

struct scene {
    struct view *view;
    struct timeline *state;
    const struct run *run;
    const struct event_index *events;
    struct box edge, card, legend, buttons, corner, ruler, names, plot, scrollbar, footer;
    double row_height;
    size_t first_row, end_row; /* at least partly visible; the end is exclusive */
};

/* Also sorts the rows and scrolls to a newly selected node, if that is due. */
struct scene scene_of(struct timeline *timeline, struct box box);

/* The `plot` alone, with nothing sorted or scrolled. */
struct box scene_plot_box(struct timeline *timeline, struct box box);

struct buttons scene_buttons(const struct timeline *timeline);

/* The height at which the rows of the nodes, and of the open ones' tasks, are as tall as they get.
 */
double scene_full_height(const struct rows *rows);

/* The part of `column`, such as the names or the plot, that belongs to a row. */
struct box scene_row(const struct scene *scene, struct box column, size_t row);

/* `end_row` if there is none. */
size_t scene_row_at(const struct scene *scene, double y);

bool scene_shows_node(const struct scene *scene, uint32_t node);

/* A node's row holds its processor's lane above its phases, and a link's its output above its
 * input. A bus's holds waiting for the line above holding it. A node's has no second lane,
 * nor has a task's. */
struct lane scene_lane(const struct scene *scene, size_t row, bool is_second);
struct box scene_lane_box(const struct scene *scene, struct lane lane);
struct box scene_phase_box(const struct scene *scene, uint32_t node);

/* The triangle that opens a node's row. */
struct box scene_expander(const struct scene *scene, size_t row);

/* Empty if all the rows fit. */
struct box scene_thumb(const struct scene *scene);

double scene_x(const struct scene *scene, int64_t time);
int64_t scene_time(const struct scene *scene, double x);

/* The part of `box` between two times; empty if none of it is visible. */
struct box scene_stretch(const struct scene *scene, struct box box, struct range range);

/* True if its event log covers only part of the run. */
bool scene_has_lost_events(const struct run *run, uint32_t node);

/* In mouse.c: what a press there would drag, and the panel's `on_pointer`. */
enum grip mouse_grip_at(const struct scene *scene, struct point at);
void mouse_handle(void *state, struct box box, struct pointer_event event);

#endif
