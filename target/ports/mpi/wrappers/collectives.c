#include "collectives.h"

#include "buffers.h"
#include "topology.h"

#include <inttypes.h>

struct plan {
    enum vpmt_pattern pattern;
    enum vpmt_op op;
    uint32_t root;
    uint64_t bytes;
    uint32_t signature;
    bool is_uneven; /* the signature is then a share of the balance */
};

static bool is_inter(const struct communicator *communicator)
{
    return communicator->own != communicator->peers;
}

static struct operation *new_collective(const struct call *call, struct communicator *communicator,
                                        struct plan plan)
{
    const uint32_t pattern_and_op = VPMT_PATTERN_AND_OP(plan.pattern, plan.op);
    struct operation *operation =
        operation_new(VPMT_CALL_COLLECTIVE, communicator,
                      pattern_and_op | (plan.is_uneven ? VPMT_UNEVEN : 0), plan.root);
    if (unlikely(!operation))
        return NULL;
    operation->slot->call.event.value = wide(plan.bytes);
    operation->slot->call.signature = plan.signature;
    operation->collective = communicator;
    operation->agreement = call->caller->name_hash;
    if (!is_inter(communicator))
        operation->agreement += plan.root * 0x01000193U + plan.op * 0x85EBCA6BU +
                                (plan.is_uneven ? 0 : (uint32_t)plan.bytes * 0xC2B2AE35U);
    return operation;
}

/* Persistent collectives are made in one order, but may be started in any. */
static SLOW struct communicator *make_channel(struct call *call, struct communicator *communicator)
{
    struct operation *making = new_collective(
        call, communicator, (struct plan){.pattern = VPMT_NEEDS_NONE, .root = VPMT_NO_PEER});
    if (making)
        operation_begin(call, making, VPMT_CALL_NONBLOCKING);
    operations_end(call, making, MPI_SUCCESS, NULL, VPMT_CALL_OPTIONAL);
    operations_free(making);
    return communicator_copy(communicator, VPMT_COMMUNICATOR, call->site);
}

static void add(struct call *call, struct communicator *communicator, struct plan plan)
{
    if (communicator && call->form == FORM_PERSISTENT)
        communicator = make_channel(call, communicator);
    if (communicator)
        operation_add(call, new_collective(call, communicator, plan));
}

void plan_barrier(struct call *call, struct communicator *communicator, enum vpmt_pattern pattern)
{
    add(call, communicator, (struct plan){.pattern = pattern, .root = VPMT_NO_PEER});
}

static enum vpmt_op op_of(MPI_Op op)
{
    static const MPI_Op ops[] = {MPI_MAX, MPI_MIN, MPI_SUM,  MPI_PROD, MPI_LAND,   MPI_BAND,
                                 MPI_LOR, MPI_BOR, MPI_LXOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
    for (unsigned i = 0; i <= VPMT_OP_MAXLOC - VPMT_OP_MAX; i++)
        if (op == ops[i])
            return VPMT_OP_MAX + i;
    return VPMT_OP_USER;
}

/* ---- Blocks ---- */

struct block {
    uint64_t bytes;
    const struct type *type; /* NULL if there are none */
    bool is_refused;         /* MPI will say what is wrong with it */
};

static struct block block_for(const struct blocks *blocks, uint32_t peer)
{
    const MPI_Count count = !blocks->counts ? blocks->count
                            : blocks->count_size == sizeof(int)
                                ? ((const int *)blocks->counts)[peer]
                                : ((const MPI_Count *)blocks->counts)[peer];
    const struct type *type =
        count > 0 ? type_of(blocks->types ? blocks->types[peer] : blocks->type) : NULL;
    return (struct block){type ? type->size * (uint64_t)count : 0, type, count < 0};
}

static uint32_t signature_of(struct block block)
{
    return block.bytes ? type_signature(block.type, block.bytes) : 0;
}

static struct plan with_block(struct plan plan, struct block block)
{
    plan.bytes = block.bytes;
    plan.signature = signature_of(block);
    plan.is_uneven = block.is_refused;
    return plan;
}

static const char *name_of(struct block block)
{
    return block.type && *block.type->name ? block.type->name
           : signature_of(block)           ? "several types"
                                           : "data";
}

/* For a buffer with that many equal blocks. Between two groups, it is harder to say which count. */
static void note_buffer(const struct call *call, const struct communicator *communicator,
                        enum vpmt_direction direction, const struct blocks *blocks, uint32_t times)
{
    if (!is_inter(communicator) && !blocks->count_size)
        buffers_note(call, direction, blocks->data, blocks->count * times, blocks->type);
}

/* What a rank gives to itself must be what it takes from itself. */
static void check_own_block(const struct call *call, struct block out, struct block in)
{
    const uint32_t given = signature_of(out), taken = signature_of(in);
    if (unlikely(out.bytes != in.bytes || (given && taken && given != taken)) && !out.is_refused &&
        !in.is_refused)
        call_note_mistake(call->site,
                          "sends itself %" PRIu64 " B of %s, but expects %" PRIu64 " B of %s",
                          out.bytes, name_of(out), in.bytes, name_of(in));
}

/* Where sizes may differ, each rank adds this for what it gives and takes it away for what it
 * takes. Over all the members, that comes to 0. */
static uint32_t weigh(uint32_t from, uint32_t to, uint64_t bytes)
{
    return bytes && from != to ? (uint32_t)map_key((uint64_t)from << 32 | to, bytes) : 0;
}

static uint32_t weigh_given(const struct group *peers, const struct blocks *out)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < peers->count; i++)
        sum += weigh(rank_log.rank, peers->ranks[i], block_for(out, i).bytes);
    return sum;
}

