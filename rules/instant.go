package rules

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/promql"
)

// Instant is one scrape that PromQL can be asked about. A range holds its single sample.
type Instant struct {
	at     time.Time
	series *seriesIndex
	engine *promql.Engine
}

// NewInstant takes metrics in Prometheus's text format as scraped at the given moment.
func NewInstant(metrics []byte, at time.Time) (*Instant, error) {
	instant := &Instant{
		at:     at,
		series: &seriesIndex{at: at.UnixMilli(), postings: map[labels.Label][]int32{}},
		engine: promql.NewEngine(promql.EngineOpts{
			MaxSamples:               math.MaxInt32,
			Timeout:                  2 * time.Minute,
			EnableAtModifier:         true,
			EnableNegativeOffset:     true,
			NoStepSubqueryIntervalFn: func(int64) int64 { return time.Minute.Milliseconds() },
		}),
	}
	parser := textparse.NewPromParser(metrics, labels.NewSymbolTable(), false)
	for {
		entry, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return instant, nil
		}
		if err != nil {
			return nil, fmt.Errorf("cannot parse the metrics: %w", err)
		}
		if entry == textparse.EntrySeries {
			var series labels.Labels
			parser.Labels(&series)
			_, _, value := parser.Series()
			instant.series.add(series, value)
		}
	}
}

// Query evaluates an expression. A scalar comes back as one sample with no labels.
func (i *Instant) Query(ctx context.Context, expression string) (promql.Vector, error) {
	query, err := i.engine.NewInstantQuery(ctx, i.series, nil, expression, i.at)
	if err != nil {
		return nil, err
	}
	defer query.Close()
	result := query.Exec(ctx)
	if result.Err != nil {
		return nil, result.Err
	}
	switch value := result.Value.(type) {
	case promql.Vector:
		return slices.Clone(value), nil
	case promql.Scalar:
		return promql.Vector{{T: value.T, F: value.V, Metric: labels.EmptyLabels()}}, nil
	}
	return nil, fmt.Errorf("the result is a %s, not a vector or a scalar", result.Value.Type())
}
