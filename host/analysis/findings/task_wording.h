/* The words for findings on what takes a processor's time. Each function appends to `text`. */
#ifndef HOST_ANALYSIS_FINDINGS_TASK_WORDING_H
#define HOST_ANALYSIS_FINDINGS_TASK_WORDING_H

#include "base/buffer.h"
#include "host/trace/model/run.h"

void word_spinning(struct buffer *text, const struct run *run, struct task_ref ref, int64_t start,
                   int64_t length, int64_t longest_before);
void word_stopped(struct buffer *text, const struct run *run, struct task_ref ref);

/* Tasks that wait on channels with no other end. `first` is that wait of the first of them. */
void word_lone_waits(struct buffer *text, const struct run *run, const struct task_ref *refs,
                     size_t count, const struct run_wait *first);

void word_stuck_host(struct buffer *text, const struct run *run, struct task_ref sender);
void word_masking(struct buffer *text, const struct run *run, struct task_ref ref, int64_t start);
void word_storm(struct buffer *text, const struct run *run, struct task_ref ref, int64_t start,
                int64_t length, double share);
void word_inversion(struct buffer *text, const struct run *run, uint32_t node,
                    const struct run_inversion *worst);

#endif
