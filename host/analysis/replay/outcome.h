/* What a change would gain, what would limit the run after it, and the words for both. */
#ifndef HOST_ANALYSIS_REPLAY_OUTCOME_H
#define HOST_ANALYSIS_REPLAY_OUTCOME_H

#include "host/analysis/replay/prediction.h"

struct outcome {
    struct gain gain;
    enum time_kind limit; /* the most of the new critical path; TIME_NO_DETAIL if it has none */
    uint32_t node;        /* whose work that is, or else NET_NONE */
    bool leaves_callees;  /* see struct function_speeds */
};

bool outcome_find(struct outcome *outcome, struct predictor *predictor, const struct speeds *speeds,
                  bool has_range, struct error *error);

/* "225 ms (46.4%)" or "12 ms (2.5%, perhaps 1.0% to 9.9%)". */
void outcome_word_gain(struct buffer *text, const struct gain *gain, int64_t length);

/* "stage[1]" or "the transfers"; NULL if it is not known. */
const char *outcome_limit_name(const struct outcome *outcome, const struct event_graph *graph);

/* Whether what would limit the run is what limits it now. */
bool outcome_keeps_limit(const struct outcome *outcome, const struct time_use *use);

bool gain_is_nothing(double gain, int64_t length);

#endif
