#include "textflag.h"

// Where the rows of a Spectrum or an Estimate start.
#define IM 1024
#define VARIANCE 2048

// NEXT ends a loop over so many bytes, counted in AX, and returns.
#define NEXT(bytes) \
	ADDQ $32, AX     \
	CMPQ AX, $bytes  \
	JLT  loop        \
	VZEROUPPER       \
	RET

// func dot(a, b *float32, n int) float32
TEXT ·dot(SB), NOSPLIT, $0-28
	MOVQ   a+0(FP), SI
	MOVQ   b+8(FP), DI
	MOVQ   n+16(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1

loop:
	VMOVUPS     (SI), Y2
	VMOVUPS     32(SI), Y3
	VFMADD231PS (DI), Y2, Y0
	VFMADD231PS 32(DI), Y3, Y1
	ADDQ        $64, SI
	ADDQ        $64, DI
	SUBQ        $16, CX
	JGT         loop

	VADDPS       Y1, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VHADDPS      X0, X0, X0
	VHADDPS      X0, X0, X0
	VMOVSS       X0, ret+24(FP)
	VZEROUPPER
	RET

// WEAVE interleaves a and b, and stores them in a row of out.
#define WEAVE(a, b, row) \
	VUNPCKLPS  b, a, Y8             \
	VUNPCKHPS  b, a, Y9             \
	VPERM2F128 $0x20, Y9, Y8, a     \
	VPERM2F128 $0x31, Y9, Y8, b     \
	VMOVUPS    a, row(DI)(AX*2)     \
	VMOVUPS    b, (row+32)(DI)(AX*2)

// func radix2(out, in *Spectrum, w *Twiddles)
TEXT ·radix2(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ w+16(FP), DX
	XORQ AX, AX

loop:
	VMOVUPS      (SI)(AX*1), Y0
	VMOVUPS      IM(SI)(AX*1), Y1
	VSUBPS       512(SI)(AX*1), Y0, Y2
	VSUBPS       (IM+512)(SI)(AX*1), Y1, Y3
	VADDPS       512(SI)(AX*1), Y0, Y0
	VADDPS       (IM+512)(SI)(AX*1), Y1, Y1
	VMULPS       (DX)(AX*1), Y2, Y4
	VMULPS       (DX)(AX*1), Y3, Y5
	VFNMADD231PS 512(DX)(AX*1), Y3, Y4
	VFMADD231PS  512(DX)(AX*1), Y2, Y5
	WEAVE(Y0, Y4, 0)
	WEAVE(Y1, Y5, IM)
	NEXT(512)

// func correlate(sum, x, y *Spectrum, keep float32)
TEXT ·correlate(SB), NOSPLIT, $0-28
	MOVQ         sum+0(FP), DI
	MOVQ         x+8(FP), SI
	MOVQ         y+16(FP), DX
	VBROADCASTSS keep+24(FP), Y7
	XORQ         AX, AX

loop:
	VMOVUPS      (SI)(AX*1), Y0
	VMOVUPS      IM(SI)(AX*1), Y1
	VMULPS       (DI)(AX*1), Y7, Y2
	VMULPS       IM(DI)(AX*1), Y7, Y3
	VFMADD231PS  (DX)(AX*1), Y0, Y2
	VFMADD231PS  IM(DX)(AX*1), Y0, Y3
	VFMADD231PS  IM(DX)(AX*1), Y1, Y2
	VFNMADD231PS (DX)(AX*1), Y1, Y3
	VMOVUPS      Y2, (DI)(AX*1)
	VMOVUPS      Y3, IM(DI)(AX*1)
	NEXT(1024)

// func predict(sum, w *Estimate, x *Spectrum)
TEXT ·predict(SB), NOSPLIT, $0-24
	MOVQ sum+0(FP), DI
	MOVQ w+8(FP), DX
	MOVQ x+16(FP), SI
	XORQ AX, AX

loop:
	VMOVUPS      (SI)(AX*1), Y0
	VMOVUPS      IM(SI)(AX*1), Y1
	VMOVUPS      (DI)(AX*1), Y2
	VMOVUPS      IM(DI)(AX*1), Y3
	VMOVUPS      VARIANCE(DI)(AX*1), Y4
	VFMADD231PS  (DX)(AX*1), Y0, Y2
	VFMADD231PS  IM(DX)(AX*1), Y0, Y3
	VFNMADD231PS IM(DX)(AX*1), Y1, Y2
	VFMADD231PS  (DX)(AX*1), Y1, Y3
	VMULPS       Y0, Y0, Y0
	VFMADD231PS  Y1, Y1, Y0
	VFMADD231PS  VARIANCE(DX)(AX*1), Y0, Y4
	VMOVUPS      Y2, (DI)(AX*1)
	VMOVUPS      Y3, IM(DI)(AX*1)
	VMOVUPS      Y4, VARIANCE(DI)(AX*1)
	NEXT(1024)

// func correct(w, step *Estimate, x *Spectrum, wander float32)
TEXT ·correct(SB), NOSPLIT, $0-28
	MOVQ         w+0(FP), DI
	MOVQ         step+8(FP), DX
	MOVQ         x+16(FP), SI
	VBROADCASTSS wander+24(FP), Y7
	XORQ         AX, AX

loop:
	VMOVUPS      (SI)(AX*1), Y0
	VMOVUPS      IM(SI)(AX*1), Y1
	VMOVUPS      VARIANCE(DI)(AX*1), Y4
	VMULPS       (DX)(AX*1), Y0, Y2
	VMULPS       IM(DX)(AX*1), Y0, Y3
	VFMADD231PS  IM(DX)(AX*1), Y1, Y2
	VFNMADD231PS (DX)(AX*1), Y1, Y3
	VFMADD213PS  (DI)(AX*1), Y4, Y2
	VFMADD213PS  IM(DI)(AX*1), Y4, Y3
	VMOVUPS      Y2, (DI)(AX*1)
	VMOVUPS      Y3, IM(DI)(AX*1)

	VMULPS       Y0, Y0, Y0
	VFMADD231PS  Y1, Y1, Y0
	VMULPS       Y4, Y0, Y0
	VMULPS       VARIANCE(DX)(AX*1), Y0, Y0
	VFNMADD231PS Y0, Y4, Y4
	VMULPS       Y2, Y2, Y2
	VFMADD231PS  Y3, Y3, Y2
	VFMADD231PS  Y2, Y7, Y4
	VMOVUPS      Y4, VARIANCE(DI)(AX*1)
	NEXT(1024)
