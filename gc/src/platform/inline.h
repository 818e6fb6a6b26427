#pragma once

// For the steps of the tracing loop, lambdas included. Left to itself the compiler makes five calls
// an object.
#define MIDDEN_INLINE __attribute__((always_inline))
