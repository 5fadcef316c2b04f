//go:build !portable

#include "textflag.h"

// func vfork(c *child, number, a, b uintptr) int
//
// The child only goes deeper into the stack, so our frames stay intact.
TEXT ·vfork(SB), NOSPLIT, $8-40
	MOVQ a+16(FP), DI
	MOVQ b+24(FP), SI
	MOVQ $0, DX
	MOVQ $0, R10
	MOVQ $0, R8
	MOVQ number+8(FP), AX
	SYSCALL
	CMPQ AX, $0
	JEQ  child
	MOVQ AX, ret+32(FP)
	RET

child:
	MOVQ c+0(FP), AX
	MOVQ AX, 0(SP)
	CALL ·runChild(SB)
	UNDEF

// func rawCall(number, a, b, c, d uintptr) (result uintptr, errno syscall.Errno)
TEXT ·rawCall(SB), NOSPLIT, $0-56
	MOVQ a+8(FP), DI
	MOVQ b+16(FP), SI
	MOVQ c+24(FP), DX
	MOVQ d+32(FP), R10
	MOVQ $0, R8
	MOVQ number+0(FP), AX
	SYSCALL
	MOVQ AX, result+40(FP)
	NEGQ AX
	JGT  failed // no call that we make has a negative result
	MOVQ $0, AX

failed:
	MOVQ AX, errno+48(FP)
	RET
