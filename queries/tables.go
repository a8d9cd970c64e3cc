package queries

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// Run is a row of the view runs, with the files and rows behind the other views.
type Run struct {
	Name             string            `json:"run" doc:"The run, as it was named on the command line."`
	API              string            `json:"api,omitempty" doc:"The api label."`
	Tool             string            `json:"tool,omitempty" doc:"The tool label."`
	Seed             string            `json:"seed,omitempty" doc:"The seed label."`
	Repetition       string            `json:"repetition,omitempty" doc:"The repetition label."`
	Labels           map[string]string `json:"labels" doc:"Every label."`
	Source           string            `json:"source" doc:"capture, replay or the format that was imported."`
	StartedAt        time.Time         `json:"started_at,omitzero" doc:"When the recording began."`
	EndedAt          time.Time         `json:"ended_at,omitzero" doc:"When it ended."`
	CutShort         bool              `json:"cut_short" doc:"Whether it came to no orderly end."`
	Stored           int64             `json:"stored" doc:"How many exchanges it holds, those set aside included."`
	Skipped          int64             `json:"skipped" doc:"How many entries of the source could not be used."`
	ClockStepNanos   int64             `json:"clock_step_nanos" doc:"The finest difference that its times can show; 0 if it has none."`
	Credentials      string            `json:"credentials" doc:"masked, kept, alike (the source hid them all behind one text) or removed."`
	RedirectsHidden  bool              `json:"redirects_hidden" doc:"Whether the client followed redirects and recorded one hop."`
	Incomplete       bool              `json:"incomplete" doc:"Whether the source is known to leave exchanges out."`
	Title            string            `json:"title,omitempty" doc:"The document's title."`
	BasePath         string            `json:"base_path" doc:"The prefix under which requests were routed."`
	HasDocument      bool              `json:"has_document" doc:"Whether it is judged against a document."`
	HasOperations    bool              `json:"has_operations" doc:"Whether a document or the recording names the operations."`
	DeclaresSecurity bool              `json:"declares_security" doc:"Whether the document defines a security scheme."`

	// These are Parquet files. All but Segments are empty until they are made.
	Segments     []string `json:"-"`
	Facts        string   `json:"-"`
	Verdicts     string   `json:"-"`
	Coverage     string   `json:"-"`
	ErrorBuckets string   `json:"-"`
	// FactsTextBytes is the size of all the texts in Facts, before they are compressed.
	FactsTextBytes int64 `json:"-"`
	// SetAside are the origins whose traffic is in no view.
	SetAside   []string    `json:"-"`
	Operations []Operation `json:"-"`
}

// Operation is a row of the view operations.
type Operation struct {
	Run             string   `json:"run" doc:"The run whose document declares it."`
	Name            string   `json:"operation" doc:"Its operationId, else its method and template."`
	Method          string   `json:"method" doc:"Its method."`
	Template        string   `json:"template" doc:"Its path template."`
	Summary         string   `json:"summary,omitempty" doc:"Its summary."`
	Statuses        []string `json:"statuses" doc:"The responses that it declares, such as 200, 4XX and default."`
	ResponsesInPart bool     `json:"responses_in_part" doc:"Whether one of them could not be read."`
	Secured         bool     `json:"secured" doc:"Whether it demands credentials: it lists security, and none of it is optional."`
	Public          bool     `json:"public" doc:"Whether it says that credentials are optional or not needed."`
}

// Kind is a row of the view catalogue.
type Kind struct {
	ID       string `json:"id" doc:"The kind's id, which is the same in every catalogue."`
	Code     int    `json:"code,omitempty" doc:"Its number; NULL if the chosen catalogue has none for it."`
	Name     string `json:"name,omitempty" doc:"Its name in the catalogue."`
	Version  string `json:"version" doc:"The catalogue's version."`
	Title    string `json:"title,omitempty" doc:"Its rule's title."`
	Severity string `json:"severity,omitempty" doc:"error or warning."`
	Chosen   bool   `json:"chosen" doc:"Whether its rule is switched on."`
}

// numbered keeps a suppression's place in the settings.
type numbered struct {
	Suppression
	Position int `json:"position"`
}

func columnsOf[T any]() (columns []Column) {
	types := map[string]string{
		"string": "VARCHAR", "bool": "BOOLEAN", "int": "INTEGER", "int64": "BIGINT", "time.Time": "TIMESTAMPTZ",
		"[]string": "VARCHAR[]", "map[string]string": "MAP(VARCHAR, VARCHAR)",
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && !field.Anonymous {
			columns = append(columns, Column{Name: name, Type: types[field.Type.String()], Doc: field.Tag.Get("doc")})
		}
	}
	return columns
}

// inline writes rows as a query. They travel as one JSON string, which DuckDB parses far faster
// than a VALUES list.
func inline[T any](rows []T) string {
	var shape []string
	for _, c := range columnsOf[T]() {
		shape = append(shape, fmt.Sprintf("%q: %q", c.Name, c.Type))
	}
	// These types hold nothing that JSON lacks.
	data, _ := json.Marshal(rows)
	return fmt.Sprintf("SELECT unnest(from_json(%s, '[{%s}]'), max_depth := 2)", Literal(string(data)), strings.Join(shape, ", "))
}
