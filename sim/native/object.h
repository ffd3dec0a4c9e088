/* Reading the shared objects that the compiler has made for this host. */
#ifndef SIM_NATIVE_OBJECT_H
#define SIM_NATIVE_OBJECT_H

#include "base/error.h"

#include <link.h>

/* The first segment of that type that has those flags, or NULL. `start` is that of the file, or of
 * its loaded image. */
const ElfW(Phdr) * object_segment(const void *start, ElfW(Word) type, ElfW(Word) flags);

/* An entry of a loaded object's dynamic section, or 0. */
size_t object_number(const struct link_map *object, ElfW(Sxword) tag);
void *object_address(const struct link_map *object, ElfW(Sxword) tag);

/* Changes the file so that the loader runs neither its constructors, as each node must, nor its
 * destructors. They are then found under these tags, which the loader does not know. */
#define OBJECT_CONSTRUCTORS DT_LOOS
#define OBJECT_DESTRUCTORS (DT_LOOS + 1)
bool object_defer_constructors(const char *path, struct error *error);

#endif
