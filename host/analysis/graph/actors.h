/* Adds to a task's chain, and gives its node's idle time to the wait that ends it. */
#ifndef HOST_ANALYSIS_GRAPH_ACTORS_H
#define HOST_ANALYSIS_GRAPH_ACTORS_H

#include "host/analysis/graph/builder.h"

/* Outside any task's chain, unless `previous` is in one. After a failure it gives 0. */
uint32_t builder_add_step(struct builder *builder, struct new_step step);

/* Its index, or 0 after a failure. */
uint32_t builder_add_resource(struct builder *builder, struct resource resource);

/* Adds the time until then to the node's totals. Nothing changes in between. */
void node_pass_time(struct node *node, int64_t time);

/* Takes what lies from `start` to `end` of the node's unclaimed idle time, and gives how much. */
int64_t node_claim(struct node *node, enum time_kind kind, int64_t start, int64_t end);

/* All the rest was sleep. */
int64_t node_claim_rest(struct node *node);

/* The actor for one of the node's tasks: the node's own, unless they are told apart. */
struct actor *node_actor(const struct builder *builder, const struct node *node, uint32_t index);

/* Ends the running task's step of work. */
void node_end_work(struct builder *builder, struct node *node);

/* The step's end is kept from going back. Its `previous` is filled in, and its `task` if it is 0.
 */
uint32_t actor_add(struct builder *builder, struct actor *actor, struct new_step step);

/* It runs, as of its node's time. Any pause that no wait has explained gets its steps. */
void actor_resume(struct builder *builder, struct actor *actor);

/* The same, for a turn that may be too short to show. It needed the processor all the same. */
void actor_run(struct builder *builder, struct actor *actor);

void actor_sleep(struct builder *builder, struct actor *actor, int64_t end);

/* The same until now, but it was for the host, and so shows nothing of its timers. */
void actor_wait_for_host(struct builder *builder, struct actor *actor);

/* For each call or meeting that it begins, where its chain now ends. */
void actor_count_act(struct builder *builder, struct actor *actor);

/* It does something on which others may depend. Gives the step that ends then. */
uint32_t actor_point(struct builder *builder, struct actor *actor);

/* For a STEP_WAIT or a STEP_ACQUIRE. */
uint32_t actor_wait(struct builder *builder, struct actor *actor, struct new_step step);

void actor_release(struct builder *builder, struct actor *actor, uint32_t resource);

/* For a wait whose other side has no detail. */
void actor_wait_unseen(struct builder *builder, struct actor *actor, int64_t end);

/* Its node waited, in that way, and no other step is the cause. */
void actor_idle(struct builder *builder, struct actor *actor, enum step_kind step,
                enum time_kind kind, int64_t end);

/* Takes the steps of a poll off the chain, so that one wait can stand for them. */
void actor_undo_poll(struct builder *builder, struct actor *actor, struct poll poll);

/* A call has been answered by the cause, so any poll for it is over. */
void actor_end_poll(struct builder *builder, struct actor *actor, uint32_t cause);

#endif
