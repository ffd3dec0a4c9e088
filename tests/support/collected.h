/* Runs the real collector, in memory. */
#ifndef TESTS_SUPPORT_COLLECTED_H
#define TESTS_SUPPORT_COLLECTED_H

#include "host/analysis/hangs/hangs.h"
#include "host/collect/collect.h"
#include "host/trace/trace.h"

/* Frees the raw regions. NULL, with the reason, if the collector refuses it. */
struct trace *collected(struct raw_regions *raw, struct error *error);

/* The findings of hangs_find(). The caller frees them. */
struct findings findings_of_ending(const struct trace *trace);

struct span span_at(const struct trace *trace, uint32_t node, enum track track, int64_t time);

#endif
