#include "bench/driver/peer.h"

#include <fmt/format.h>

namespace midden::bench {
namespace {

// Left to itself, Boehm collects a tiny heap all the time, and unmaps what it will soon need again.
PeerVariant boehm_starting_at(int heap_mib) {
  return {fmt::format("{} MiB at first", heap_mib),
          {fmt::format("GC_INITIAL_HEAP_SIZE={}M", heap_mib), "GC_FREE_SPACE_DIVISOR=1",
           "GC_UNMAP_THRESHOLD=0"}};
}

std::vector<PeerVariant> java_variants(std::string_view collector) {
  const std::string options =
      fmt::format("JDK_JAVA_OPTIONS=-XX:+Use{}GC -XX:+UseTransparentHugePages", collector);
  return {{"default sizes", {options}}, {java_16_mb_young, {options + ' ' + java_16_mb_young}}};
}

}  // namespace

Names Peer::command_for(const PeerVariant& variant) const {
  Names words = variant.environment;
  words.push_back(program);
  return words;
}

std::vector<Peer> peers_in(const std::filesystem::path& libexec_dir) {
  using enum PeerKind;
  const std::filesystem::path java = libexec_dir / "peer-java";
  return {
      {"Boehm",
       collecting,
       libexec_dir / "peer-boehm",
       {boehm_starting_at(4), boehm_starting_at(128)}},
      {"Java Serial", collecting, java, java_variants("Serial")},
      {"Java Parallel", collecting, java, java_variants("Parallel")},
      {"Java G1", collecting, java, java_variants("G1")},
      {"mimalloc",
       manual,
       libexec_dir / "peer-mimalloc",
       {{"huge pages", {"MIMALLOC_LARGE_OS_PAGES=1"}}}},
  };
}

Names peer_rows() { return {"ring", "ring2", "retain", "trees", "table"}; }

}  // namespace midden::bench
