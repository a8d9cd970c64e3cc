#include <string.h>

#include "rows.h"

// copy_rows copies the current row and those after it, for as long as cells and data have room.
copied copy_rows(sqlite3_stmt *statement, cell *cells, int64_t most, char *data, int64_t room) {
	copied done = {SQLITE_ROW, 0, 0};
	int width = sqlite3_column_count(statement);
	for (int64_t used = 0; done.status == SQLITE_ROW && done.cells + width <= most; done.cells += width) {
		for (int i = 0; i < width; i++) {
			cell c = {0, used, 0, sqlite3_column_type(statement, i)};
			if (c.kind == SQLITE_INTEGER || c.kind == SQLITE_FLOAT) {
				c.number = sqlite3_column_double(statement, i);
			} else if (c.kind != SQLITE_NULL) {
				const void *bytes = c.kind == SQLITE_TEXT ? sqlite3_column_text(statement, i) : sqlite3_column_blob(statement, i);
				c.length = sqlite3_column_bytes(statement, i);
				if ((used += c.length) <= room && bytes) {
					memcpy(data + c.start, bytes, c.length);
				}
			}
			cells[done.cells + i] = c;
		}
		if (used > room) {
			done.wanted = used;
			break;
		}
		done.status = sqlite3_step(statement);
	}
	return done;
}
