//go:build !portable

#include "textflag.h"

#define SYS_clone 56
#define VFORK_FLAGS 0x4111 // CLONE_VFORK | CLONE_VM | SIGCHLD

// func vfork(c *child) int
//
// The child only goes deeper into the stack, so our frames stay intact.
TEXT ·vfork(SB), NOSPLIT, $8-16
	MOVQ $VFORK_FLAGS, DI
	MOVQ $0, SI
	MOVQ $0, DX
	MOVQ $0, R10
	MOVQ $0, R8
	MOVQ $SYS_clone, AX
	SYSCALL
	CMPQ AX, $0
	JEQ  child
	MOVQ AX, ret+8(FP)
	RET

child:
	MOVQ c+0(FP), AX
	MOVQ AX, 0(SP)
	CALL ·runChild(SB)
	UNDEF
