/* The row of one task, whose lane has TRACK_OF_TASK: its name, its time, and its details. */
#ifndef HOST_VIEW_TIMELINE_TASK_ROW_H
#define HOST_VIEW_TIMELINE_TASK_ROW_H

#include "host/view/timeline/painter.h"

void task_row_draw_name(struct view *view, struct canvas *canvas, struct box box, struct lane lane);
void task_row_paint(struct painter *painter, struct lane lane);

/* Of the node's time, as task_share_text() gives it. */
struct phrase task_row_share(struct view *view, struct lane lane, struct range range);

/* As lane_span(). Running time that may be any task's is SPAN_OVERVIEW. */
struct span task_row_span(struct view *view, struct lane lane, int64_t time);

/* The stretch round a time, and the task in the whole run. */
void task_row_describe(struct tooltip *lines, struct view *view, struct lane lane, int64_t time);
void task_row_describe_task(struct tooltip *lines, struct view *view, struct lane lane);

#endif