static uint32_t weigh_taken(const struct group *peers, const struct blocks *in)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < peers->count; i++)
        sum -= weigh(peers->ranks[i], rank_log.rank, block_for(in, i).bytes);
    return sum;
}

/* ---- With a root ---- */

static bool is_root(const struct communicator *communicator, int root)
{
    return root == (is_inter(communicator) ? MPI_ROOT : communicator->rank);
}

/* In an intercommunicator, the root's own group takes no part. */
static bool stands_by(const struct communicator *communicator, int root)
{
    return is_inter(communicator) && root == MPI_PROC_NULL;
}

static struct plan rooted_plan(const struct communicator *communicator, enum vpmt_pattern pattern,
                               int root)
{
    return (struct plan){.pattern = stands_by(communicator, root) ? VPMT_NEEDS_NONE : pattern,
                         .root = is_root(communicator, root)
                                     ? rank_log.rank
                                     : world_rank(communicator->peers, root)};
}

static void add_rooted(struct call *call, MPI_Comm comm, enum vpmt_pattern pattern, int root,
                       enum vpmt_op op, const struct blocks *data, const void *in)
{
    struct communicator *communicator = communicator_of(comm);
    if (unlikely(!communicator))
        return;
    struct plan plan = rooted_plan(communicator, pattern, root);
    if (!stands_by(communicator, root)) {
        plan = with_block(plan, block_for(data, 0));
        plan.op = op;
    }
    note_buffer(call, communicator, VPMT_SENT, data, 1);
    if (in && is_root(communicator, root))
        note_buffer(call, communicator, VPMT_RECEIVED, BLOCK(in, data->count, data->type), 1);
    add(call, communicator, plan);
}

void plan_broadcast(struct call *call, MPI_Comm comm, int root, const struct blocks *data)
{
    add_rooted(call, comm, VPMT_NEEDS_ROOT, root, VPMT_OP_NONE, data, NULL);
}

void plan_reduce(struct call *call, MPI_Comm comm, int root, MPI_Op op, const struct blocks *out,
                 const void *in)
{
    add_rooted(call, comm, VPMT_ROOT_NEEDS_ALL, root, op_of(op), out, in);
}

/* The root has a block for each member, and each member has its own. */
static void add_star(struct call *call, MPI_Comm comm, enum vpmt_pattern pattern, int root,
                     const struct blocks *own, const struct blocks *all)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    const bool gathers = pattern == VPMT_ROOT_NEEDS_ALL;
    struct plan plan = rooted_plan(communicator, pattern, root);
    note_buffer(call, communicator, gathers ? VPMT_SENT : VPMT_RECEIVED, own, 1);
    if (is_root(communicator, root)) {
        note_buffer(call, communicator, gathers ? VPMT_RECEIVED : VPMT_SENT, all,
                    communicator->peers->count);
        const bool has_own = !is_inter(communicator);
        const struct block block = block_for(all, has_own ? (uint32_t)communicator->rank : 0);
        plan = with_block(plan, block);
        if (has_own && own->data != MPI_IN_PLACE)
            check_own_block(call, gathers ? block_for(own, 0) : block,
                            gathers ? block : block_for(own, 0));
        if (all->count_size)
            plan.signature = (gathers ? weigh_taken : weigh_given)(communicator->peers, all);
    } else if (!stands_by(communicator, root)) {
        plan = with_block(plan, block_for(own, 0));
        if (all->count_size)
            plan.signature = gathers ? weigh(rank_log.rank, plan.root, plan.bytes)
                                     : -weigh(plan.root, rank_log.rank, plan.bytes);
    }
    plan.is_uneven |= all->count_size > 0;
    add(call, communicator, plan);
}

