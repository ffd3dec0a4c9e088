/* Finds code that was linked into a program without the hook that counts its blocks. */
#ifndef SIM_NATIVE_UNCOUNTED_H
#define SIM_NATIVE_UNCOUNTED_H

#include "base/names.h"
#include "sim/native/program.h"

/* Adds the names of such functions, if counted code or a table refers to them. Finds none on a
 * host other than x86-64. */
bool uncounted_find(const struct program *program, struct names *names, struct error *error);

#endif
