// Prints the number of usable cores. nproc would do, but it ignores CPU quotas before coreutils
// 9.8.

#include <cstdio>

#include "support/cores.h"

int main() { std::printf("%zu\n", midden::usable_cores()); }