void plan_gather(struct call *call, MPI_Comm comm, int root, const struct blocks *out,
                 const struct blocks *in)
{
    add_star(call, comm, VPMT_ROOT_NEEDS_ALL, root, out, in);
}

void plan_scatter(struct call *call, MPI_Comm comm, int root, const struct blocks *out,
                  const struct blocks *in)
{
    add_star(call, comm, VPMT_NEEDS_ROOT, root, in, out);
}

/* ---- With none ---- */

void plan_reduction(struct call *call, MPI_Comm comm, enum vpmt_pattern pattern, MPI_Op op,
                    const struct blocks *out, const void *in)
{
    struct communicator *communicator = communicator_of(comm);
    if (unlikely(!communicator))
        return;
    struct plan plan =
        with_block((struct plan){pattern, op_of(op), .root = VPMT_NO_PEER}, block_for(out, 0));
    note_buffer(call, communicator, VPMT_SENT, out, 1);
    note_buffer(call, communicator, VPMT_RECEIVED, BLOCK(in, out->count, out->type), 1);
    if (unlikely(is_inter(communicator))) { /* the two groups' blocks may differ */
        plan.is_uneven = true;
        plan.signature = 0;
    }
    add(call, communicator, plan);
}

static void add_exchange(struct call *call, struct communicator *communicator, enum vpmt_op op,
                         const struct blocks *out, const struct blocks *in)
{
    const uint32_t own = is_inter(communicator) ? 0 : (uint32_t)communicator->rank;
    struct plan plan =
        with_block((struct plan){VPMT_NEEDS_ALL, op, .root = VPMT_NO_PEER}, block_for(out, own));
    if (!is_inter(communicator))
        check_own_block(call, block_for(out, own), block_for(in, own));
    if (out->count_size || in->count_size || is_inter(communicator)) {
        plan.is_uneven = true;
        plan.signature =
            weigh_given(communicator->peers, out) + weigh_taken(communicator->peers, in);
    }
    add(call, communicator, plan);
}

void plan_exchange(struct call *call, MPI_Comm comm, const struct blocks *out,
                   const struct blocks *in)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    note_buffer(call, communicator, VPMT_SENT, out, 1);
    note_buffer(call, communicator, VPMT_RECEIVED, in, communicator->peers->count);
    add_exchange(call, communicator, VPMT_OP_NONE, out->data == MPI_IN_PLACE ? in : out, in);
}

static struct blocks own_block(const struct communicator *communicator, const struct blocks *all)
{
    const struct block block = block_for(all, (uint32_t)communicator->rank);
    return (struct blocks){.count = block.bytes ? (MPI_Count)(block.bytes / block.type->size) : 0,
                           .type = all->type};
}

void plan_gather_to_all(struct call *call, MPI_Comm comm, const struct blocks *out,
                        const struct blocks *in)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    const struct blocks given = out->data == MPI_IN_PLACE ? own_block(communicator, in) : *out;
    add_exchange(call, communicator, VPMT_OP_NONE, &given, in);
}

void plan_reduce_scatter(struct call *call, MPI_Comm comm, MPI_Op op, const struct blocks *data)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    const struct blocks taken = own_block(communicator, data);
    if (is_inter(communicator))
        plan_reduction(call, comm, VPMT_NEEDS_ALL, op, &taken, NULL);
    else
        add_exchange(call, communicator, op_of(op), data, &taken);
}

void plan_neighbours(struct call *call, MPI_Comm comm, const struct blocks *out)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    topology_find_sources(communicator, comm);
    add(call, communicator,
        (struct plan){VPMT_NEEDS_NEIGHBOURS, VPMT_OP_NONE, VPMT_NO_PEER, block_for(out, 0).bytes,
                      .is_uneven = true});
}

void plan_meeting(struct call *call, MPI_Comm comm, int leader, MPI_Comm bridge, int far_leader)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator)
        return;
    add(call, communicator, rooted_plan(communicator, VPMT_NEEDS_ALL, leader));
    const struct communicator *both = leader == communicator->rank ? communicator_of(bridge) : NULL;
    const uint32_t peer = both ? world_rank(both->peers, far_leader) : VPMT_NO_PEER;
    if (peer == VPMT_NO_PEER)
        return;
    operation_add(call, operation_new(VPMT_CALL_SIGNAL, both, peer, VPMT_LEADER_CAME));
    operation_add(call, operation_new(VPMT_CALL_AWAIT, both, peer, VPMT_LEADER_CAME));
}

void end_meeting(struct call *call, MPI_Comm made)
{
    plan_barrier(call, communicator_of(made), VPMT_NEEDS_ALL);
}
