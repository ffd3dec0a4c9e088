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

const char *table_keep(struct table *table, const char *text)
{
    return *text ? names_keep(&table->texts, text) : NULL;
}

static int by_rank(const void *first, const void *second)
{
    const struct table_row *a = first, *b = second;
    return a->rank != b->rank ? ORDER(b->rank, a->rank) : ORDER(a->order, b->order);
}

bool table_finish(struct table *table, struct error *error)
{
    array_sort(&table->rows, by_rank);
    return (!table->failed && !table->lead.failed && !table->remarks.failed &&
            !table->texts.failed) ||
           fail_memory(error);
}

void table_free(struct table *table)
{
    free(table->rows.items);
    buffer_free(&table->lead);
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
    return is_real(kind) ? isfinite(cell.real) : kind == COLUMN_CHANGE || cell.amount >= 0;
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
    else if (kind == COLUMN_CHANGE)
        snprintf(room->text, sizeof room->text, "%s%.30s",
                 cell.amount > 0   ? "+"
                 : cell.amount < 0 ? "-"
                                   : "",
                 format_time(llabs(cell.amount)).text);
    else
        *room = kind == COLUMN_SHARE  ? format_percent(cell.real)
                : kind == COLUMN_TIME ? format_time(cell.amount)
                : kind == COLUMN_SIZE ? format_size(cell.amount)
                                      : format_count(cell.amount);
    return room->text;
}

static bool is_in_text(const struct table *table, size_t column)
{
    return table->columns[column].heading && !(table->hidden_columns >> column & 1);
}

/* A NULL row gives the heading. The result may lie in `room`. */
static const char *shown_text(const struct table *table, const struct table_row *row, size_t index,
                              struct quantity *room)
{
    const struct column *column = &table->columns[index];
    if (!row)
        return column->heading;
    const bool is_blank = (row->follows && index < table->shared_columns) ||
                          (!*column->heading && !row->cells[index].text);
    return is_blank ? "" : cell_text(column->kind, row->cells[index], room);
}

/* Text in the last column wraps; after text that is too wide for another, the row goes on in the
 * next line. */
static void print_row(const struct table *table, const struct table_row *row, const size_t *widths,
                      FILE *stream)
{
    size_t gap = 0, used = 0;
    for (size_t i = 0; table->columns[i].key; i++) {
        const struct column *column = &table->columns[i];
        if (!is_in_text(table, i))
            continue;
        struct quantity room;
        const char *text = shown_text(table, row, i, &room);
        const size_t width = text_width(text, strlen(text));
        const size_t spare = widths[i] - MIN(widths[i], width);
        const bool is_left = column->kind == COLUMN_TEXT;
        if (!*text && !column[1].key)
            break;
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

/* The number of rows in so many groups. */
static size_t count_rows_of(const struct table *table, size_t most_groups)
{
    size_t end = 0, groups = 0;
    while (end < table->rows.count && (table->rows.items[end].follows || groups++ < most_groups))
        end++;
    return end;
}

static void widen(size_t *widths, const struct table *table, const struct table_row *row)
{
    for (size_t i = 0; table->columns[i].key; i++) {
        struct quantity room;
        const char *text = is_in_text(table, i) ? shown_text(table, row, i, &room) : "";
        widths[i] = CLAMP(text_width(text, strlen(text)), widths[i], WIDEST_COLUMN);
    }
}

void table_print_text(const struct table *table, size_t most_rows, FILE *stream)
{
    const size_t end = count_rows_of(table, most_rows);
    const bool shows_all = most_rows == SIZE_MAX;
    size_t widths[TABLE_COLUMNS] = {0}, shown = 0;
    widen(widths, table, NULL);
    for (size_t i = 0; i < end; i++)
        if (shows_all || !table->rows.items[i].is_minor)
            widen(widths, table, &table->rows.items[i]);
    if (table->lead.size > 0)
        prose_wrap(stream, 0, buffer_text(&table->lead));
    if (end > 0)
        print_row(table, NULL, widths, stream);
    else if (table->remarks.size == 0)
        fputs("None.\n", stream);
    for (size_t i = 0; i < end; i++) {
        if (shows_all || !table->rows.items[i].is_minor) {
            print_row(table, &table->rows.items[i], widths, stream);
            shown++;
        }
    }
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
