#include "textflag.h"

TEXT ·registers(SB), NOSPLIT|NOFRAME, $0-16
	MOVD R29, frame+0(FP)
	MOVD g, record+8(FP)
	RET
