/* --elf: the addresses of halts and waits become files and lines. */
#ifndef HOST_COLLECT_SYMBOLS_NAMING_H
#define HOST_COLLECT_SYMBOLS_NAMING_H

#include "host/collect/sources/raw_regions.h"

/* The addresses stay, with a warning, on a node that runs another image, or if addr2line fails. */
void naming_name_places(struct raw_regions *raw, const char *elf);

#endif
