/* Reads the parts of frozen regions that are in use. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_DOWNLOAD_H
#define HOST_COLLECT_SOURCES_SERIAL_DOWNLOAD_H

#include "host/collect/sources/serial/resume.h"

/* Brings each reached peer to STAGE_WHOLE, or gives it a problem. False if a route fell silent or
 * the exchange stopped first; calling it again asks only for what is still lacking. */
bool download_regions(struct remote_net *remote, const struct resume_file *saved);

#endif
