/* Reads the bytes that <vpmt/region.h> declares. */
#ifndef HOST_COLLECT_REGION_VERSION2_H
#define HOST_COLLECT_REGION_VERSION2_H

#include "host/collect/region/region.h"

extern const struct region_format region_version2;

#endif
