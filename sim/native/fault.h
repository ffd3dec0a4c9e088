/* Signal handlers that halt a node which crashes, and that find one in an empty loop. */
#ifndef SIM_NATIVE_FAULT_H
#define SIM_NATIVE_FAULT_H

#include "base/error.h"

bool fault_catch_signals(struct error *error);

/* Puts back the handlers that were there before. */
void fault_release_signals(void);

#endif
