/* Files mapped into memory. Another program may write to one meanwhile, or cut it short, so
 * nothing that was worked out from a mapping is shown or stored before it has been checked. */
#ifndef BASE_MAPPING_H
#define BASE_MAPPING_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct mapping {
    const uint8_t *data; /* NULL for an empty file */
    size_t size;
};

bool file_map(const char *path, struct mapping *mapping, struct error *error);
void file_unmap(struct mapping *mapping);

/* The same, but a file of up to 256 MB is copied, so that no later write to it matters. */
bool file_load(const char *path, struct mapping *mapping, struct error *error);

/* Those bytes, from file_map(), will not be read for a while, and need not stay in our memory. */
void file_set_aside(const uint8_t *bytes, size_t size);

/* The path that file_map() was given, or NULL. Here and below, any range in a mapping will do. */
const char *mapping_path(const struct mapping *mapping);

/* The file is a log that may still be written. Only losing a part of it counts as a change. */
void mapping_allow_writes(const struct mapping *mapping);

/* Each fails if a file has changed since it was mapped. */
bool mapping_check(const struct mapping *mapping, struct error *error);
bool mapping_check_all(struct error *error);

/* From now on, the part that a mapped file has lost reads as zeros. Before that, `on_loss` is
 * called with the file's path, in a signal handler, unless it is NULL. */
void mapping_catch_losses(void (*on_loss)(const char *path));

#endif
