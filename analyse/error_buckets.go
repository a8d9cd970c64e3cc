package analyse

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/analyse/internal/unique"
	"github.com/rejudge/rejudge/capture/run"
)

// bucketErrors makes sure that there is the file behind the view error_buckets.
func (r *Judged) bucketErrors(ctx context.Context) (err error) {
	const name = "error-buckets.parquet"
	rule := unique.RuleFor(r.Labels["api"], false)
	key := derived.Key(r.evidenceKey(), fmt.Sprint(rule))
	if r.errorBuckets == "" {
		r.errorBuckets, _ = r.Cache.Find(name, key)
	}
	if r.errorBuckets != "" {
		return nil
	}
	overview, err := r.overview(ctx)
	if err != nil {
		return err
	}
	groups := unique.NewGroups(rule)
	defer func() { err = errors.Join(err, groups.Close()) }()
	var failure error
	err = r.each(ctx, overview.Routing, func(x *run.Exchange) { failure = cmp.Or(failure, groups.Add(x)) })
	if err := cmp.Or(err, failure); err != nil {
		return err
	}
	r.errorBuckets, err = r.Cache.Make(name, key, groups.Write)
	return err
}
