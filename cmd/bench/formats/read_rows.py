"""The least that a script must do with a SQLite recording: read its rows and parse their JSON."""
import json
import sqlite3
import sys

kind, path = sys.argv[1:]
db = sqlite3.connect(f"file:{path}?immutable=1", uri=True)
if kind == "restest":
    for row in db.execute("SELECT * FROM interaction ORDER BY sent_at_nanos, rowid"):
        json.loads(row[10])
else:
    for row in db.execute("SELECT * FROM interactions ORDER BY id"):
        for body in row[4], row[8]:
            if body:
                try:
                    json.loads(body)
                except ValueError:
                    pass
