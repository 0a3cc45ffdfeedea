package server

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestZipperGivesBackWhatWasWritten(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{""}
	for i := range 12 {
		pieces = append(pieces, strings.Repeat(fmt.Sprintf("series{number=\"%d\"} 1\n", i), 1<<i*3))
	}
	var z zipper
	var results, texts [][]byte
	for round := range 40 {
		var text bytes.Buffer
		zipped, err := z.zip(func(w io.Writer) error {
			for range random.IntN(10) {
				testkit.Get(io.WriteString(io.MultiWriter(w, &text), pieces[random.IntN(len(pieces))]))
			}
			if round%7 == 3 {
				return errors.New("the evaluation failed")
			}
			return nil
		})
		if err == nil {
			results, texts = append(results, zipped), append(texts, text.Bytes())
		}
	}
	// They are read last, since a slow reader may hold one while later scrapes are made.
	for i, zipped := range results {
		reader := testkit.Get(gzip.NewReader(bytes.NewReader(zipped)))
		reader.Multistream(false) // some clients stop after the first member
		if !bytes.Equal(testkit.Get(io.ReadAll(reader)), texts[i]) {
			t.Errorf("result %d differs", i)
		}
	}
	if len(results) != 34 {
		t.Errorf("%d of 34 rounds succeeded", len(results))
	}
}
