//go:build !portable

#include "textflag.h"

// func vfork(c *child, number, a, b uintptr) int
//
// The child only goes deeper into the stack, so our frames stay intact.
TEXT ·vfork(SB), NOSPLIT, $16-40
	MOVD a+16(FP), R0
	MOVD b+24(FP), R1
	MOVD $0, R2
	MOVD $0, R3
	MOVD $0, R4
	MOVD number+8(FP), R8
	SVC
	CBZ  R0, child
	MOVD R0, ret+32(FP)
	RET

child:
	MOVD c+0(FP), R0
	MOVD R0, 8(RSP)
	CALL ·runChild(SB)
	UNDEF

// func rawCall(number, a, b, c, d uintptr) (result uintptr, errno syscall.Errno)
TEXT ·rawCall(SB), NOSPLIT, $0-56
	MOVD a+8(FP), R0
	MOVD b+16(FP), R1
	MOVD c+24(FP), R2
	MOVD d+32(FP), R3
	MOVD $0, R4
	MOVD number+0(FP), R8
	SVC
	MOVD R0, result+40(FP)
	NEG  R0, R0
	CMP  $0, R0
	BGT  failed // no call that we make has a negative result
	MOVD $0, R0

failed:
	MOVD R0, errno+48(FP)
	RET
