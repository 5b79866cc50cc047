/* SQLite in memory: it fills an indexed table and queries it. The arguments are the number of rounds, and
 * the milliseconds to sleep after them. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

/* Declared here, so that this file compiles without SQLite's header. */
struct sqlite3;
int sqlite3_open(const char* path, struct sqlite3** database);
int sqlite3_exec(struct sqlite3* database, const char* sql, int (*row)(void*, int, char**, char**), void* ctx,
                 char** error);

static const char kRound[] =
    "CREATE TABLE t(id INTEGER PRIMARY KEY, kind INT, name TEXT, price REAL);"
    "CREATE INDEX by_name ON t(name);"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)"
    "  INSERT INTO t SELECT i, i * 7919 % 97, printf('item %x', i * 2654435761 % 1000003), i * 0.37 FROM n;"
    "SELECT kind, count(*), avg(price) FROM t GROUP BY kind ORDER BY 3;"
    "SELECT count(*) FROM t a JOIN t b ON a.name = b.name WHERE a.name LIKE '%a%';"
    "UPDATE t SET name = upper(name) || kind WHERE id % 3 = 0;"
    "SELECT name FROM t ORDER BY price * kind DESC;"
    "DELETE FROM t WHERE kind < 30;"
    "DROP TABLE t;";

int main(int argc, char** argv) {
  struct sqlite3* database = NULL;
  char* error = NULL;
  if (argc != 3 || sqlite3_open(":memory:", &database) != 0) return 1;
  for (long round = strtol(argv[1], NULL, 10); round > 0; --round) {
    if (sqlite3_exec(database, kRound, NULL, NULL, &error) != 0) return fprintf(stderr, "%s\n", error), 1;
  }
  return poll(NULL, 0, (int)strtol(argv[2], NULL, 10));
}
