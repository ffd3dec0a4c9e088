/* What an unfinished collection has brought in, kept in a file so that the next can go on. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_RESUME_H
#define HOST_COLLECT_SOURCES_SERIAL_RESUME_H

#include "host/collect/sources/serial/remote_net.h"

struct resume_file {
    char *path; /* NULL if the output is not a file, beside which they could lie */
    struct mapping file;
    ARRAY(const struct vpmt_region *) records; /* each is followed by its bytes and their map */
};

/* Reads those kept for this output and root. A damaged file is ignored, with a warning. */
void resume_open(struct resume_file *resume, struct remote_net *remote);
void resume_close(struct resume_file *resume);

/* Fills in the copy, if pieces of the same frozen logs were kept. */
void resume_restore(const struct resume_file *resume, struct region_copy *copy);

/* Each tells the user through the raw regions' warnings if it must. */
void resume_save(const struct resume_file *resume, const struct remote_net *remote);
void resume_remove(const struct resume_file *resume);

#endif
