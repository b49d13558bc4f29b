// Instructions that Go's assembler lacks. Operands are the numbers of vector
// registers, in Go's order: the result comes last, and FSUB(m, n, d) is d = n - m.
// All are in ARMv8.0, which is what a Cortex-A53 has.
#define OP(code, m, n, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))

// Four floats.
#define FADD(m, n, d)  OP(0x4e20d400, m, n, d)
#define FSUB(m, n, d)  OP(0x4ea0d400, m, n, d)
#define FMUL(m, n, d)  OP(0x6e20dc00, m, n, d)
#define FADDP(m, n, d) OP(0x6e20d400, m, n, d)

// Eight 16-bit integers.
#define SQRDMULH(m, n, d) OP(0x6e60b400, m, n, d)
#define SSHL(m, n, d)     OP(0x4e604400, m, n, d)
#define ABS(n, d)         OP(0x4e60b800, 0, n, d)
#define UMAXV(n, d)       OP(0x6e70a800, 0, n, d)

// These widen, or narrow into, the LOW or the HIGH half of a register.
#define LOW 0
#define HIGH (1<<30)
#define SMULLB(half, m, n, d)    OP(0x0e20c000 | half, m, n, d)
#define SMULLH(half, m, n, d)    OP(0x0e60c000 | half, m, n, d)
#define SMLALH(half, m, n, d)    OP(0x0e608000 | half, m, n, d)
#define SMLSLH(half, m, n, d)    OP(0x0e60a000 | half, m, n, d)
#define SADDWH(half, m, n, d)    OP(0x0e601000 | half, m, n, d)
#define SHRNH(half, bits, n, d)  OP(0x0f008400 | half, 32-bits, n, d)
#define RSHRNH(half, bits, n, d) OP(0x0f008c00 | half, 32-bits, n, d)
