/* Frames, the stacks of nodes and tasks, and profiles, to and from the records of a .vpmt file. */
#ifndef HOST_TRACE_FILE_STACK_RECORDS_H
#define HOST_TRACE_FILE_STACK_RECORDS_H

#include "host/trace/file/bytes.h"
#include "host/trace/model/run.h"

/* The table's numbers for the frames that have been read, in their order. A frame that is lost is
 * 0, and so are those inside it. */
struct frame_numbers {
    ARRAY(uint32_t) in_table;
};

void put_frame(struct buffer *fields, const struct stack_frame *frame);

/* Reads frame number `index` + 1. False if memory runs out. */
bool get_frame(struct input *fields, size_t index, struct frame_numbers *numbers,
               struct stack_table *table, struct names *texts);

uint32_t get_stack(struct input *fields, const struct frame_numbers *numbers);

/* The stacks of the node and its tasks, and its profile. The node must have been read before. If
 * the record is not valid, `fields` fails and the node gets no profile. False if memory runs out.
 */
void put_node_stacks(struct buffer *fields, const struct run *run, size_t node);
bool get_node_stacks(struct input *fields, const struct frame_numbers *numbers, struct run *run,
                     size_t node);

#endif
