/* What an unfinished collection has brought in, kept in a file so that the next can go on. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_PIECES_H
#define HOST_COLLECT_SOURCES_SERIAL_PIECES_H

#include "host/collect/sources/serial/remote_net.h"

struct pieces {
    char *path; /* NULL if the output is not a file, beside which they could lie */
    struct mapping file;
    ARRAY(const struct vpmt_region *) records; /* each is followed by its bytes and their map */
};

/* Reads those kept for this output and root. A damaged file is ignored, with a warning. */
void pieces_open(struct pieces *pieces, struct remote_net *remote);
void pieces_close(struct pieces *pieces);

/* Fills in the copy, if pieces of the same frozen logs were kept. */
void pieces_restore(const struct pieces *pieces, struct copy *copy);

/* Each tells the user through the raw regions' warnings if it must. */
void pieces_save(const struct pieces *pieces, const struct remote_net *remote);
void pieces_remove(const struct pieces *pieces);

#endif
