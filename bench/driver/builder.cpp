#include "bench/driver/builder.h"

#include <fmt/format.h>

#include "bench/driver/tool.h"
#include "support/cores.h"
#include "support/progress.h"

namespace midden::bench {
namespace {

Worker build_worker(const std::string& name, const std::filesystem::path& source,
                    const std::filesystem::path& build) {
  ProgressLine progress;
  progress.show("building " + name);
  const auto cmake = [&](const Names& arguments) {
    output_of({.program = MIDDEN_CMAKE, .arguments = arguments},
              "cannot build the bench-worker of " + name);
  };
  // The release flavour, as the suite's own build makes it.
  cmake({"-S", source, "-B", build, "-GNinja", "--log-level=WARNING", "-DMIDDEN_SUITE=OFF",
         std::string("-DCMAKE_CXX_COMPILER=") + MIDDEN_CXX_COMPILER,
         "-DCMAKE_CXX_FLAGS=", "-DCMAKE_BUILD_TYPE=RelWithDebInfo", "-DCMAKE_UNITY_BUILD=ON",
         "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"});
  cmake(
      {"--build", build, "--target", "bench-worker", "--parallel", std::to_string(usable_cores())});
  return {name, build / "libexec" / "midden"};
}

}  // namespace

Worker Builder::build_working_tree() const {
  const std::filesystem::path& source = repository_.root();
  // A CMake build belongs to one source folder, and several checkouts may share a cache.
  const std::string folder = fmt::format("tree-{:016x}", std::filesystem::hash_value(source));
  return build_worker("working tree", source, cache_ / folder);
}

Worker Builder::build_commit(const std::string& full_hash) const {
  const std::filesystem::path folder = cache_ / full_hash;
  if (!std::filesystem::exists(folder / "source")) {
    repository_.export_commit(full_hash, folder / "source");
  }
  return build_worker(short_hash(full_hash), folder / "source", folder / "build");
}

}  // namespace midden::bench
