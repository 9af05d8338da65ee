#include "textflag.h"

TEXT ·registers(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ BP, frame+0(FP)
	MOVQ (TLS), AX
	MOVQ AX, record+8(FP)
	RET
