/* Prints a verdict, as a report opens with it and the other commands close with it. */
#ifndef HOST_REPORT_VERDICT_H
#define HOST_REPORT_VERDICT_H

#include "host/analysis/verdict.h"
#include "host/report/prose.h"

/* It fails only for lack of memory. */
bool verdict_print(const struct verdict *verdict, bool shows_all, struct prose *prose,
                   struct error *error);

#endif
