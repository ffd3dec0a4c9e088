/* A function's name as its source spells it, from its symbol. */
#ifndef HOST_COLLECT_SYMBOLS_DEMANGLE_H
#define HOST_COLLECT_SYMBOLS_DEMANGLE_H

#include "base/text.h"

/* As the debugging information would give it: after its classes, namespaces or Fortran module, and
 * with no parameters. A copy that the compiler has made goes by the name of its original. */
struct phrase demangle(const char *symbol);

#endif
