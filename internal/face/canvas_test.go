//go:build e2e

package face

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/display"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/browser"
)

func TestThePageDrawsTheSameFace(t *testing.T) {
	const width, height = 256, 128
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(rig.Root(), "channels/web/page"))))
	defer server.Close()
	page := browser.New(t).Phone(t, server.URL+"/eyes.js")
	var pictures, worst int
	for _, style := range styles() {
		tour(style, func(name any, f *Face, at time.Duration) {
			picture, _ := f.Picture(nil, View{}, at)
			_, encoded, _ := strings.Cut(browser.Eval[string](page, fmt.Sprintf(`import("/eyes.js").then(({drawEyes}) => {
				const canvas = Object.assign(document.createElement("canvas"), {width: %d, height: %d});
				drawEyes(canvas, %s);
				return canvas.toDataURL();
			})`, width, height, picture.AppendJSON(nil))), ",")
			file, err := base64.StdEncoding.DecodeString(encoded)
			rig.Check(t, err)
			canvas, err := png.Decode(bytes.NewReader(file))
			rig.Check(t, err)

			// The two smooth their edges a little differently.
			panel, most := draw(f, at, display.Glass{}, width, height), 0
			for i := range width * height {
				r, g, b, _ := canvas.At(i%width, i/width).RGBA()
				for n, v := range [...]uint32{r, g, b} {
					d := int(v>>8) - int(panel.Pix[4*i+n])
					most = max(most, d, -d)
				}
			}
			if pictures, worst = pictures+1, max(worst, most); most >= 128 {
				t.Errorf("%s, %v: a pixel differs by %d of 255", style.Name, name, most)
			}
		})
	}
	t.Logf("in %d pictures, no pixel differs by more than %d of 255", pictures, worst)
}
