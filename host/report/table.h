/* A table that is filled once, and printed as text, JSON or CSV. */
#ifndef HOST_REPORT_TABLE_H
#define HOST_REPORT_TABLE_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/json.h"
#include "base/names.h"

#define TABLE_COLUMNS 15

/* What the text shows of a section, unless all is asked for. */
#define TABLE_MOST_ROWS 16

/* Each kind names its field of a cell. NULL, a negative amount and NaN are unknown. */
enum column_kind {
    COLUMN_TEXT,  /* text */
    COLUMN_COUNT, /* amount, like the next two */
    COLUMN_TIME,
    COLUMN_SIZE,
    COLUMN_CHANGE, /* amount: a time with a sign, which is always known */
    COLUMN_SHARE,  /* real, like the next */
    COLUMN_RATIO,
};

struct column {
    const char *key;     /* in JSON and CSV */
    const char *heading; /* in text; NULL leaves the column out, and "" is for remarks */
    enum column_kind kind;
};

union cell {
    const char *text; /* borrowed */
    int64_t amount;
    double real;
};

struct table_row {
    double rank; /* the highest comes first, and equals keep their order */
    union cell cells[TABLE_COLUMNS];
    size_t order;
    bool follows;  /* it is of one group with the row above, and the two count as one row */
    bool is_minor; /* the text has it only among all rows */
};

struct table {
    const struct column *columns; /* ends with a row of zeros */
    ARRAY(struct table_row) rows;
    struct buffer lead;      /* sentences that go above the text, each with a space after it */
    struct buffer remarks;   /* and below it */
    size_t shared_columns;   /* the text gives so many first cells only once for a group */
    unsigned hidden_columns; /* a bit for each that the text leaves out */
    struct names texts;      /* for cells that have none to borrow */
    bool failed;             /* memory ran out; it sticks */
};

#define table_add(table, row_rank, ...)                                                            \
    table_add_row(table, (struct table_row){(double)(row_rank), .cells = {__VA_ARGS__}})
void table_add_row(struct table *table, struct table_row row);

/* A copy for a cell; NULL if the text is empty. */
const char *table_keep(struct table *table, const char *text);

/* Puts the rows in order of rank. False if memory ran out at any time. */
bool table_finish(struct table *table, struct error *error);
void table_free(struct table *table);

/* SIZE_MAX gives all rows. */
void table_print_text(const struct table *table, size_t most_rows, FILE *stream);
void table_print_csv(const struct table *table, FILE *stream);
void table_write_json(const struct table *table, const char *key, struct json *json);

#endif
