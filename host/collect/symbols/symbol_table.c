#include "host/collect/symbols/symbol_table.h"

#include <stdlib.h>
#include <string.h>

/* Of several names for one function, the one that a program would call comes last. */
static int by_start(const void *first, const void *second)
{
    const struct symbol *a = first, *b = second;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    if (a->is_local != b->is_local)
        return ORDER(b->is_local, a->is_local);
    const int order = ORDER(strspn(b->name, "_"), strspn(a->name, "_"));
    if (order || strlen(a->name) != strlen(b->name))
        return order ? order : ORDER(strlen(b->name), strlen(a->name));
    return strcmp(b->name, a->name);
}

/* An assembler's own marks begin with a dollar or a dot. */
static bool names_code(const char *name, const GElf_Sym *symbol)
{
    const int type = GELF_ST_TYPE(symbol->st_info);
    return name && !strchr("$.", *name) && symbol->st_shndx != SHN_UNDEF &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

static void read_symbols(struct symbol_table *table)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(dwfl_module_getelf(table->module, &(GElf_Addr){0}), &header))
        return;
    const uint64_t thumb_bit = header.e_machine == EM_ARM;
    const int count = dwfl_module_getsymtab(table->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(table->module, i, &symbol, &start, NULL, NULL, NULL);
        if (!names_code(name, &symbol))
            continue;
        symbol_list *list = symbol.st_size ? &table->functions : &table->labels;
        if (!array_push(list, (struct symbol){start & ~thumb_bit, symbol.st_size, name,
                                              GELF_ST_BIND(symbol.st_info) == STB_LOCAL}))
            break;
    }
    array_sort(&table->functions, by_start);
    array_sort(&table->labels, by_start);
}

static const struct symbol *find_before(const symbol_list *list, uint64_t address)
{
    size_t after;
    array_bisect(after, 0, list->count, list->items[after].start <= address);
    return after > 0 ? &list->items[after - 1] : NULL;
}

const struct symbol *symbol_table_find(struct symbol_table *table, uint64_t address)
{
    if (table->module && !table->is_read)
        read_symbols(table);
    table->is_read = true;
    const struct symbol *function = find_before(&table->functions, address);
    if (function && address - function->start < function->size)
        return function;
    const struct symbol *label = find_before(&table->labels, address);
    return label && address - label->start <= 2 ? label : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->functions.items);
    free(table->labels.items);
}
