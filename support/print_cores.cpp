// Like nproc, which before coreutils 9.8 knows nothing of CPU quotas.

#include <cstdio>

#include "support/cores.h"

int main() { std::printf("%zu\n", midden::usable_cores()); }
