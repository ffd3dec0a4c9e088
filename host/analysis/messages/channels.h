/* The bytes that were sent and received on each channel, and the calls that were not met. */
#ifndef HOST_ANALYSIS_MESSAGES_CHANNELS_H
#define HOST_ANALYSIS_MESSAGES_CHANNELS_H

#include "base/hash.h"
#include "host/trace/message.h"

/* The bytes at one end of a channel. Doubles cannot overflow, and are exact up to 8 PB. */
struct flow {
    double done, open;
    uint32_t last; /* the latest serial */
    bool has_calls;
};

struct channel {
    uint32_t from, to, number;
    bool is_whole; /* both logs hold every call */
    struct flow sent, received;
};

struct channels {
    ARRAY(struct channel) list;
    struct hash_table index;
    /* The calls that never returned, and those that reach beyond the bytes of a whole channel's
     * other end, if that has stopped. By channel, with the sends first, and then by serial. Where
     * messages are matched by tag, only the calls that come after the other end's last count. */
    message_list unmet;
};

/* `may_go_on` is by node. False if memory runs out; call channels_free() either way. */
bool channels_read(struct channels *channels, const struct trace *trace, const bool *may_go_on);
void channels_free(struct channels *channels);

/* NULL if the event log has no call on the message's channel. */
struct channel *channels_find(const struct channels *channels, const struct message *message);

/* Whether the node's event log holds every call that it made. */
bool channels_have_all_calls(const struct trace *trace, uint32_t node);

#endif
