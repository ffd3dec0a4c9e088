/* Chooses where to begin reading a log whose monitor takes checkpoints as it writes. */
#ifndef HOST_COLLECT_DECODE_CURSOR_H
#define HOST_COLLECT_DECODE_CURSOR_H

#include "host/collect/decode/log.h"

/* Sets the cursor to the oldest checkpoint from which the words add up to all later ones, and to
 * the log's own totals. Notes in *damage if older words are lost that way. False if there is none.
 */
bool cursor_choose(const struct region *region, struct region_log *log, uint32_t *damage,
                   struct error *error);

#endif
