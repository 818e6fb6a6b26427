#include "fuzz/cli/commands.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>
#include <stdexcept>

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/console.h"
#include "fuzz/campaign/line_coverage.h"
#include "fuzz/campaign/run_record.h"
#include "fuzz/folder/merge.h"
#include "fuzz/folder/records.h"
#include "fuzz/folder/summary_json.h"
#include "fuzz/report/page.h"
#include "fuzz/report/summary_junit.h"
#include "fuzz/report/summary_text.h"
#include "fuzz/report/text.h"
#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

Folder folder_or_default(const std::optional<fs::path>& path, std::uint32_t seed) {
  return Folder(path.value_or(fs::path("campaigns") / name_for_now(seed)));
}

// Gives its path, or an empty one if it cannot be written. The verdict does not rest on it.
fs::path try_to_write_page(const Summary& summary, const Build& build) {
  try {
    write_atomically(summary.folder.page(), print_page(summary, build));
    return summary.folder.page();
  } catch (const std::runtime_error& error) {
    say(fmt::format("warning: {}; `midden-fuzz report --html FILE` writes the page elsewhere",
                    error.what()));
    return {};
  }
}

Verdict present(const Summary& summary, const fs::path& page, Format format,
                const JUnitFile& junit) {
  warn(summary.damage);
  if (format == Format::text) {
    print_result(describe_summary(summary, page));
  } else {
    Json json = json_of(summary, {});
    json["folder"] = summary.folder.path();
    json["page"] = page.empty() ? Json() : Json(page);
    print_result(print_json(json) + '\n');
  }
  junit.write(test_suite_of(summary));
  return summary.verdict();
}

Agenda agenda_for(const RunRequest& request, const Folder& folder) {
  const Summary so_far = exists(folder.manifest()) ? load_summary(folder) : Summary{};
  const std::optional<Agenda> unfinished = load_agenda(folder);
  const bool is_bounded = request.agenda.time || request.agenda.scenarios;
  if (request.must_exist && !unfinished && !is_bounded && so_far.unexamined == 0) {
    throw std::runtime_error(
        fmt::format("nothing is left to resume in {}; to fuzz for longer, give --time",
                    folder.path().string()));
  }
  return settle_agenda(request.agenda, unfinished, so_far,
                       request.must_exist ? std::chrono::seconds{} : default_time);
}

// An unfinished campaign goes on with the programs that it began with, whatever has been built
// since. Those include the tool, which must agree with its workers.
std::optional<Build> own_build_of(const Folder& folder) {
  const Build own(absolute(folder.build()));
  if (!exists(own.tool())) return std::nullopt;
  const bool is_in_use = exists(folder.agenda()) || equivalent(own.tool(), Build::current().tool());
  return is_in_use ? std::optional(own) : std::nullopt;
}

void announce(const Plan& plan, const Summary& so_far) {
  std::vector<std::string_view> names;
  names.reserve(plan.lanes.size());
  for (const Lane lane : plan.lanes) names.push_back(name_of(lane));
  say(fmt::format("fuzzing {}{} with {} and --seed {}, into {}", fmt::join(names, ", "),
                  so_far.runs.empty() ? "" : " after " + in_words(so_far.elapsed()) + " so far,",
                  counted(plan.resources.jobs, "job"), plan.seed, so_far.folder.path().string()));
}

void mark_finished(Summary& summary, const Agenda& agenda) {
  const Folder& folder = summary.folder;
  // Only fuzzing makes up for a part that was cut short.
  if (agenda.time != std::chrono::seconds{}) {
    std::erase_if(summary.unfinished_parts,
                  [](const UnfinishedPart& part) { return part.is_merged; });
  }
  store_unfinished_parts(folder, summary.unfinished_parts);
  if (!summary.unfinished_parts.empty()) summary.state = State::interrupted;
  remove(folder.agenda());
}

struct RunResult {
  Summary summary;
  fs::path page;
};

RunResult run_in(const Folder& folder, const RunRequest& request) {
  const FolderLock lock(folder);
  const Agenda agenda = agenda_for(request, folder);
  std::optional<Build> build = own_build_of(folder);
  const Limits limits = settle_limits(request.limits, load_limits(folder));
  try {
    store_limits(folder, limits);
    if (!build) {
      remove_all(folder.build());  // a finished campaign's, which the new agenda must not adopt
      store_agenda(folder, agenda);
      build = Build::current().copy_to(folder.build(), agenda.lanes);
    }
    store_agenda(folder, agenda);
    const Summary so_far = load_summary(folder);
    Plan plan = plan_the_rest(agenda, so_far, resources_within(limits), request.seed);
    plan.guidance = request.guidance;
    announce(plan, so_far);
    Summary summary = run_campaign(plan, *build, lock, so_far);

    const bool is_finished = summary.state == State::finished;
    if (is_finished) mark_finished(summary, agenda);
    const fs::path page = try_to_write_page(summary, *build);
    // Findings may need the very programs that showed them.
    if (is_finished && summary.cases.empty()) remove_all(folder.build());
    return {summary, page};
  } catch (const std::runtime_error& error) {
    const std::string remedy =
        build ? fmt::format("\nIf the campaign's own programs are at fault, {}.", build->remedy())
              : "";
    throw std::runtime_error(
        fmt::format("{}{}\nNothing is lost. Once that is put right: midden-fuzz resume {}",
                    error.what(), remedy, shell_word(folder.path().string())));
  }
}

}  // namespace

Verdict run_command(const RunRequest& request, Format format) {
  const Folder folder = folder_or_default(request.folder, request.seed);
  if (request.must_exist) check_manifest(folder);
  const Build build = own_build_of(folder).value_or(Build::current());
  build.require(agenda_for(request, folder).lanes);
  if (!equivalent(build.tool(), Build::current().tool())) {
    try {
      replace_process({.program = build.tool(), .arguments = request.command_line});
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}; {}", error.what(), build.remedy()));
    }
  }
  catch_signals();
  const RunResult result = run_in(folder, request);
  return present(result.summary, result.page, format, request.junit);
}

void list_lanes(const RunRequest& request) {
  for (const Lane lane :
       agenda_for(request, folder_or_default(request.folder, request.seed)).lanes) {
    print_result(fmt::format("{}\n", name_of(lane)));
  }
}

Verdict report_command(const ReportRequest& request, Format format) {
  const Build build = Build::current();
  Summary summary = load_summary(Folder(request.folder));
  if (request.measure_coverage) {
    if (!build.has_all_lanes())
      throw std::runtime_error("--coverage needs all that ci/build builds");
    summary.line_coverage = measure_line_coverage({summary.folder, build, {}});
  }
  if (!request.page)
    return present(summary, try_to_write_page(summary, build), format, request.junit);
  write_atomically(*request.page, print_page(summary, build));
  return present(summary, *request.page, format, request.junit);
}

Verdict merge_command(const MergeRequest& request, Format format) {
  const Folder folder = folder_or_default(request.folder, std::random_device()());
  warn(merge_folders(std::vector<Folder>(request.parts.begin(), request.parts.end()), folder));
  return report_command({.folder = folder.path(), .page = std::nullopt, .junit = request.junit},
                        format);
}

}  // namespace midden::fuzz
