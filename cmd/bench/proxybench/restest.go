package main

import (
	"database/sql"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/rejudge/rejudge/capture/run"
)

//go:embed restest.sql
var restestLayout string

// restestRows is enough for the size of a row to settle.
const restestRows = 50_000

// restestBytesPerRow stores the first exchanges of r as RESTest would. It leaves out what RESTest
// knows of each test case, so the real figure is larger.
func restestBytesPerRow(r *run.Run, path string) (float64, error) {
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1)
	if _, err := db.Exec(restestLayout + "begin"); err != nil {
		return 0, err
	}
	var rows int64
	for x, err := range r.All() {
		if err == nil {
			id := fmt.Sprintf("%036d", x.Seq)
			_, err = db.Exec("insert into interaction values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", id, id, "pets", x.Method, x.URL(),
				x.Status, x.Outcome, x.SentAt.Format(time.RFC3339Nano), x.SentAt.UnixNano(), x.Elapsed, restestDocument(id, x))
		}
		if err != nil {
			return 0, err
		}
		if rows++; rows == restestRows {
			break
		}
	}
	_, err = db.Exec("commit")
	info, statErr := os.Stat(path)
	if err = errors.Join(err, statErr); err != nil {
		return 0, err
	}
	return float64(info.Size()) / float64(rows), nil
}

func restestDocument(id string, x *run.Exchange) string {
	type object = map[string]any
	with := func(o object, m run.Message) object {
		headers := []object{}
		for name, value := range m.Headers.All() {
			headers = append(headers, object{"name": string(name), "value": string(value)})
		}
		if o["headers"] = headers; len(m.Body) > 0 {
			o["body"] = object{"mediaType": string(m.Headers.Get("Content-Type")), "text": string(m.Body)}
		}
		return o
	}
	document, _ := json.Marshal(object{
		"id": id, "sentAt": x.SentAt, "elapsed": fmt.Sprintf("PT%fS", x.Elapsed.Seconds()), "testCase": object{"id": id, "operation": "pets"},
		"request": with(object{"method": x.Method, "url": x.URL()}, x.Request),
		"outcome": with(object{"kind": x.Outcome, "status": x.Status}, x.Reply),
	})
	return string(document)
}
