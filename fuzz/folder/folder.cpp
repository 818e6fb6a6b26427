#include "fuzz/folder/folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string>

namespace midden::fuzz {
namespace {

// FNV-1a. Part of the format: std::hash may differ from one build to the next.
std::uint32_t stable_hash(std::string_view text) {
  std::uint32_t hash = 0x811c9dc5;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x01000193U;
  return hash;
}

std::string as_file_name(std::string_view text) {
  std::string name(text.substr(0, 48));
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return name;
}

}  // namespace

std::filesystem::path Folder::run_record(std::string_view name) const {
  return runs() / fmt::format("{}.json", name);
}

std::filesystem::path Folder::uncommitted_change(std::string_view patch) const {
  return sources() / fmt::format("{:08x}.patch", stable_hash(patch));
}

FindingFolder Folder::finding(std::string_view invariant, std::string_view signature) const {
  return {findings() / fmt::format("{}-{:08x}", as_file_name(invariant), stable_hash(signature))};
}

}  // namespace midden::fuzz
