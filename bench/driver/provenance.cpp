#include "bench/driver/provenance.h"

#include <fmt/format.h>

#include <stdexcept>

namespace midden::bench {
namespace {

namespace fs = std::filesystem;

// Parsed documents are compared, so that a checkout's line ends are no edit.
void refuse_if_edited(const Repository& repository, const fs::path& file, const Json& objective) {
  const auto refuse = [&](std::string_view cause) {
    throw std::runtime_error(fmt::format("refused {}: {}", file.string(), cause));
  };
  constexpr const char* remedy = "keep the original, and commit the correction as a new file";
  const Names commits = repository.commits_that_touch(file);
  if (commits.empty()) refuse("it is not committed; commit an objective before measuring it");
  if (commits.size() > 1) {
    refuse(fmt::format("it was edited by commit {}; {}", short_hash(commits.front()), remedy));
  }
  if (parse_json(repository.contents_at(commits.front(), file), file) != objective) {
    refuse(fmt::format("it was edited since commit {}; {}", short_hash(commits.front()), remedy));
  }
}

// Renaming an objective would otherwise give it a fresh history.
void refuse_if_one_was_withdrawn(const Repository& repository, const fs::path& file,
                                 const std::string& parent) {
  for (const std::string& gone : repository.files_deleted_from(file.parent_path(), parent)) {
    if (fs::exists(repository.root() / gone)) continue;
    throw std::runtime_error(
        fmt::format("refused {}: {} was deleted or renamed since the parent; an objective stays, "
                    "so restore it",
                    file.string(), gone));
  }
}

}  // namespace

void require_provenance(const Repository& repository, const fs::path& file, const Json& objective,
                        const std::string& parent) {
  if (repository.is_shallow()) {
    throw std::runtime_error("refused: a shallow clone hides edits; run `git fetch --unshallow`");
  }
  refuse_if_edited(repository, file, objective);
  if (!repository.head_descends_from(repository.resolve(parent))) {
    throw std::runtime_error("refused: HEAD does not descend from the parent, " + parent);
  }
  refuse_if_one_was_withdrawn(repository, file, parent);
}

}  // namespace midden::bench
