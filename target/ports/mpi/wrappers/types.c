#include "types.h"

#include "call.h"
#include "errors.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#define MIXED_SIGNATURE (VPMT_LAST_BASIC_SIGNATURE + 1)
#define EMPTY_LIST ((struct type_list){0, 1})

enum { INTEGERS, ADDRESSES, LARGE_COUNTS, TYPES };

/* The arguments of the call that made a type. */
struct contents {
    MPI_Count counts[TYPES + 1];
    int combiner;
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *large_counts;
    MPI_Datatype *types;
};

static struct map by_handle, by_contents;
static const struct type unknown;

static struct type_list join(struct type_list first, struct type_list second)
{
    return (struct type_list){first.hash * second.shift + second.hash, first.shift * second.shift};
}

static struct type_list repeat(struct type_list list, uint64_t times)
{
    struct type_list all = EMPTY_LIST;
    for (; times; times >>= 1, list = join(list, list))
        all = times & 1 ? join(all, list) : all;
    return all;
}

uint32_t type_signature(const struct type *type, uint64_t bytes)
{
    if (type->signature != MIXED_SIGNATURE)
        return type->signature;
    if (bytes % type->size != 0)
        return 0;
    return (uint32_t)map_key(repeat(type->list, bytes / type->size).hash, 0) | MIXED_SIGNATURE;
}

static bool read_envelope(MPI_Datatype handle, struct contents *made)
{
    MPI_Count *counts = made->counts;
#if MPI_VERSION >= 4 /* the older call fails for a type that was made with large counts */
    return PMPI_Type_get_envelope_c(handle, &counts[INTEGERS], &counts[ADDRESSES],
                                    &counts[LARGE_COUNTS], &counts[TYPES],
                                    &made->combiner) == MPI_SUCCESS;
#else
    int integers = 0, addresses = 0, types = 0;
    const int result =
        PMPI_Type_get_envelope(handle, &integers, &addresses, &types, &made->combiner);
    counts[INTEGERS] = integers;
    counts[ADDRESSES] = addresses;
    counts[TYPES] = types;
    return result == MPI_SUCCESS;
#endif
}

static bool read_contents(MPI_Datatype handle, struct contents *made)
{
    const MPI_Count *counts = made->counts;
    made->integers = calloc((size_t)counts[INTEGERS] + 1, sizeof(int));
    made->addresses = calloc((size_t)counts[ADDRESSES] + 1, sizeof(MPI_Aint));
    made->large_counts = calloc((size_t)counts[LARGE_COUNTS] + 1, sizeof(MPI_Count));
    made->types = calloc((size_t)counts[TYPES] + 1, sizeof(MPI_Datatype));
    return made->integers && made->addresses && made->large_counts && made->types &&
#if MPI_VERSION >= 4
           PMPI_Type_get_contents_c(
               handle, counts[INTEGERS], counts[ADDRESSES], counts[LARGE_COUNTS], counts[TYPES],
               made->integers, made->addresses, made->large_counts, made->types) == MPI_SUCCESS;
#else
           PMPI_Type_get_contents(handle, (int)counts[INTEGERS], (int)counts[ADDRESSES],
                                  (int)counts[TYPES], made->integers, made->addresses,
                                  made->types) == MPI_SUCCESS;
#endif
}

/* Bytes match anything, as programs expect. So do the pairs for MPI_MAXLOC, which are two types. */
static void read_basic(MPI_Datatype handle, struct type *type)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    PMPI_Type_get_name(handle, name, &(int){0});
    if (fnmatch("MPI_!(BYTE|PACKED|2*|@(FLOAT|DOUBLE|LONG|SHORT|LONG_DOUBLE)_INT)", name,
                FNM_EXTMATCH) != 0)
        return;
    snprintf(type->name, sizeof type->name, "%.31s", name);
    type->signature = site_of_name(type->name);
    type->list = (struct type_list){map_key_of_text(0, name), UINT64_C(0x9E3779B97F4A7C15)};
}

static void append(struct type *whole, const struct type *part, uint64_t times, bool *is_first)
{
    if (times == 0 || part->size == 0)
        return;
    const struct type_list list =
        join(*is_first ? EMPTY_LIST : whole->list, repeat(part->list, times));
    const uint64_t size = whole->size;
    if (*is_first)
        *whole = *part;
    else if (!whole->signature || !part->signature)
        *whole = unknown;
    else if (whole->signature != part->signature)
        *whole = (struct type){.signature = MIXED_SIGNATURE};
    whole->size = size;
    whole->list = list;
    *is_first = false;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own types */
static struct type read_type(MPI_Datatype handle, bool is_ours)
{
    struct contents made = {0};
    MPI_Count size = 0;
    if (!read_envelope(handle, &made) || PMPI_Type_size_x(handle, &size) != MPI_SUCCESS)
        return unknown;
    struct type type = {.size = size > 0 ? (uint64_t)size : 0};
    if (made.combiner == MPI_COMBINER_NAMED)
        read_basic(handle, &type);
    type.is_basic = made.combiner == MPI_COMBINER_NAMED && !is_ours;
    if (made.counts[TYPES] == 0)
        return type;
    bool is_first = true;
    const bool has_parts = read_contents(handle, &made);
    for (MPI_Count i = 0; has_parts && i < made.counts[TYPES]; i++) {
        const struct type part = read_type(made.types[i], true);
        const MPI_Count times = made.counts[TYPES] == 1
                                    ? size / (part.size ? (MPI_Count)part.size : 1)
                                : made.counts[LARGE_COUNTS] ? made.large_counts[i + 1]
                                                            : made.integers[i + 1];
        append(&type, &part, (uint64_t)times, &is_first);
    }
    free(made.integers);
    free(made.addresses);
    free(made.large_counts);
    free(made.types);
    if (is_ours)
        PMPI_Type_free(&handle);
    return type;
}

static SLOW const struct type *add(MPI_Datatype handle)
{
    if (!handle || handle == MPI_DATATYPE_NULL)
        return &unknown;
    errors_ignore(true);
    const struct type read = read_type(handle, false);
    errors_ignore(false);
    const uint64_t key =
        map_key(map_key(read.size, read.signature), read.list.hash + read.is_basic);
    struct type *type = (void *)map_get(&by_contents, key);
    if (!type && (type = malloc(sizeof *type))) {
        *type = read;
        map_set(&by_contents, key, (uintptr_t)type);
    }
    return type && map_set(&by_handle, KEY(handle), (uintptr_t)type) ? type : &unknown;
}

const struct type *type_of(MPI_Datatype handle)
{
    const struct type *type = (const void *)map_get(&by_handle, KEY(handle));
    return type ? type : add(handle);
}

void types_forget(const MPI_Datatype *handle)
{
    call_lock();
    if (handle)
        map_remove(&by_handle, KEY(*handle));
    call_unlock();
}
