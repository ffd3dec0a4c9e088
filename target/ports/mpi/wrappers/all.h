/* What the lines of functions.txt may use. */
#ifndef VPMT_MPI_WRAPPERS_ALL_H
#define VPMT_MPI_WRAPPERS_ALL_H

#include "collectives.h"
#include "errors.h"
#include "job.h"
#include "messages.h"
#include "requests.h"
#include "topology.h"
#include "untimely.h"
#include "windows.h"
#include "wrapper.h"

/* Inlines all that a wrapper calls. For the commonest only, since each is slow to compile. */
#define HOT __attribute__((flatten))

#endif
