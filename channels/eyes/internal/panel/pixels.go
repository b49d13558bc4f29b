package panel

import (
	"bytes"
	"image"
)

func rgb(frame *image.RGBA, x, y int) [3]byte { return [3]byte(frame.Pix[frame.PixOffset(x, y):]) }

// apart is the square of the distance between two colours.
func apart(a, b [3]byte) (sum int) {
	for i := range a {
		d := int(a[i]) - int(b[i])
		sum += d * d
	}
	return sum
}

// changed is the smallest box outside which two frames have the same colours.
func changed(a, b *image.RGBA) (box image.Rectangle) {
	width := a.Rect.Dx()
	for y := range a.Rect.Dy() {
		if bytes.Equal(a.Pix[y*a.Stride:][:4*width], b.Pix[y*b.Stride:][:4*width]) {
			continue
		}
		left, right := 0, width
		for left < right && rgb(a, left, y) == rgb(b, left, y) {
			left++
		}
		for left < right && rgb(a, right-1, y) == rgb(b, right-1, y) {
			right--
		}
		box = box.Union(image.Rect(left, y, right, y+1))
	}
	return box
}
