package roundtrip

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	_ "github.com/mattn/go-sqlite3" // registers the driver

	"github.com/rejudge/rejudge/capture/run"
)

var (
	//go:embed testdata/restest.sql
	restestTables string
	//go:embed testdata/restgym.sql
	restgymTables string
)

func writeRESTest(path string, all exchanges) error {
	return writeRows(path, restestTables, "interaction", 11, all, func(n int, x *run.Exchange) []any {
		id, sentAt := uuid(n), x.SentAt.UTC().Format(time.RFC3339Nano)
		made, sent := "", ""
		if len(x.Request.Body) > 0 {
			made = fmt.Sprintf(`,"body":{"mediaType":"application/json","value":%s,"origin":{"kind":"generated","source":"random"}}`, jsonValue(x.Request.Body))
			sent = fmt.Sprintf(`,"body":{"mediaType":"application/json","text":%s}`, quoted(x.Request.Body))
		}
		document := fmt.Sprintf(`{"id":%q,"sentAt":%q,"elapsed":"PT%.9fS","testCase":{"id":%[1]q,"operation":%[4]q,"parameters":[]%s,"intent":"unknown"},`+
			`"request":{"method":%[4]q,"url":%[6]q,"headers":%s%s},`+
			`"outcome":{"kind":"answered","status":%d,"protocol":"http/1.1","headers":%s,"body":{"mediaType":"application/json","text":%s}}}`,
			id, sentAt, x.Elapsed.Seconds(), x.Method, made, x.URL(), headerList(x.Request.Headers, `{"name":%s,"value":%s}`), sent,
			x.Status, headerList(x.Reply.Headers, `{"name":%s,"value":%s}`), quoted(x.Reply.Body))
		return []any{id, id, x.Method, x.Method, x.URL(), x.Status, "answered", sentAt, x.SentAt.UnixNano(), int64(x.Elapsed), document}
	})
}

func writeRESTgym(path string, all exchanges) error {
	return writeRows(path, restgymTables, "interactions", 10, all, func(n int, x *run.Exchange) []any {
		return []any{
			n, x.Method, x.Target, string(withHost(x)), string(x.Request.Body), seconds(x.SentAt),
			x.Status, string(x.Reply.Headers), string(x.Reply.Body), seconds(end(x)),
		}
	})
}

func writeRows(path, tables, table string, width int, all exchanges, row func(n int, x *run.Exchange) []any) (err error) {
	db, err := sql.Open("sqlite3", path+"?_sync=0&_journal=OFF")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.Exec(tables); err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	insert, err := tx.Prepare("INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", width-1) + ")")
	n := 0
	for x := range all {
		if n++; err != nil {
			return errors.Join(err, tx.Rollback())
		}
		_, err = insert.Exec(row(n, x)...)
	}
	return errors.Join(err, tx.Commit())
}
