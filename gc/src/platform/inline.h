#pragma once

// Forces inlining of the tracing loop's functions and lambdas. Without it, the compiler makes five
// calls for each object.
#define MIDDEN_INLINE __attribute__((always_inline))
