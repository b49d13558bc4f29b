package echo

import "math"

const (
	maxRate    = 1600e-6 * Frame // samples that the delay may move in a frame
	rateSpread = 200e-6 * Frame  // and by how much two crystals usually differ

	// The variance that each frame adds.
	delayWander = 1e-5
	rateWander  = 1e-9

	errorFloor = 0.03 // the least error to assume in a bin, as a part of its echo's power
	shiftTrust = 0.3  // bins and frames overlap, so each is less than a whole measurement
)

// A clock follows the echo's delay as the speaker's and the microphone's
// crystals drift apart. It is a Kalman filter on the delay and its rate of change.
type clock struct {
	delay, rate float64 // in samples, and samples a frame
	dd, dr, rr  float64 // their covariance
}

func (c *clock) start(delay float64) {
	*c = clock{delay: delay, rate: c.rate, rr: rateSpread * rateSpread}
}

// jump moves to a delay that is right to within a sample.
func (c *clock) jump(delay float64) { c.delay, c.dd, c.dr = delay, 0.25, 0 }

// coast allows for the drift during a silence.
func (c *clock) coast(frames int) {
	if drift := c.rate * float64(frames); math.Abs(drift) < Frame {
		c.delay += drift
	}
	c.jump(c.delay)
}

func (c *clock) tick() {
	c.delay = min(max(c.delay+c.rate, guard), maxDelay)
	c.dd += 2*c.dr + c.rr + delayWander
	c.dr += c.rr
	c.rr += rateWander
}

// correct measures how late the predicted echo was: a small shift in time leaves
// an error in the shape of its slope. Bins where someone talks count for little.
func (c *clock) correct(left, echo *spectrum) {
	var shift, weight float32
	for k := 1; k < bins*7/8; k++ {
		omega, y := float32(k)*(math.Pi/bins), echo.Power(k)
		w := omega / (left.Power(k-1) + left.Power(k) + left.Power(k+1) + y*errorFloor + 1)
		shift += w * (left.Re[k]*echo.Im[k] - left.Im[k]*echo.Re[k])
		weight += w * omega * y
	}
	s, w := shiftTrust*float64(shift), shiftTrust*float64(weight)
	g := 1 / (1 + w*c.dd)
	c.delay += g * c.dd * s
	c.rate = min(max(c.rate+g*c.dr*s, -maxRate), maxRate)
	c.dd, c.dr, c.rr = g*c.dd, g*c.dr, c.rr-g*w*c.dr*c.dr
}
