package message

import (
	"regexp"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// secretName is the end of a name. Matching its start as well would change nothing, and try each word once for every letter.
const secretName = `(?:pass|pwd|token|secret|key|credential|signature|auth)[\w.-]*`

// masks take out of a quotation what is known to hold credentials.
var masks = []struct {
	// needs has the characters of which every match holds one. Most messages lack them, and the patterns are slow.
	needs   string
	pattern *regexp.Regexp
	with    string
}{
	// A command, beyond its first word. runc gives it twice, crun puts it in backticks, and Windows adds the environment.
	{`"`, pattern(`((?:exec:|error finding executable) \\*"[^\s"\\]*).*?(\\*": (?:stat |eaccess |executable file|no such file|permission denied|is a directory)|$)`), "$1$2"},
	{`"`, pattern(`": (?:stat|eaccess) .*?(: (?:no such file or directory|permission denied|not a directory|file name too long)|$)`), `"$1`},
	{"`", pattern("((?:executable file|open|the path) `[^\\s`]*)(?:.*(`)|.*)"), "$1$2"},
	{"{", pattern(` extra info: \{.*`), ""},
	// The arguments of a mount.
	{"M", pattern(`Mounting arguments: .*?(\sOutput:|$)`), "$1"},
	{"-", pattern(`(\s(?:-o|--options))[ =]\S+`), "$1 …"},
	{"[(", pattern(`\b(args|arguments|options):? ?[\[(].*[\])]`), "$1 …"},
	// The user information and the query of a URL, and the user information of an image.
	{"@", pattern(`://(?:[^\s/"]*|[^\s/":]*:[^\d\s][^\s"]*)@`), "://"},
	{"?#", pattern(`(://[^\s"?#]*)[?#][^\s"]*`), "$1"},
	{"@", pattern(`(^|[\s"'(])[^\s"'(]+@([\w.-]+(?::\d+)?/)`), "$1$2"},
	{`="`, pattern(`(?i)(` + secretName + `(?: ?= ?|\\?": ?))(?:\\?"[^"]*"?|'[^']*'?|\S+)`), "$1…"},
	{"B", pattern(`\b(Bearer|Basic) [\w.+/=~-]{8,}`), "$1 …"},
}

// quote masks a message. Of a long one it keeps both ends, since the cause of a wrapped error stands last.
func quote(text string) string {
	for _, mask := range masks {
		if strings.ContainsAny(text, mask.needs) {
			text = mask.pattern.ReplaceAllString(text, mask.with)
		}
	}
	const start, end = 200, 300
	if text = strings.Join(strings.Fields(text), " "); len(text) > start+end {
		text = strings.ToValidUTF8(text[:start], "") + "…" + strings.ToValidUTF8(text[len(text)-end:], "")
	}
	return cluster.Plain(text, start+end+len("…"))
}

// imageParts takes apart even a name that is not valid. A digest is the only place where a valid one has an @.
var imageParts = regexp.MustCompile(`(?s)^\s*([a-z]+://)?(?:.*?@)??([^@\s?#=]*(?:@sha\d+:\w*)?)(?:[\s?#=][^@]*)?$`)

// Image returns the name of an image without user information, or whatever follows the name.
func Image(image string) string {
	parts := imageParts.FindStringSubmatch(image)
	if parts == nil {
		return ""
	}
	return parts[1] + parts[2]
}
