/* The .pieces file: what an unfinished collection has read, kept so that the next can resume. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_RESUME_H
#define HOST_COLLECT_SOURCES_SERIAL_RESUME_H

#include "base/file.h"
#include "host/collect/sources/serial/remote_net.h"

struct resume_record {
    struct region_header header;
    const uint8_t *bytes; /* the region's, then the map of those that are present */
};

struct resume_file {
    struct path path; /* empty if the output is not an ordinary file */
    struct mapping file;
    ARRAY(struct resume_record) records;
};

/* Reads those kept for this output and root. A damaged file is ignored, with a warning. */
void resume_open(struct resume_file *resume, const struct remote_net *remote);

/* Adds to the copy, if pieces of the same frozen logs were kept. */
void resume_restore(const struct resume_file *resume, struct region_copy *copy);

/* Removes the file once the collection is complete. Otherwise saves the pieces, and tells the user
 * through the raw regions' warnings what became of them. */
void resume_close(struct resume_file *resume, const struct remote_net *remote, bool is_complete);

#endif
