#include "repro/launch/diagnosis.h"

#include <csignal>

#include "support/stack_trace.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

std::string signature_of(const std::string& log) {
  return diagnose_crash(log, {.code = 1}).signature;
}

TEST(Diagnosis, ShortensFunctionNames) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"main", "main"},
      {"midden::checked::internal::Tracer::drain()", "Tracer::drain"},
      {"midden::tsan::Heap::~Heap()", "Heap::~Heap"},
      {"unsigned long midden::release::Tracer<midden::release::Copy, 3ul>::scan<int (*)(char)>("
       "std::pair<int, int> const&) const",
       "Tracer::scan"},
      {"midden::checked::internal::(anonymous namespace)::sweep(int)", "sweep"},
      {"(anonymous namespace)::sweep[abi:cxx11](int)", "sweep"},
      {"auto midden::checked::Roots::visit(int) const::$_12::operator()<long>(long) const",
       "Roots::visit"},
      {"void midden::checked::visit<int>(int)::'lambda0'(int)::operator()(int) const", "visit"},
      {"midden::checked::Slot::operator->() const", "Slot::operator->"},
      {"midden::checked::Table::operator[](unsigned long)", "Table::operator[]"},
      {"midden::checked::Word::operator bool() const", "Word::operator bool"},
  };
  for (const auto& [demangled, name] : cases) EXPECT_EQ(short_function_name(demangled), name);
}

TEST(Diagnosis, PrefersAnInstrumentsAccountToTheSanitisers) {
  const std::string rest =
      "\n    #0 midden::checked::scan(int) /src/gc/src/a.cpp:4:1\n"
      "==41==ERROR: AddressSanitizer: SEGV on unknown address 0x7f10\n";
  EXPECT_EQ(signature_of("midden: stale write at 0x7f10, where the heap was vacated" + rest),
            "stale-write in scan");
  EXPECT_EQ(signature_of("midden: verify failed: a stale root (before collection #3)" + rest),
            "verify-failed 'a stale root' in scan");
}

TEST(Diagnosis, SignsACrashWithTheTopFunctionsInTheCollector) {
  const Finding finding = diagnose_crash(R"(INFO: Seed: 1
==41==ERROR: AddressSanitizer: use-after-poison on address 0x7f10 at pc 0x55 bp 0x7f sp 0x7e
READ of size 24 at 0x7f10 thread T0
    #0 0x5501 in __asan_memcpy (/b/libexec/runner+0xc1) (BuildId: 9c)
    #1 0x5502 in midden::checked::internal::copy(void*) /my src/gc/src/collect/copy.h:10:3
    #2 0x5503 in midden::checked::internal::scan(int)::$_0::operator()() const /my src/gc/src/a.cpp:2:1
    #3 0x5504 in std::function<void ()>::operator()() const /usr/include/c++/12/functional:591:9
    #4 0x5505 in midden::checked::internal::scan(int) /my src/gc/src/a.cpp:4:1
    #5 0x5506 in midden::checked::Mutator::collect() /my src/gc/include/midden/mutator.h:9:2
    #6 0x5507 in midden::checked::outer() /my src/gc/src/b.cpp:1:1

freed by thread T0 here:
    #0 0x5508 in midden::checked::internal::vacate() /my src/gc/src/c.cpp:8:1
)",
                                         {.code = 1});
  EXPECT_EQ(finding.invariant, "use-after-poison");
  EXPECT_EQ(finding.signature, "use-after-poison in copy < scan < Mutator::collect");
  EXPECT_EQ(finding.evidence.at(0), "use-after-poison on address 0x7f10");
  EXPECT_EQ(finding.evidence.at(2), "  copy  gc/src/collect/copy.h:10:3");
  EXPECT_EQ(finding.evidence.back(), "  vacate  gc/src/c.cpp:8:1");
}

TEST(Diagnosis, SignsARaceTheSameWhicheverAccessCameSecond) {
  const std::string headline = "WARNING: ThreadSanitizer: data race (pid=7)\n";
  const std::string read = R"(  Read of size 8 at 0x72 by thread T1:
    #0 midden::tsan::peek() /s/gc/src/a.cpp:1:1 (runner-tsan+0x11) (BuildId: 9c)

)";
  const std::string write = R"(  Write of size 8 at 0x72 by thread T2:
    #0 midden::tsan::assign() /s/gc/src/a.cpp:2:1 (runner-tsan+0x22) (BuildId: 9c)

)";
  EXPECT_EQ(signature_of(headline + read + write), "data-race in assign and peek");
  EXPECT_EQ(signature_of(headline + write + read), "data-race in assign and peek");
}

TEST(Diagnosis, NamesEachKindOfReport) {
  EXPECT_EQ(signature_of("==1==ERROR: AddressSanitizer: attempting double-free on 0x1"),
            "double-free");
  EXPECT_EQ(signature_of("==1==ERROR: AddressSanitizer: negative-size-param: (size=-1)"),
            "negative-size-param");
  EXPECT_EQ(signature_of("WARNING: ThreadSanitizer: lock-order-inversion (potential deadlock)"),
            "lock-order-inversion");
  EXPECT_EQ(signature_of("midden: check failed: a root is a root (gc/src/a.cpp:3)\n"
                         "==1==ERROR: AddressSanitizer: ABRT on unknown address 0x1"),
            "check-failed 'a root is a root'");
}

TEST(Diagnosis, QuotesTheLastWordsOfASilentDeath) {
  const Finding finding = diagnose_crash("out of luck\n", {.signal = SIGKILL});
  EXPECT_EQ(finding.signature, "kill");
  EXPECT_EQ(finding.evidence.back(), "out of luck");
}

}  // namespace
}  // namespace midden::repro
