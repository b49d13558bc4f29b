package loop

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"example.com/peep/agent"
)

const (
	maxImages     = 4
	maxImageBytes = 5 << 20 // in one message
)

// Admit refuses images that no model would take.
func (*plugin) Admit(_ context.Context, msg *agent.Message) error {
	var size int
	for i, image := range msg.Images {
		if size += len(image); i >= maxImages || size > maxImageBytes {
			return fmt.Errorf("a message may have %d images, of %d MiB together: send fewer or smaller ones", maxImages, maxImageBytes>>20)
		}
		if !slices.Contains([]string{"image/jpeg", "image/png", "image/webp", "image/gif"}, http.DetectContentType(image)) {
			return fmt.Errorf("image %d is not a JPEG, PNG, WebP or GIF: convert it", i+1)
		}
	}
	return nil
}
