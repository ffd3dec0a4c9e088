#include "host/collect/symbols/inmos/entries.h"

/* What follows the tag and the index: n is a number, s a string, and d a variable's dimensions. */
static const char *const layouts[] = {[ENTRY_FILE] = "",
                                      [ENTRY_FILE_END] = "",
                                      [ENTRY_SEGMENT] = "nnn",
                                      [ENTRY_SEGMENT_END] = "",
                                      [ENTRY_VARIABLE] = "nnndns",
                                      [ENTRY_SCOPE] = "",
                                      [ENTRY_SCOPE_END] = "",
                                      [ENTRY_PROCEDURE] = "nnnns",
                                      [ENTRY_CONSTANT] = "nnns",
                                      [ENTRY_FILE_NAME] = "s",
                                      [ENTRY_STUB] = "n",
                                      [ENTRY_VERSION] = "n",
                                      [ENTRY_MARK] = "nn",
                                      [ENTRY_ADDRESS] = "nn",
                                      [ENTRY_LINE] = "n",
                                      [ENTRY_TYPE] = "nsnnn",
                                      [ENTRY_ENUMERATOR] = "ns",
                                      [ENTRY_MEMBER] = "nsnn",
                                      [ENTRY_UNION_MEMBER] = "nsnn",
                                      [ENTRY_PATH] = "s"};

enum { MORE = 0x80, SIGN = 0x40, DIGIT_BITS = 7 };

static bool take_number(struct tcoff_bytes *left, uint32_t *number)
{
    *number = left->size && *left->at & SIGN ? UINT32_MAX : 0;
    while (left->size) {
        const uint32_t byte = *left->at++;
        left->size--;
        *number = *number << DIGIT_BITS | (byte & (MORE - 1));
        if (!(byte & MORE))
            return true;
    }
    return false;
}

static bool take_string(struct tcoff_bytes *left, struct tcoff_bytes *string)
{
    uint32_t size;
    if (!take_number(left, &size) || size > left->size)
        return false;
    *string = (struct tcoff_bytes){left->at, size};
    left->at += size;
    left->size -= size;
    return true;
}

static bool take_dimensions(struct inmos_entries *entries, struct tcoff_bytes *left, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct inmos_dimension dimension;
        if (!take_number(left, &dimension.access) || !take_number(left, &dimension.number) ||
            !array_push(&entries->dimensions, dimension))
            return false;
    }
    return true;
}

static bool take_entry(struct inmos_entries *entries, struct tcoff_bytes *left)
{
    struct inmos_entry entry = {.first_dimension = (uint32_t)entries->dimensions.count};
    if (!take_number(left, &entry.tag) || entry.tag >= COUNT_OF(layouts) || !layouts[entry.tag])
        return false;
    bool ok = take_number(left, &entry.index);
    size_t count = 0;
    for (const char *field = layouts[entry.tag]; ok && *field; field++)
        if (*field == 'n')
            ok = take_number(left, &entry.numbers[count++]);
        else if (*field == 's')
            ok = take_string(left, &entry.name);
        else
            ok = take_dimensions(entries, left, entry.numbers[2]);
    return ok && array_push(&entries->all, entry);
}

static int compare_entries(const void *a, const void *b)
{
    return ORDER(((const struct inmos_entry *)a)->index, ((const struct inmos_entry *)b)->index);
}

bool inmos_entries_decode(struct inmos_entries *entries, const struct tcoff_module *module)
{
    enum { MOST_ENTRIES = 1 << 20 };
    for (size_t i = 0; i < module->records.count; i++)
        for (struct tcoff_bytes left = module->records.items[i]; left.size;)
            if (entries->all.count == MOST_ENTRIES || !take_entry(entries, &left))
                return false;
    array_sort(&entries->all, compare_entries);
    return true;
}
