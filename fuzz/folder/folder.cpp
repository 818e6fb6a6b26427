#include "fuzz/folder/folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace midden::fuzz {
namespace {

// FNV-1a. The hash is part of stored names, and std::hash may differ from one build to the next.
std::uint32_t stable_hash(std::string_view text) {
  std::uint32_t hash = 0x811c9dc5;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x01000193U;
  return hash;
}

}  // namespace

std::filesystem::path Folder::uncommitted_change(std::string_view patch) const {
  return sources() / fmt::format("{:08x}.patch", stable_hash(patch));
}

FindingFolder Folder::finding(std::string_view invariant, std::string_view signature) const {
  std::string name(invariant.substr(0, 48));
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return {findings() / fmt::format("{}-{:08x}", name, stable_hash(signature))};
}

}  // namespace midden::fuzz
