package readable

import (
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzPage holds that the text stays in proportion to the page.
func FuzzPage(f *testing.F) {
	f.Add(`<title>Tea</title><base href="/x/"><nav>no</nav><main><h2>A</h2><ol><li><a href="b">b &amp; c</a><ul><li>d</ul></ol><pre> e</pre><table><tr><td>f<td><img alt=g></table>`)
	f.Fuzz(func(t *testing.T, page string) {
		rig.Frugal(t, len(page))
		if title, text := Text(page, site); len(title)+len(text) > 4*len(page)+maxLinks*maxLink || strings.Contains(title, "\n") {
			t.Errorf("it gave the title %q and %d bytes of text", title, len(text))
		}
	})
}
