package simd

// Bins is the number of frequencies in a [Spectrum].
const Bins = 256

// A Row has a real number for each frequency.
type Row = [Bins]float32

// A Spectrum keeps its real and imaginary parts apart, as vector units like them.
type Spectrum struct{ Re, Im Row }

// Power is the squared magnitude at bin k.
func (s *Spectrum) Power(k int) float32 { return s.Re[k]*s.Re[k] + s.Im[k]*s.Im[k] }

// An Estimate is a spectrum with the variance of its errors.
type Estimate struct {
	Spectrum
	Variance Row
}

// Twiddles are the factors of one stage of an FFT.
type Twiddles struct{ Re, Im [Bins / 2]float32 }

// Dot is the sum of the products of a and as much of b.
func Dot(a, b []float32) (sum float32) {
	b = b[:len(a)]
	if n := len(a) &^ 15; vector && n > 0 {
		sum, a, b = dot(&a[0], &b[0], n), a[n:], b[n:]
	}
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// Radix2 is a stage of an FFT whose stages all have one shape: it pairs the two
// halves of in, and interleaves their sums with their turned differences.
func Radix2(out, in *Spectrum, w *Twiddles) {
	if vector {
		radix2(out, in, w)
		return
	}
	for i := range Bins / 2 {
		ar, ai, br, bi := in.Re[i], in.Im[i], in.Re[i+Bins/2], in.Im[i+Bins/2]
		out.Re[2*i], out.Im[2*i] = ar+br, ai+bi
		dr, di := ar-br, ai-bi
		out.Re[2*i+1], out.Im[2*i+1] = dr*w.Re[i]-di*w.Im[i], dr*w.Im[i]+di*w.Re[i]
	}
}

// Correlate scales sum by keep, and adds y times the conjugate of x.
func Correlate(sum, x, y *Spectrum, keep float32) {
	if vector {
		correlate(sum, x, y, keep)
		return
	}
	for k := range Bins {
		xr, xi, yr, yi := x.Re[k], x.Im[k], y.Re[k], y.Im[k]
		sum.Re[k] = keep*sum.Re[k] + xr*yr + xi*yi
		sum.Im[k] = keep*sum.Im[k] + xr*yi - xi*yr
	}
}

// Predict adds to sum what the weights w make of x.
func Predict(sum, w *Estimate, x *Spectrum) {
	if vector {
		predict(sum, w, x)
		return
	}
	for k := range Bins {
		xr, xi, wr, wi := x.Re[k], x.Im[k], w.Re[k], w.Im[k]
		sum.Re[k] += xr*wr - xi*wi
		sum.Im[k] += xr*wi + xi*wr
		sum.Variance[k] += w.Variance[k] * (xr*xr + xi*xi)
	}
}

// Correct is a Kalman filter's update of the weights w, which were given x.
// step holds the prediction's error over its variance, and the information that
// a unit of power in x brings. The weights may then wander by a part of their own power.
func Correct(w, step *Estimate, x *Spectrum, wander float32) {
	if vector {
		correct(w, step, x, wander)
		return
	}
	for k := range Bins {
		xr, xi, v := x.Re[k], x.Im[k], w.Variance[k]
		wr := w.Re[k] + v*(xr*step.Re[k]+xi*step.Im[k])
		wi := w.Im[k] + v*(xr*step.Im[k]-xi*step.Re[k])
		w.Re[k], w.Im[k] = wr, wi
		w.Variance[k] = v - v*(v*(xr*xr+xi*xi)*step.Variance[k]) + wander*(wr*wr+wi*wi)
	}
}
