#include "bench/driver/repository.h"

#include <sstream>

#include "bench/driver/tool.h"

namespace midden::bench {

Repository::Repository(std::filesystem::path folder) : root_(std::move(folder)) {
  root_ = git({"rev-parse", "--show-toplevel"}, "found no repository at " + root_.string());
}

std::string Repository::resolve(const std::string& revision) const {
  return git({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"},
             "no commit is called '" + revision + "'");
}

bool Repository::head_descends_from(const std::string& commit) const {
  return git({"rev-list", "--max-count=1", commit, "^HEAD", "--"}).empty();
}

bool Repository::is_shallow() const {
  return git({"rev-parse", "--is-shallow-repository"}) == "true";
}

bool Repository::is_clean(const std::filesystem::path& ignored) const {
  return git({"status", "--porcelain", "--untracked-files=all", "--",
              ":(exclude,literal)" + ignored.string()})
      .empty();
}

Names Repository::commits_that_touch(const std::filesystem::path& file) const {
  std::istringstream lines(git(
      {"rev-list", "--full-history", "--no-merges", "HEAD", "--", ":(literal)" + file.string()}));
  return {std::istream_iterator<std::string>(lines), {}};
}

Names Repository::files_deleted_from(const std::filesystem::path& folder,
                                     const std::string& since) const {
  std::istringstream names(
      git({"log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D",
           since + "..HEAD", "--", ":(glob)" + (folder / "*.json").string()}));
  Names files;
  for (std::string name; std::getline(names, name, '\0');) files.push_back(name);
  return files;
}

std::string Repository::contents_at(const std::string& commit,
                                    const std::filesystem::path& file) const {
  return git({"cat-file", "blob", commit + ':' + file.string()});
}

void Repository::export_commit(const std::string& commit,
                               const std::filesystem::path& folder) const {
  const std::filesystem::path draft = folder.string() + ".draft";
  const std::string archive = folder.string() + ".tar";
  std::filesystem::create_directories(draft);
  git({"archive", "--output", archive, commit});
  output_of({.program = "tar", .arguments = {"-xf", archive, "-C", draft}},
            "cannot unpack " + archive);
  std::filesystem::remove(archive);
  std::filesystem::rename(draft, folder);
}

std::string Repository::git(Names arguments, const std::optional<std::string>& failure) const {
  const std::string message = failure.value_or("git " + arguments.front() + " failed");
  arguments.insert(arguments.begin(), {"-C", root_});
  return output_of({.program = "git", .arguments = arguments}, message);
}

}  // namespace midden::bench
