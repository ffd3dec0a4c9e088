/* The first line of a .prv file. */
#ifndef HOST_FORMATS_IMPORT_PARAVER_HEADER_H
#define HOST_FORMATS_IMPORT_PARAVER_HEADER_H

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

/* Each array has one item more than there are applications or tasks. */
struct header {
    int64_t end;                   /* in nanoseconds */
    uint64_t unit;                 /* likewise, of every time in the file */
    ARRAY(uint32_t) first_tasks;   /* by application */
    ARRAY(uint32_t) first_threads; /* by task */
    uint32_t thread_count;
};

/* Where the header goes on after "#Paraver", or NULL if the text does not begin so. */
const char *header_after_word(const char *text);

/* The line ends with '\n'. Call header_free() whatever the result. */
bool header_read(struct header *header, const char *line, struct error *error);
void header_free(struct header *header);

/* From an application, a task and a thread, which count from 1. UINT32_MAX if there is none. */
static inline uint32_t header_find_thread(const struct header *header, const uint64_t ids[3])
{
    if (ids[0] - 1 >= header->first_tasks.count - 1)
        return UINT32_MAX;
    const uint32_t *tasks = &header->first_tasks.items[ids[0] - 1];
    if (ids[1] - 1 >= tasks[1] - tasks[0])
        return UINT32_MAX;
    const uint32_t *threads = &header->first_threads.items[tasks[0] + ids[1] - 1];
    return ids[2] - 1 < threads[1] - threads[0] ? threads[0] + (uint32_t)ids[2] - 1 : UINT32_MAX;
}

#endif
