package pipeline

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// Scripts reads shell scripts.
var Scripts = format(isScript, (*reader).readScript)

// isScript goes by the extension. A file with none may be a script if its name or its directory suggests one.
func isScript(name string) bool {
	if extension := path.Ext(name); extension != "" {
		return extension == ".sh" || extension == ".bash"
	}
	isInScripts := slices.Contains([]string{"bin", "ci", "script", "scripts"}, path.Base(path.Dir(name)))
	return isInScripts || strings.HasPrefix(path.Base(name), "deploy")
}

var shebang = lazy.Regexp(`^#!.*\b(?:ba|da|k|z)?sh\b`)

func (r *reader) readScript() {
	text := string(r.source.Text)
	session := r.session(text, false)
	if session == nil || path.Ext(r.source.File) == "" && !shebang().MatchString(text) {
		return
	}
	sh := shell.New(&r.File, shell.Around(r.source.File), session.Visit)
	sh.SetName(r.source.File)
	r.run(sh, shell.Script{Text: text, Source: r.source})
}
