/* What a change would gain: the replay of the detail, and the totals for the rest. */
#ifndef HOST_ANALYSIS_REPLAY_PREDICTION_H
#define HOST_ANALYSIS_REPLAY_PREDICTION_H

#include "host/analysis/replay/gain.h"
#include "host/analysis/replay/replay.h"
#include "host/analysis/time/time_use.h"

/* Set `use`, and leave the rest 0. Call predictor_free() when done. */
struct predictor {
    const struct time_use *use;
    struct replay_memory memory;  /* with the times of the likely replay of the last change */
    double detail_gain;           /* in that replay */
    struct replay_result changed; /* likewise */
    bool kept_order;              /* in that replay, because the new one led to a standstill */
    struct replay_result unchanged[REPLAY_MODES];
    bool has_unchanged[REPLAY_MODES];
};

void predictor_free(struct predictor *predictor);

/* If not, `has_range` makes no difference. */
bool predictor_has_readings(const struct predictor *predictor);

/* With `has_range`, it also tries the other readings of the logs, which takes more replays. */
bool predict(struct predictor *predictor, const struct speeds *speeds, bool has_range,
             struct gain *gain, struct error *error);

/* A wait whose cause is unknown keeps its length, and so may come onto the path of the changed run
 * and hide some of the gain. False if memory runs out. */
bool prediction_doubt_new_path(struct gain *gain, const struct time_use *use,
                               const struct speeds *speeds, const struct critical_path *path);

/* Appends a sentence for each of those doubts, each after a space. */
void prediction_word_doubts(struct buffer *text, const struct time_use *use, unsigned doubts);

#endif
