#include "textflag.h"
#include "neon_arm64.h"

#define CLEAR \
	VMOVI $0, V0.B16 \
	VMOVI $0, V1.B16 \
	VMOVI $0, V2.B16 \
	VMOVI $0, V3.B16

// WEIGH adds the products of the 16 bytes in V4 and a row of weights to V0 to
// V3. After the last tap it stores them and returns.
#define WEIGH \
	VLD1.P 16(R2), [V5.B16]                   \
	SUBS   $1, R3                             \
	SMULLB(LOW, 5, 4, 6)                      \
	SMULLB(HIGH, 5, 4, 7)                     \
	SADDWH(LOW, 6, 0, 0)                      \
	SADDWH(HIGH, 6, 1, 1)                     \
	SADDWH(LOW, 7, 2, 2)                      \
	SADDWH(HIGH, 7, 3, 3)                     \
	BNE    loop                               \
	VST1   [V0.S4, V1.S4, V2.S4, V3.S4], (R0) \
	RET

// func broadcast(sums *[Lanes]int32, x *byte, weights *[Lanes]int8, taps int)
TEXT ·broadcast(SB), NOSPLIT, $0-32
	MOVD sums+0(FP), R0
	MOVD x+8(FP), R1
	MOVD weights+16(FP), R2
	MOVD taps+24(FP), R3
	CLEAR

loop:
	VLD1R.P 1(R1), [V4.B16]
	WEIGH

// func columns(sums *[Lanes]int32, x *byte, weights *[Lanes]int8, taps, pitch int)
TEXT ·columns(SB), NOSPLIT, $0-40
	MOVD sums+0(FP), R0
	MOVD x+8(FP), R1
	MOVD weights+16(FP), R2
	MOVD taps+24(FP), R3
	MOVD pitch+32(FP), R4
	CLEAR

loop:
	VLD1.P (R1)(R4), [V4.B16]
	WEIGH

// func taper(out, in, window *Block) int
TEXT ·taper(SB), NOSPLIT, $0-32
	MOVD  out+0(FP), R0
	MOVD  in+8(FP), R1
	MOVD  window+16(FP), R2
	MOVD  $64, R3
	VMOVI $0, V0.B16

multiply:
	VLD1.P 16(R1), [V1.H8]
	VLD1.P 16(R2), [V2.H8]
	SMULLH(LOW, 2, 1, 3)
	SMULLH(HIGH, 2, 1, 4)
	SHRNH(LOW, 12, 3, 1)
	SHRNH(HIGH, 12, 4, 1)
	VST1.P [V1.H8], 16(R0)
	ABS(1, 1)
	VORR   V1.B16, V0.B16, V0.B16
	SUBS   $1, R3
	BNE    multiply

	// Drop the sign, and count the bits above those that are used.
	VSHL $1, V0.H8, V0.H8
	UMAXV(0, 0)
	VMOV V0.H[0], R4
	ORR  $1, R4
	CLZ  R4, R4
	SUB  $48, R4
	MOVD R4, ret+24(FP)
	VDUP R4, V0.H8
	SUB  $1024, R0
	MOVD $32, R3

shift:
	VLD1   (R0), [V1.H8, V2.H8]
	SSHL(0, 1, 1)
	SSHL(0, 2, 2)
	VST1.P [V1.H8, V2.H8], 32(R0)
	SUBS   $1, R3
	BNE    shift
	RET

// TURN sets registers re and im to a fourth of the numbers at in, times the factors at w.
#define TURN(in, w, re, im) \
	VLD2.P 32(in), [V16.H8, V17.H8] \
	VLD2.P 32(w), [V18.H8, V19.H8]  \
	SQRDMULH(31, 16, 16)            \
	SQRDMULH(31, 17, 17)            \
	SMULLH(LOW, 18, 16, 20)         \
	SMULLH(HIGH, 18, 16, 21)        \
	SMULLH(LOW, 19, 16, 22)         \
	SMULLH(HIGH, 19, 16, 23)        \
	SMLSLH(LOW, 19, 17, 20)         \
	SMLSLH(HIGH, 19, 17, 21)        \
	SMLALH(LOW, 18, 17, 22)         \
	SMLALH(HIGH, 18, 17, 23)        \
	RSHRNH(LOW, 15, 20, re)         \
	RSHRNH(LOW, 15, 22, im)         \
	RSHRNH(HIGH, 15, 21, re)        \
	RSHRNH(HIGH, 15, 23, im)

// WEAVE pairs the real and imaginary parts in one half of V0 to V7, and interleaves the four.
#define WEAVE(zip) \
	zip    V1.H8, V0.H8, V16.H8 \
	zip    V3.H8, V2.H8, V17.H8 \
	zip    V5.H8, V4.H8, V18.H8 \
	zip    V7.H8, V6.H8, V19.H8 \
	VST4.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R0)

// func radix4(out, in *Block, w *Turns)
TEXT ·radix4(SB), NOSPLIT, $0-24
	MOVD out+0(FP), R0
	MOVD in+8(FP), R1
	MOVD w+16(FP), R5
	ADD  $256, R1, R2
	ADD  $512, R1, R3
	ADD  $768, R1, R4
	ADD  $256, R5, R6
	ADD  $512, R5, R7
	MOVD $0x1fff, R8 // a fourth
	VDUP R8, V31.H8
	MOVD $8, R8

loop:
	VLD2.P 32(R1), [V0.H8, V1.H8]
	SQRDMULH(31, 0, 0)
	SQRDMULH(31, 1, 1)
	TURN(R2, R5, 2, 3)
	TURN(R3, R6, 4, 5)
	TURN(R4, R7, 6, 7)

	VADD V4.H8, V0.H8, V16.H8
	VADD V5.H8, V1.H8, V17.H8
	VSUB V4.H8, V0.H8, V18.H8
	VSUB V5.H8, V1.H8, V19.H8
	VADD V6.H8, V2.H8, V20.H8
	VADD V7.H8, V3.H8, V21.H8
	VSUB V7.H8, V3.H8, V22.H8
	VSUB V2.H8, V6.H8, V23.H8

	VADD V20.H8, V16.H8, V0.H8
	VADD V21.H8, V17.H8, V1.H8
	VADD V22.H8, V18.H8, V2.H8
	VADD V23.H8, V19.H8, V3.H8
	VSUB V20.H8, V16.H8, V4.H8
	VSUB V21.H8, V17.H8, V5.H8
	VSUB V22.H8, V18.H8, V6.H8
	VSUB V23.H8, V19.H8, V7.H8
	WEAVE(VZIP1)
	WEAVE(VZIP2)

	SUBS $1, R8
	BNE  loop
	RET
