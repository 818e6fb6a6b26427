// Assertions for tests in C. The first that fails ends the program.

#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CHECK(condition) check_true((condition), #condition, __FILE__, __LINE__)
#define CHECK_EQ(actual, expected) \
  check_equal((uint64_t)(actual), (uint64_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) check_contains((text), (part), __FILE__, __LINE__)

void check_true(bool holds, const char* condition, const char* file, int line);
void check_equal(uint64_t actual, uint64_t expected, const char* subject, const char* file,
                 int line);
void check_contains(const char* text, const char* part, const char* file, int line);
