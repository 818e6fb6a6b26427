// Where a tool finds its files. Each path starts from the running program, so a build tree and an
// installation both work wherever they are.

#pragma once

#include <filesystem>
#include <string_view>

namespace midden::inline support {

// The folder around the bin/ that holds the running tool.
std::filesystem::path installation_root();

// libexec/midden
std::filesystem::path default_libexec_dir();

// share/midden/NAME. In a build tree that is a link, and this is its target in the source.
std::filesystem::path shared_data(std::string_view name);

// For what can be made again: the build tree; or, as an installation may be read-only, a folder in
// the user's cache.
std::filesystem::path cache_dir();

}  // namespace midden::inline support
