/* Reads the bytes that <vpmt/region_v1.h> declares. */
#ifndef HOST_COLLECT_REGION_VERSION1_H
#define HOST_COLLECT_REGION_VERSION1_H

#include "host/collect/region/region.h"

extern const struct region_format region_version1;

#endif
