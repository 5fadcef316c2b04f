//go:build !portable

#include "textflag.h"

#define SYS_clone 220
#define VFORK_FLAGS 0x4111 // CLONE_VFORK | CLONE_VM | SIGCHLD

// func vfork(c *child) int
//
// The child only goes deeper into the stack, so our frames stay intact.
TEXT ·vfork(SB), NOSPLIT, $16-16
	MOVD $VFORK_FLAGS, R0
	MOVD $0, R1
	MOVD $0, R2
	MOVD $0, R3
	MOVD $0, R4
	MOVD $SYS_clone, R8
	SVC
	CBZ  R0, child
	MOVD R0, ret+8(FP)
	RET

child:
	MOVD c+0(FP), R0
	MOVD R0, 8(RSP)
	CALL ·runChild(SB)
	UNDEF
