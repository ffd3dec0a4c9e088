/* Makes room for the monitors among the processes of a .cfs. */
#ifndef NETDESC_INMOS_CFS_FIT_H
#define NETDESC_INMOS_CFS_FIT_H

#include "netdesc/inmos/cfs/reader.h"
#include "netdesc/inmos/units.h"

/* Reads the units, and sets each process's `cut`, with a notice. Fails if a program cannot fit, or
 * has something at an address in the reserve. The net has its reserves, and booted processors are
 * marked. */
bool cfs_fit(struct cfs_reader *reader, struct inmos_units *units);

/* How many processes of one array, from `first` on, lose the same of the same heap. */
uint32_t cfs_count_equal_cuts(const struct cfs_reader *reader, uint32_t first);

#endif
