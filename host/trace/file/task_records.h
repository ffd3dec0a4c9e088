/* A node's tasks, to and from the end of its record. */
#ifndef HOST_TRACE_FILE_TASK_RECORDS_H
#define HOST_TRACE_FILE_TASK_RECORDS_H

#include "host/trace/file/bytes.h"
#include "host/trace/model/run.h"

void put_tasks(struct buffer *fields, const struct run *run, const struct node_tasks *tasks);

/* Adds to the run's lists. It leaves `fields` failed if they are not valid, and returns false if
 * memory runs out. */
bool get_tasks(struct input *fields, struct run *run, struct node_tasks *tasks);

#endif
