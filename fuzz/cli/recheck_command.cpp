#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "fuzz/campaign/console.h"
#include "fuzz/cli/commands.h"
#include "fuzz/folder/records.h"
#include "fuzz/recheck/recheck_output.h"
#include "fuzz/report/text.h"
#include "support/progress.h"

namespace midden::fuzz {
namespace {

bool goes_by(const Bug& bug, const std::string& name) {
  const auto is_named = [&](const Case& found) { return found.folder.path.filename() == name; };
  return is_named(bug.clearest) || std::ranges::any_of(bug.variants, is_named);
}

std::vector<Bug> bugs_to_recheck(const RecheckRequest& request) {
  const Folder folder(request.folder);
  const Summary summary = load_summary(folder);
  warn(summary.damage);
  std::vector<Bug> bugs = group_into_bugs(summary.cases);
  for (const std::string& name : request.findings) {
    if (std::ranges::any_of(bugs, [&](const Bug& bug) { return goes_by(bug, name); })) continue;
    throw std::runtime_error(
        fmt::format("--finding: {} holds none called '{}'", folder.findings().string(), name));
  }
  if (request.findings.empty()) return bugs;
  std::erase_if(bugs, [&](const Bug& bug) {
    return std::ranges::none_of(request.findings,
                                [&](const std::string& name) { return goes_by(bug, name); });
  });
  return bugs;
}

}  // namespace

Verdict recheck_command(const RecheckRequest& request, Format format) {
  ProgressLine progress;
  RecheckOptions options = request.options;
  options.on_progress = [&](const Case& found, std::uint64_t clean, std::uint64_t wanted) {
    progress.show("rechecking " + printable(found.signature()) +
                  (wanted == 0 ? "" : fmt::format(": schedule {} of {}", clean + 1, wanted)));
  };
  std::vector<BugRecheck> results;
  const auto add = [&](BugRecheck result) {
    progress.clear();
    if (format == Format::text) print_result(describe_recheck(result));
    results.push_back(std::move(result));
  };
  for (const Bug& bug : bugs_to_recheck(request)) add(recheck(bug, Build::current(), options));
  if (request.findings.empty()) {
    for (const std::filesystem::path& remains : unexamined_deaths(Folder(request.folder))) {
      add(recheck_unexamined(remains, Build::current(), options));
    }
  }
  print_result(format == Format::json ? print_recheck_json(results, options.seed)
                                      : describe_recheck_verdict(results, options.seed));
  request.junit.write(test_suite_of(results, options.seed));
  return verdict_of(results);
}

}  // namespace midden::fuzz
