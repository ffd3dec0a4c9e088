/* What a change would gain: the replay of the detail, and the totals for the rest. */
#ifndef HOST_ANALYSIS_REPLAY_PREDICTION_H
#define HOST_ANALYSIS_REPLAY_PREDICTION_H

#include "host/analysis/replay/replay.h"
#include "host/analysis/time/time_use.h"

/* Why the truth may differ, each by more than a little. */
enum doubt {
    DOUBT_ORDER,
    DOUBT_FARM,
    DOUBT_TIMERS,
    DOUBT_TIMEOUTS,
    DOUBT_OVERVIEW,
    DOUBT_COUNT,
};

/* In nanoseconds. A loss is below 0. */
struct gain {
    double likely, least, most;
    unsigned doubts; /* a bit for each */
};

static inline int64_t gain_new_length(double gain, int64_t length)
{
    return MAX(time_after(length, llround(fmin(-gain, 0x1p62))), 0);
}

/* Set `use`, and leave the rest 0. Call predictor_free() when done. */
struct predictor {
    const struct time_use *use;
    struct spool times; /* of the steps, in the likely replay of the last change */
    double detail_gain; /* in that replay */
    struct replay_result unchanged[REPLAY_MODES];
    bool has_unchanged[REPLAY_MODES];
};

void predictor_free(struct predictor *predictor);

/* With `has_range`, it also tries the other readings of the logs, which takes more replays. */
bool predict(struct predictor *predictor, const struct speeds *speeds, bool has_range,
             struct gain *gain, struct error *error);

/* What one slice of the overview would gain, after predict() with the same speeds. */
struct gain predict_slice(const struct predictor *predictor, const struct speeds *speeds,
                          const struct node_work *works, const struct slice *slice);

/* Appends a sentence for each of those doubts, each after a space. */
void prediction_word_doubts(struct buffer *text, const struct time_use *use, unsigned doubts);

#endif
