#include "textflag.h"
#include "neon_arm64.h"

// Where the rows of a Spectrum or an Estimate start.
#define IM 1024
#define VARIANCE 2048

// NEXT ends a loop that is counted down in R3, and returns.
#define NEXT \
	SUBS $1, R3 \
	BNE  loop   \
	RET

// func dot(a, b *float32, n int) float32
TEXT ·dot(SB), NOSPLIT, $0-28
	MOVD  a+0(FP), R0
	MOVD  b+8(FP), R1
	MOVD  n+16(FP), R2
	VMOVI $0, V0.B16
	VMOVI $0, V1.B16
	VMOVI $0, V2.B16
	VMOVI $0, V3.B16

loop:
	VLD1.P 64(R0), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P 64(R1), [V8.S4, V9.S4, V10.S4, V11.S4]
	VFMLA  V8.S4, V4.S4, V0.S4
	VFMLA  V9.S4, V5.S4, V1.S4
	VFMLA  V10.S4, V6.S4, V2.S4
	VFMLA  V11.S4, V7.S4, V3.S4
	SUBS   $16, R2
	BGT    loop

	FADD(1, 0, 0)
	FADD(3, 2, 2)
	FADD(2, 0, 0)
	FADDP(0, 0, 0)
	FADDP(0, 0, 0)
	FMOVS F0, ret+24(FP)
	RET

// func radix2(out, in *Spectrum, w *Twiddles)
TEXT ·radix2(SB), NOSPLIT, $0-24
	MOVD out+0(FP), R0
	MOVD in+8(FP), R1
	MOVD w+16(FP), R2
	ADD  $IM, R0, R4
	MOVD $32, R3

loop:
	FMOVQ   512(R1), F5
	FMOVQ   IM(R1), F6
	FMOVQ   (IM+512)(R1), F7
	FMOVQ.P 16(R1), F4
	FMOVQ   512(R2), F9
	FMOVQ.P 16(R2), F8
	FSUB(5, 4, 10)
	FSUB(7, 6, 11)
	FADD(5, 4, 0)
	FADD(7, 6, 2)
	FMUL(8, 10, 1)
	FMUL(8, 11, 3)
	VFMLS   V9.S4, V11.S4, V1.S4
	VFMLA   V9.S4, V10.S4, V3.S4
	VST2.P  [V0.S4, V1.S4], 32(R0)
	VST2.P  [V2.S4, V3.S4], 32(R4)
	NEXT

// func correlate(sum, x, y *Spectrum, keep float32)
TEXT ·correlate(SB), NOSPLIT, $0-28
	MOVD  sum+0(FP), R0
	MOVD  x+8(FP), R1
	MOVD  y+16(FP), R2
	FMOVS keep+24(FP), F16
	VDUP  V16.S[0], V16.S4
	MOVD  $64, R3

loop:
	FMOVQ   (R0), F0
	FMOVQ   IM(R0), F1
	FMOVQ   IM(R1), F3
	FMOVQ.P 16(R1), F2
	FMOVQ   IM(R2), F5
	FMOVQ.P 16(R2), F4
	FMUL(16, 0, 0)
	FMUL(16, 1, 1)
	VFMLA   V4.S4, V2.S4, V0.S4
	VFMLA   V5.S4, V2.S4, V1.S4
	VFMLA   V5.S4, V3.S4, V0.S4
	VFMLS   V4.S4, V3.S4, V1.S4
	FMOVQ   F1, IM(R0)
	FMOVQ.P F0, 16(R0)
	NEXT

// OPERANDS loads the estimate at R0 into V0 to V2, that at R1 into V3 to V5,
// and the spectrum at R2 into V6 and V7, with its power in V8.
#define OPERANDS \
	FMOVQ   IM(R2), F7          \
	FMOVQ.P 16(R2), F6          \
	FMOVQ   IM(R1), F4          \
	FMOVQ   VARIANCE(R1), F5    \
	FMOVQ.P 16(R1), F3          \
	FMUL(6, 6, 8)               \
	FMOVQ   (R0), F0            \
	FMOVQ   IM(R0), F1          \
	FMOVQ   VARIANCE(R0), F2    \
	VFMLA   V7.S4, V7.S4, V8.S4

#define RESULT \
	FMOVQ   F1, IM(R0)       \
	FMOVQ   F2, VARIANCE(R0) \
	FMOVQ.P F0, 16(R0)

// func predict(sum, w *Estimate, x *Spectrum)
TEXT ·predict(SB), NOSPLIT, $0-24
	MOVD sum+0(FP), R0
	MOVD w+8(FP), R1
	MOVD x+16(FP), R2
	MOVD $64, R3

loop:
	OPERANDS
	VFMLA V3.S4, V6.S4, V0.S4
	VFMLA V4.S4, V6.S4, V1.S4
	VFMLA V5.S4, V8.S4, V2.S4
	VFMLS V4.S4, V7.S4, V0.S4
	VFMLA V3.S4, V7.S4, V1.S4
	RESULT
	NEXT

// func correct(w, step *Estimate, x *Spectrum, wander float32)
TEXT ·correct(SB), NOSPLIT, $0-28
	MOVD  w+0(FP), R0
	MOVD  step+8(FP), R1
	MOVD  x+16(FP), R2
	FMOVS wander+24(FP), F16
	VDUP  V16.S[0], V16.S4
	MOVD  $64, R3

loop:
	OPERANDS
	FMUL(3, 6, 9)
	FMUL(4, 6, 10)
	FMUL(2, 8, 8)
	VFMLA V4.S4, V7.S4, V9.S4
	VFMLS V3.S4, V7.S4, V10.S4
	FMUL(5, 8, 8)
	VFMLA V9.S4, V2.S4, V0.S4
	VFMLA V10.S4, V2.S4, V1.S4
	VFMLS V8.S4, V2.S4, V2.S4
	FMUL(0, 0, 9)
	VFMLA V1.S4, V1.S4, V9.S4
	VFMLA V9.S4, V16.S4, V2.S4
	RESULT
	NEXT
