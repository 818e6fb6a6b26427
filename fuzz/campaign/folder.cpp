#include "fuzz/campaign/folder.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <system_error>

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

fs::path created(fs::path folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot create " + folder.string());
  return folder;
}

// Creating work/ is atomic, so of two campaigns that find one folder empty, only one gets it.
bool claim(const fs::path& folder, const fs::path& work) {
  return fs::is_empty(created(folder)) && fs::create_directory(work);
}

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

Folder::Folder(const std::optional<fs::path>& path, std::uint32_t seed) {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  started_ = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", now);
  run_name_ = fmt::format("{:%Y%m%d-%H%M%S}-{}", now, seed);
  path_ = path.value_or(fs::path("campaigns") / run_name_);

  if (!claim(path_, work())) {
    throw std::runtime_error(
        fmt::format("{} is not empty; give --out a new or empty folder", path_.string()));
  }
  write_atomically(path_ / "campaign.json",
                   fmt::format("{{\"format\":\"midden-campaign\",\"format_version\":{}}}\n",
                               folder_format_version));
  created(run_record().parent_path());
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(work(), ignored);
}

fs::path Folder::corpus(Target target) const { return created(path_ / "corpus" / name_of(target)); }

FindingFolder Folder::finding(std::string_view invariant, std::string_view signature) const {
  return {created(path_ / "findings" /
                  fmt::format("{}-{:08x}", as_file_name(invariant), stable_hash(signature)))};
}

void write_atomically(const fs::path& path, std::string_view contents) {
  const fs::path draft = path.string() + ".tmp";
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (!file) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
  fs::rename(draft, path);
}

std::optional<std::string> read_if_present(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(file), {});
}

}  // namespace midden::fuzz
