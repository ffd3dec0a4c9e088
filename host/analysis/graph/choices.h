/* A task that serves whichever of its peers comes first. A session is the transfer that it chose,
 * and any with the same peer that follow at once. So that a replay can serve the peers in another
 * order, those go through resources: the sender gives an offer, and the receiver accepts it. */
#ifndef HOST_ANALYSIS_GRAPH_CHOICES_H
#define HOST_ANALYSIS_GRAPH_CHOICES_H

#include "host/analysis/graph/builder.h"

/* A peer is known by its node, or within the chooser's node by its task. */
struct meeting choice_open(struct builder *builder, struct actor *chooser, const struct actor *peer,
                           bool is_on_bus);

/* For a further transfer. If that is with another peer, the session is over. */
struct meeting choice_follow(struct actor *chooser, const struct actor *peer, bool is_send);

/* For the transfer that an ALT or a poll has found: one or the other, by how many options it had.
 */
struct meeting choice_make(struct builder *builder, struct actor *receiver,
                           const struct actor *peer);

/* Makes one wait of that ALT or poll, for the offer that was made at that step. The chain ends
 * where the task goes on to receive. */
void choice_notice(struct builder *builder, struct actor *receiver, uint32_t offer,
                   struct meeting meeting);

/* One side's steps, for a call that has a meeting. The cause is the other side's call. */
void meeting_meet(struct builder *builder, const struct lane_call *call, bool is_sender,
                  uint32_t cause);

/* Then the bytes cross, until now. One side says how long that takes, and the other follows. */
void meeting_transfer(struct builder *builder, struct actor *actor, struct meeting meeting,
                      bool is_sender, bool sets_length, uint32_t latency);

/* A buffered wire takes a chooser's answer at once, in steps that have the end, previous step,
 * cause and task of `place`. Gives the last. */
uint32_t meeting_take_answer(struct builder *builder, struct meeting meeting,
                             struct new_step place);

/* On a buffered wire to a chooser, the step of a message's arrival does all the sender's part. */
void meeting_arrive(struct builder *builder, struct meeting meeting, uint32_t arrival);

/* At the end: in which sessions the order is free. */
void choices_judge(struct builder *builder);

/* Plays the part of a sender that has gone on from its call, which began at that step. */
void meeting_stand_in(struct builder *builder, struct meeting meeting, uint32_t post);

#endif
