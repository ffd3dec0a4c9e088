/* A region's places: the stacks of its tasks and of its profile's entries, as functions and lines.
 * They are worked out where the image is at hand, and go with the region from there on, so that it
 * can be read without the image. See docs/internals/region-format.md. */
#ifndef HOST_COLLECT_REGION_PLACES_H
#define HOST_COLLECT_REGION_PLACES_H

#include "base/buffer.h"
#include "host/collect/region/region.h"
#include "host/trace/file/bytes.h"
#include "host/trace/model/stack.h"

/* Their first bytes tell how many there are. */
#define PLACES_HEADER_BYTES 12U

typedef ARRAY(uint32_t) stack_list;

/* Set the first two, and leave the rest as zeros. */
struct places {
    struct stack_table *stacks;
    struct names *texts;
    uint32_t node;            /* the stack of the halt, or of what had the processor last */
    stack_list tasks;         /* by number; those beyond the count have none */
    stack_list entries;       /* likewise */
    struct buffer postmortem; /* of a transputer, to be written; see places_postmortem() */
};

static inline uint32_t stack_list_get(const stack_list *list, uint32_t number)
{
    return number < list->count ? list->items[number] : 0;
}

/* False if memory runs out. */
bool stack_list_set(stack_list *list, uint32_t number, uint32_t stack);

/* The stack that has the frame inside the caller; just the caller, if that would be too deep. */
uint32_t places_add(struct places *places, struct stack_frame frame, uint32_t caller);

/* Frees the lists, but not the table or the texts. */
void places_free(struct places *places);

/* Adds them to the bytes, with all the table's frames. */
void places_write(struct buffer *bytes, const struct places *places,
                  const struct region_header *header);

/* The size of those that begin with these PLACES_HEADER_BYTES, or 0 if none do. */
size_t places_size(const uint8_t *header);

/* Whose they are, or VPMT_NO_PEER if they are damaged. */
uint32_t places_owner(const uint8_t *bytes, size_t size);

/* The bytes of the region's struct postmortem, which are none unless it is a transputer's. */
struct input places_postmortem(const struct region *region);

/* Adds the frames to the table. Places that are damaged, or of another reading of the node, are as
 * none. False if memory runs out. */
bool places_read(struct places *places, const struct region *region);

#endif
