/* Backs up a .prv that another tool recorded, since it cannot be made again. */
#ifndef HOST_FORMATS_EXPORT_PARAVER_BACKUP_H
#define HOST_FORMATS_EXPORT_PARAVER_BACKUP_H

#include "base/error.h"

/* If the path holds one, renames it with its .pcf and .row, as in app.1.prv, and warns. */
bool paraver_back_up(const char *path, const struct warnings *warnings, struct error *error);

#endif
