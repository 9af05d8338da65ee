package launcher

import "syscall"

const fionread = syscall.TIOCINQ
