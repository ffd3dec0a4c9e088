/* The run that a prediction foresees, as a trace like any other. */
#ifndef HOST_ANALYSIS_PREDICTED_PREDICTED_RUN_H
#define HOST_ANALYSIS_PREDICTED_PREDICTED_RUN_H

#include "host/analysis/replay/prediction.h"

#define PREDICTED_ORIGIN "predicted"

/* After predict() with those speeds, on a whole run. The note says what it is a prediction of.
 * NULL on failure. */
struct trace *predicted_run_make(const struct predictor *predictor, const struct speeds *speeds,
                                 const struct gain *gain, const char *note, struct error *error);

#endif
