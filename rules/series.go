package rules

import (
	"context"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"
)

// seriesIndex is storage for one sample of each series. It is indexed because every alert's annotations run queries.
type seriesIndex struct {
	at       int64
	labels   []labels.Labels
	values   []float64
	postings map[labels.Label][]int32
}

// everySeries is the key under which all series are posted.
var everySeries labels.Label

func (x *seriesIndex) add(series labels.Labels, value float64) {
	id := int32(len(x.labels))
	x.labels, x.values = append(x.labels, series), append(x.values, value)
	x.postings[everySeries] = append(x.postings[everySeries], id)
	series.Range(func(label labels.Label) { x.postings[label] = append(x.postings[label], id) })
}

// Querier implements storage.Queryable.
func (x *seriesIndex) Querier(_, _ int64) (storage.Querier, error) {
	return querier{storage.NoopQuerier(), x}, nil
}

// querier leaves the label look-ups, which the engine never makes, to the embedded no-op.
type querier struct {
	storage.Querier
	index *seriesIndex
}

func (q querier) Select(_ context.Context, sorted bool, _ *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	index := q.index
	candidates := index.postings[everySeries]
	for _, matcher := range matchers {
		if matcher.Type == labels.MatchEqual && matcher.Value != "" {
			if posted := index.postings[labels.Label{Name: matcher.Name, Value: matcher.Value}]; len(posted) < len(candidates) {
				candidates = posted
			}
		}
	}
	var matches []int32
	for _, id := range candidates {
		if !slices.ContainsFunc(matchers, func(matcher *labels.Matcher) bool { return !matcher.Matches(index.labels[id].Get(matcher.Name)) }) {
			matches = append(matches, id)
		}
	}
	if sorted {
		slices.SortFunc(matches, func(a, b int32) int { return labels.Compare(index.labels[a], index.labels[b]) })
	}
	return &seriesSet{index: index, rest: matches}
}

type seriesSet struct {
	index   *seriesIndex
	rest    []int32
	current int32
}

func (s *seriesSet) Next() bool {
	if len(s.rest) == 0 {
		return false
	}
	s.current, s.rest = s.rest[0], s.rest[1:]
	return true
}

func (s *seriesSet) At() storage.Series {
	return promql.NewStorageSeries(promql.Series{
		Metric: s.index.labels[s.current],
		Floats: []promql.FPoint{{T: s.index.at, F: s.index.values[s.current]}},
	})
}

func (*seriesSet) Err() error                        { return nil }
func (*seriesSet) Warnings() annotations.Annotations { return nil }
