/* What the programs go on to do with a parser's result, and what must hold of it. */
#ifndef TESTS_FUZZ_STEPS_H
#define TESTS_FUZZ_STEPS_H

#include "host/collect/source.h"
#include "host/trace/trace.h"
#include "tests/fuzz/fuzz.h"

/* Loads, lays out, writes and instruments it. After a form feed comes the file "part.inc". */
void try_description(const char *path, struct bytes input);

/* Queries, diagnoses, reports and converts the trace, and closes it. NULL is a refusal. */
void try_trace(struct trace *trace);

/* The same for the trace at the path, in any format. */
void try_run(const char *path);

/* The trace of a dump, with its checksums made right, and that of a source which leads to the peer;
 * or NULL. `description` is the text of a .net file, or NULL. */
struct trace *collect_dump(struct bytes dump, const char *description);
struct trace *collect_peer(const char *source, struct source_options options,
                           const char *description);

#endif
