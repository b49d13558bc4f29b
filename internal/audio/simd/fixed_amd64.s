#include "textflag.h"

// WEIGH adds the products of the 16 words in Y2 and a row of weights to Y0 and
// Y1. After the last tap it stores them and returns.
#define WEIGH \
	VPMOVSXBW    (DX), Y3     \
	VPMULLW      Y3, Y2, Y2   \
	VEXTRACTI128 $1, Y2, X3   \
	VPMOVSXWD    X2, Y2       \
	VPMOVSXWD    X3, Y3       \
	VPADDD       Y2, Y0, Y0   \
	VPADDD       Y3, Y1, Y1   \
	ADDQ         $16, DX      \
	DECQ         CX           \
	JNE          loop         \
	VMOVDQU      Y0, (DI)     \
	VMOVDQU      Y1, 32(DI)   \
	VZEROUPPER                \
	RET

// func broadcast(sums *[Lanes]int32, x *byte, weights *[Lanes]int8, taps int)
TEXT ·broadcast(SB), NOSPLIT, $0-32
	MOVQ  sums+0(FP), DI
	MOVQ  x+8(FP), SI
	MOVQ  weights+16(FP), DX
	MOVQ  taps+24(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	VPBROADCASTB (SI), Y2
	VPSRAW       $8, Y2, Y2
	INCQ         SI
	WEIGH

// func columns(sums *[Lanes]int32, x *byte, weights *[Lanes]int8, taps, pitch int)
TEXT ·columns(SB), NOSPLIT, $0-40
	MOVQ  sums+0(FP), DI
	MOVQ  x+8(FP), SI
	MOVQ  weights+16(FP), DX
	MOVQ  taps+24(FP), CX
	MOVQ  pitch+32(FP), BX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	VPMOVSXBW (SI), Y2
	ADDQ      BX, SI
	WEIGH

// func taper(out, in, window *Block) int
TEXT ·taper(SB), NOSPLIT, $0-32
	MOVQ  out+0(FP), DI
	MOVQ  in+8(FP), SI
	MOVQ  window+16(FP), DX
	VPXOR Y0, Y0, Y0
	XORQ  AX, AX

multiply:
	VMOVDQU (SI)(AX*1), Y1
	VPMULHW (DX)(AX*1), Y1, Y2
	VPMULLW (DX)(AX*1), Y1, Y1
	VPSLLW  $4, Y2, Y2
	VPSRLW  $12, Y1, Y1
	VPOR    Y2, Y1, Y1
	VMOVDQU Y1, (DI)(AX*1)
	VPABSW  Y1, Y1
	VPOR    Y1, Y0, Y0
	ADDQ    $32, AX
	CMPQ    AX, $1024
	JLT     multiply

	// Fold the used bits into one word, and count those above them.
	VEXTRACTI128 $1, Y0, X1
	VPOR         X1, X0, X0
	VPSRLDQ      $8, X0, X1
	VPOR         X1, X0, X0
	VPSRLDQ      $4, X0, X1
	VPOR         X1, X0, X0
	VPSRLDQ      $2, X0, X1
	VPOR         X1, X0, X0
	VMOVD        X0, BX
	ANDL         $0x7fff, BX
	LEAL         1(BX)(BX*1), BX
	BSRL         BX, BX
	XORL         $15, BX
	MOVQ         BX, ret+24(FP)
	VMOVD        BX, X0

shift:
	VMOVDQU -32(DI)(AX*1), Y1
	VPSLLW  X0, Y1, Y1
	VMOVDQU Y1, -32(DI)(AX*1)
	SUBQ    $32, AX
	JNE     shift
	VZEROUPPER
	RET

#define FILL(pair, x, y) \
	MOVL         $pair, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// SWAP exchanges real and imaginary parts.
#define SWAP(y) \
	VPSHUFLW $0xb1, y, y \
	VPSHUFHW $0xb1, y, y

// TURN sets y to a fourth of quarter q of the input, times its factors.
#define TURN(q, y) \
	VPMULHRSW (q*256)(SI)(AX*1), Y13, y \
	VMOVDQU   (q*256-256)(DX)(AX*1), Y4 \
	VPSIGNW   Y12, Y4, Y5               \
	SWAP(Y4)                            \
	VPMADDWD  y, Y4, Y4                 \
	VPMADDWD  y, Y5, y                  \
	VPADDD    Y11, y, y                 \
	VPADDD    Y11, Y4, Y4               \
	VPSRLD    $15, y, y                 \
	VPSLLD    $1, Y4, Y4                \
	VPBLENDW  $0xaa, Y4, y, y

// func radix4(out, in *Block, w *Turns)
TEXT ·radix4(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ w+16(FP), DX
	FILL(0x1fff1fff, X13, Y13) // a fourth
	FILL(0xffff0001, X12, Y12) // the signs of a conjugate
	FILL(0x00004000, X11, Y11) // a half, for rounding
	XORQ AX, AX

loop:
	VPMULHRSW (SI)(AX*1), Y13, Y0
	TURN(1, Y1)
	TURN(2, Y2)
	TURN(3, Y3)

	VPADDW  Y2, Y0, Y4
	VPSUBW  Y2, Y0, Y5
	VPADDW  Y3, Y1, Y6
	VPSUBW  Y3, Y1, Y7
	SWAP(Y7)
	VPSIGNW Y12, Y7, Y7
	VPADDW  Y6, Y4, Y0
	VPADDW  Y7, Y5, Y1
	VPSUBW  Y6, Y4, Y2
	VPSUBW  Y7, Y5, Y3

	// Interleave the four.
	VPUNPCKLDQ   Y1, Y0, Y4
	VPUNPCKHDQ   Y1, Y0, Y5
	VPUNPCKLDQ   Y3, Y2, Y6
	VPUNPCKHDQ   Y3, Y2, Y7
	VPUNPCKLQDQ  Y6, Y4, Y0
	VPUNPCKHQDQ  Y6, Y4, Y1
	VPUNPCKLQDQ  Y7, Y5, Y2
	VPUNPCKHQDQ  Y7, Y5, Y3
	VPERM2I128   $0x20, Y1, Y0, Y4
	VPERM2I128   $0x20, Y3, Y2, Y5
	VPERM2I128   $0x31, Y1, Y0, Y6
	VPERM2I128   $0x31, Y3, Y2, Y7
	VMOVDQU      Y4, (DI)(AX*4)
	VMOVDQU      Y5, 32(DI)(AX*4)
	VMOVDQU      Y6, 64(DI)(AX*4)
	VMOVDQU      Y7, 96(DI)(AX*4)

	ADDQ $32, AX
	CMPQ AX, $256
	JLT  loop
	VZEROUPPER
	RET
