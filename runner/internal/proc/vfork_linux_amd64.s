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
