#include "bench/driver/peer.h"

#include <fmt/format.h>

namespace midden::bench {
namespace {

// By default Boehm keeps its heap tiny, so it collects constantly and unmaps memory that it soon
// needs again. These settings give it a fair run.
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

Worker Peer::worker_for(const PeerVariant& variant, const Catalogue& catalogue) const {
  Names command = variant.environment;
  command.push_back(program);
  return {fmt::format("{} ({})", name, variant.name), command, catalogue};
}

std::vector<Peer> peers_in(const std::filesystem::path& libexec_dir) {
  using enum PeerKind;
  const std::filesystem::path boehm = libexec_dir / "peer-boehm";
  const std::filesystem::path java = libexec_dir / "peer-java";
  const std::filesystem::path mimalloc = libexec_dir / "peer-mimalloc";
  return {{"Boehm", collecting, boehm, {boehm_starting_at(4), boehm_starting_at(128)}},
          {"Java Serial", collecting, java, java_variants("Serial")},
          {"Java Parallel", collecting, java, java_variants("Parallel")},
          {"Java G1", collecting, java, java_variants("G1")},
          {"mimalloc", manual, mimalloc, {{"huge pages", {"MIMALLOC_LARGE_OS_PAGES=1"}}}}};
}

}  // namespace midden::bench
