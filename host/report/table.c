#include "host/report/table.h"

#include "base/text.h"
#include "base/units.h"
#include "host/report/prose.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_COLUMN = 32 };

void table_add_row(struct table *table, struct table_row row)
{
    row.order = table->rows.count;
    row.rank = fmax(row.rank, -INFINITY); /* the unknown come last */
    table->failed |= !array_push(&table->rows, row);
}

static int by_rank(const void *first, const void *second)
{
    const struct table_row *a = first, *b = second;
    return a->rank != b->rank ? ORDER(b->rank, a->rank) : ORDER(a->order, b->order);
}

bool table_finish(struct table *table, struct error *error)
{
    array_sort(&table->rows, by_rank);
    return (!table->failed && !table->remarks.failed && !table->texts.failed) || fail_memory(error);
}

void table_free(struct table *table)
{
    free(table->rows.items);
    buffer_free(&table->remarks);
    names_free(&table->texts);
    *table = (struct table){0};
}

static bool is_real(enum column_kind kind)
{
    return kind == COLUMN_SHARE || kind == COLUMN_RATIO;
}

static bool is_known(enum column_kind kind, union cell cell)
{
    if (kind == COLUMN_TEXT)
        return cell.text;
    return is_real(kind) ? isfinite(cell.real) : cell.amount >= 0;
}

/* The result may lie in `room`. */
static const char *cell_text(enum column_kind kind, union cell cell, struct quantity *room)
{
    if (!is_known(kind, cell))
        return "-";
    if (kind == COLUMN_TEXT)
        return cell.text;
    if (kind == COLUMN_RATIO)
        snprintf(room->text, sizeof room->text, "%.2fx", cell.real);
    else
        *room = kind == COLUMN_SHARE  ? format_percent(cell.real)
                : kind == COLUMN_TIME ? format_time(cell.amount)
                : kind == COLUMN_SIZE ? format_size(cell.amount)
                                      : format_count(cell.amount);
    return room->text;
}

/* A NULL row gives the headings. Text in the last column wraps; after text that is too wide for
 * another, the row goes on in the next line. */
static void print_row(const struct table *table, const struct table_row *row, const size_t *widths,
                      FILE *stream)
{
    size_t gap = 0, used = 0;
    for (size_t i = 0; table->columns[i].key; i++) {
        const struct column *column = &table->columns[i];
        if (!column->heading)
            continue;
        struct quantity room;
        const char *text = row ? cell_text(column->kind, row->cells[i], &room) : column->heading;
        const size_t width = text_width(text, strlen(text));
        const size_t spare = widths[i] - MIN(widths[i], width);
        const bool is_left = column->kind == COLUMN_TEXT;
        fprintf(stream, "%*s", (int)(gap + (is_left ? 0 : spare)), "");
        if (is_left && !column[1].key) {
            prose_wrap(stream, used, text);
            return;
        }
        text_print(stream, text);
        used += widths[i] + 2;
        gap = 2 + (is_left ? spare : 0);
        if (width > widths[i] && column[1].key) {
            fputc('\n', stream);
            gap = used;
        }
    }
    fputc('\n', stream);
}

void table_print_text(const struct table *table, size_t most_rows, FILE *stream)
{
    const size_t shown = MIN(table->rows.count, most_rows);
    size_t widths[TABLE_COLUMNS] = {0};
    for (size_t i = 0; table->columns[i].key; i++) {
        widths[i] = table->columns[i].heading ? strlen(table->columns[i].heading) : 0;
        for (size_t j = 0; j < shown; j++) {
            struct quantity room;
            const char *text =
                cell_text(table->columns[i].kind, table->rows.items[j].cells[i], &room);
            const size_t width = text_width(text, strlen(text));
            widths[i] = CLAMP(width, widths[i], WIDEST_COLUMN);
        }
    }
    if (shown > 0)
        print_row(table, NULL, widths, stream);
    else if (table->remarks.size == 0)
        fputs("None.\n", stream);
    for (size_t i = 0; i < shown; i++)
        print_row(table, &table->rows.items[i], widths, stream);
    if (shown < table->rows.count)
        fprintf(stream, "... %s more; --all lists them\n",
                format_count((int64_t)(table->rows.count - shown)).text);
    if (table->remarks.size > 0)
        prose_wrap(stream, 0, buffer_text(&table->remarks));
}

void table_print_csv(const struct table *table, FILE *stream)
{
    for (size_t i = 0; table->columns[i].key; i++)
        fprintf(stream, "%s%c", table->columns[i].key, table->columns[i + 1].key ? ',' : '\n');
    for (size_t j = 0; j < table->rows.count; j++) {
        for (size_t i = 0; table->columns[i].key; i++) {
            const enum column_kind kind = table->columns[i].kind;
            const union cell cell = table->rows.items[j].cells[i];
            if (is_known(kind, cell)) {
                if (kind == COLUMN_TEXT)
                    text_print_csv(stream, cell.text);
                else if (is_real(kind))
                    fprintf(stream, "%.12g", cell.real);
                else
                    fprintf(stream, "%" PRId64, cell.amount);
            }
            fputc(table->columns[i + 1].key ? ',' : '\n', stream);
        }
    }
}

void table_write_json(const struct table *table, const char *key, struct json *json)
{
    json_begin_array(json, key);
    for (size_t j = 0; j < table->rows.count; j++) {
        json_begin_object(json, NULL);
        const union cell *cell = table->rows.items[j].cells;
        for (const struct column *column = table->columns; column->key; column++, cell++) {
            if (!is_known(column->kind, *cell))
                json_null(json, column->key);
            else if (column->kind == COLUMN_TEXT)
                json_string(json, column->key, cell->text);
            else if (is_real(column->kind))
                json_real(json, column->key, cell->real);
            else
                json_integer(json, column->key, cell->amount);
        }
        json_end_object(json);
    }
    json_end_array(json);
}
