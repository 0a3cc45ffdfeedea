package report

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

// Style is what the destination can show.
type Style struct {
	Colour bool
	// Width is 0 for a file or pipe, where a description stays on one line for grep.
	Width int
}

const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// StyleFor uses colour on a terminal only, and not under NO_COLOR.
func StyleFor(out io.Writer) Style {
	width, isTerminal := terminalWidth(out)
	const widest = 100
	return Style{Colour: isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: min(width, widest)}
}

func terminalWidth(out io.Writer) (width int, isTerminal bool) {
	file, isFile := out.(*os.File)
	if !isFile {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return max(0, width), err == nil
}

func (s Style) paint(code, text string) string {
	if !s.Colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Printable spells out control characters, so that text from a cluster or a file cannot drive a terminal.
func Printable(text string) string {
	var safe strings.Builder
	for _, character := range text {
		if unicode.IsPrint(character) {
			safe.WriteRune(character)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(character), "'"))
		}
	}
	return safe.String()
}

// ShowProgress reports a growing count until the returned function is called. A quick read prints nothing.
func ShowProgress(out io.Writer, objects func() int) (stop func()) {
	format, interval := "Reading the cluster: %d objects so far\n", 3*time.Second
	if _, isTerminal := terminalWidth(out); isTerminal {
		format, interval = "Reading the cluster: %d objects so far\r", 500*time.Millisecond
	}
	done := make(chan struct{})
	var printer sync.WaitGroup
	printer.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for shown := 0; ; {
			select {
			case <-ticker.C:
				shown, _ = fmt.Fprintf(out, format, objects()) // progress is not worth failing for
			case <-done:
				if shown > 0 && strings.HasSuffix(format, "\r") {
					_, _ = io.WriteString(out, strings.Repeat(" ", shown)+"\r")
				}
				return
			}
		}
	})
	return func() {
		close(done)
		printer.Wait()
	}
}
