package queries

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// How a run is worked on depends on how many exchanges it has.
const (
	// Up to mostLoaded, planning a query takes longer than running it. That is quickest over a table, on one thread.
	mostLoaded = 20_000
	// Up to mostSideBySide, one query leaves cores idle, and there is memory for several at once.
	mostSideBySide = 200_000
	// Up to mostInMemory, the tables leave DuckDB room to work.
	mostInMemory = 1_500_000
)

// memoryPerLoadedByte leaves room to parse the texts of a table. That gives a query 2,048 rows at once, however large
// they are, and DuckDB cannot spill what it is parsing. A file gives no more at once than one of its row groups.
const memoryPerLoadedByte = 32

// Workspace runs SQL of our own over one run. It is safe for concurrent use.
//
// Such SQL is not parsed to learn what it reads, since on a small run that takes a third as long as running it. It can
// always read runs, operations and exchanges, which here has the facts alone. It names any other view in a line such as
// "-- views: findings attempts", and each of those is worked out once. They keep no order.
type Workspace struct {
	// Shared runs each statement on whichever connection is free.
	Shared Runner
	// DB and Views are for a user's SQL, which sees the workspace's views unless it is provided with its own.
	DB    *DB
	Views *Views

	// stored is how many exchanges the run has.
	stored int64
	mutex  sync.Mutex
	// sources holds the SQL of each view that only shows a file or some given rows, and derived that of the others.
	sources, derived map[string]string
	made             map[string]func() error
}

// NewWorkspace opens the facts of the one run in v. It replaces any earlier Workspace of d.
func NewWorkspace(ctx context.Context, d *DB, v *Views) (*Workspace, error) {
	w := &Workspace{
		Shared: Runner{d.pool},
		DB:     d,
		Views:  v,
		stored: v.Runs[0].Stored,
		sources: map[string]string{
			"exchanges":  withoutNumber(v.facts(v.Runs, v.factColumns())),
			"runs":       inline(v.Runs),
			"operations": inline(v.operations()),
		},
		derived: map[string]string{},
		made:    map[string]func() error{},
	}
	for _, named := range AllNamed() {
		w.derived[named.Name] = named.SQL
	}
	if err := w.shareCores(ctx); err != nil {
		return nil, err
	}
	if err := w.dropEarlier(ctx); err != nil {
		return nil, err
	}
	return w, w.Need(ctx, "exchanges", "runs", "operations")
}

// shareCores sets how many queries run at once, and on how many threads each.
func (w *Workspace) shareCores(ctx context.Context) error {
	queries, threads := 1, w.DB.threads()
	if w.stored <= mostSideBySide {
		queries = min(threads+1, w.DB.mostAtOnce())
	}
	if w.stored <= mostLoaded {
		threads = 1
	}
	// One more connection is the DB's own.
	w.DB.pool.SetMaxOpenConns(queries + 1)
	w.DB.pool.SetMaxIdleConns(queries)
	return w.DB.Exec(ctx, fmt.Sprintf("SET threads = %d", threads))
}

// dropEarlier drops what an earlier Workspace made, since DuckDB will not replace a table with a view.
func (w *Workspace) dropEarlier(ctx context.Context) error {
	if !w.DB.hasWorkspace {
		w.DB.hasWorkspace = true
		return nil
	}
	drops, err := collect(ctx, w.Shared, file("views/drops.sql"), Single[string])
	if err != nil || len(drops) == 0 {
		return err
	}
	return w.Shared.Exec(ctx, strings.Join(drops, "\n"))
}

// Define adds a view, which is worked out when it is first needed.
func (w *Workspace) Define(name, sql string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.derived[name] = sql
}

// DefineVerdicts adds the views of the verdicts, once v has their file.
func (w *Workspace) DefineVerdicts(v *Views) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, name := range verdictViews {
		w.sources[name] = v.query(name, Statement{})
	}
}

// Need waits until some views exist.
func (w *Workspace) Need(ctx context.Context, names ...string) error {
	var makers errgroup.Group
	for _, name := range names {
		makers.Go(w.maker(ctx, name))
	}
	return makers.Wait()
}

// maker returns a function that makes a view, however often it is called.
func (w *Workspace) maker(ctx context.Context, name string) func() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	source, derived := w.sources[name], w.derived[name]
	switch {
	case w.made[name] != nil:
	case source != "":
		w.made[name] = sync.OnceValue(func() error { return w.show(ctx, name, source) })
	case derived != "":
		w.made[name] = sync.OnceValue(func() error { return w.derive(ctx, name, derived) })
	default:
		return func() error { return fmt.Errorf("there is no view %s", name) }
	}
	return w.made[name]
}

func (w *Workspace) show(ctx context.Context, name, query string) error {
	hasRoom := w.Views.Runs[0].FactsTextBytes*memoryPerLoadedByte <= w.DB.memory
	if w.stored <= mostLoaded && hasRoom {
		return w.createTable(ctx, name, query)
	}
	return w.createView(ctx, name, query)
}

func (w *Workspace) derive(ctx context.Context, name, query string) error {
	if err := w.Need(ctx, DeclaredViews(query)...); err != nil {
		return err
	}
	if w.stored <= mostInMemory {
		return w.createTable(ctx, name, query)
	}
	// A file takes none of the memory that sorts and joins need, and is not spilt and read back by each.
	path := filepath.Join(w.DB.scratch, name+".parquet")
	if err := w.Shared.SaveParquet(ctx, query, path); err != nil {
		return inView(name, err)
	}
	return w.createView(ctx, name, fmt.Sprintf("FROM read_parquet(%s, hive_partitioning = false)", Literal(glob(path))))
}

func (w *Workspace) createTable(ctx context.Context, name, query string) error {
	statement := fmt.Sprintf("CREATE OR REPLACE TABLE %s AS %s", identifier(name), given)
	return inView(name, w.Shared.execOver(ctx, statement, query))
}

func (w *Workspace) createView(ctx context.Context, name, query string) error {
	return inView(name, w.Shared.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE VIEW %s AS %s", identifier(name), query)))
}

func inView(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the view %s: %w", name, err)
}
