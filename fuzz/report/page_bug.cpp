#include "fuzz/report/page_bug.h"

#include <fmt/format.h>

#include <stdexcept>

#include "fuzz/folder/files.h"
#include "fuzz/folder/limits.h"
#include "fuzz/report/chart.h"
#include "fuzz/report/page_timeline.h"
#include "fuzz/report/words.h"
#include "repro/report/report.h"
#include "support/graphviz.h"
#include "support/lines.h"

namespace midden::fuzz {
namespace {

constexpr std::size_t max_shown_bytes = 32U << 10U;

std::string excerpt_of(const std::filesystem::path& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string text = read_if_present(file).value_or("(This file is missing from the folder.)");
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return abridged(printable(text), max_shown_bytes);
}

Html folded_file(std::string_view label, const std::filesystem::path& file) {
  return markup("<details><summary>{}</summary><pre>{}</pre></details>", label, excerpt_of(file));
}

// The numbers come from the style sheet, so that a copy of the listing is the file.
Html listing_of(const std::filesystem::path& file, std::optional<std::uint32_t> failing_line) {
  const std::string text = excerpt_of(file);
  Html lines;
  std::uint32_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    lines +=
        markup("<span class=\"{}\">{}</span>\n", ++number == failing_line ? "failing" : "", line);
  }
  return markup(R"(<figure><figcaption>{}</figcaption><pre class="listing">{}</pre></figure>)",
                file.filename().string(), lines);
}

std::string heap_graph_of(const Case& found, const std::filesystem::path& file,
                          const Build& build) {
  if (std::optional<std::string> stored = read_if_present(found.folder.heap_graph()))
    return *stored;
  return repro::Launcher(build.libexec(), {.judged = found.judged})
      .launch(repro::load_scenario(file).text, {.flavour = found.flavour,
                                                .time_limit = hang_limit(found.lane),
                                                .drawn_cycle = repro::last_cycle})
      .heap_graph;
}

Html picture_of(const Case& found, const std::filesystem::path& file, const Build& build) {
  try {
    const std::string graph = heap_graph_of(found, file, build);
    if (graph.empty()) return markup("<p>No picture of the heap: the run reaches no cycle.</p>");
    return markup(
        R"(<figure class="heap"><figcaption>What the heap should hold. Young objects are )"
        "green, old ones blue, and those named above red. A deep box stands for many like "
        "objects.</figcaption>{}</figure>",
        svg_image(render_graph(graph, "svg"), "The heap's graph"));
  } catch (const std::runtime_error& error) {
    return markup("<p>No picture of the heap: {}</p>", std::string_view(error.what()));
  }
}

Html plot_of(const repro::Finding& finding) {
  if (finding.memory.empty())
    return markup("<p>No plot of memory: the run died before its end.</p>");
  constexpr double mib = 1U << 20U;
  const auto line = [&](std::string_view label, std::uint64_t repro::MemorySample::* bytes) {
    ChartLine result{label, {}};
    for (const repro::MemorySample& sample : finding.memory)
      result.points.push_back({static_cast<double>(sample.allocated_bytes) / mib,
                               static_cast<double>(sample.*bytes) / mib});
    return result;
  };
  const std::array lines{line("resident", &repro::MemorySample::resident_bytes),
                         line("live", &repro::MemorySample::live_bytes),
                         line("allowed", &repro::MemorySample::allowed_bytes)};
  return draw_chart("Memory in MiB, as the program allocates", lines, [](double allocated) {
    return with_commas(static_cast<std::uint64_t>(allocated)) + " MiB";
  });
}

Html commands_for(const Case& found, const Folder& folder) {
  const std::optional<std::string> replay = found.replay_command(folder.path());
  if (!replay) return {};
  std::string lines = *replay + '\n';
  if (!found.batch && found.confirmed) {
    const std::string file = name_from(folder.path(), found.scenario().value_or(""));
    lines += fmt::format("{} --gdb{}\n", repro::replay_command(file, found.flavour, found.judged),
                         found.line ? fmt::format(" --stop-at-line {}", *found.line) : "");
  }
  lines += fmt::format("midden-fuzz recheck . --finding {}",
                       shell_word(found.folder.path.filename().string()));
  return markup(
      "<figure><figcaption>In the campaign's folder: see it fail, debug it, and check a "
      "fix.</figcaption><pre>{}</pre></figure>",
      lines);
}

Html case_body(const Case& found, const Folder& folder, const Build& build) {
  const std::string place = describe_place(found);
  Html html = markup(R"(<p class="quiet">{}{}.</p>)", place.empty() ? "" : "At " + place + "; ",
                     describe_discovery(found));
  if (!found.confirmed) html += markup(R"(<p class="doubt">{}</p>)", describe_doubt(found));
  if (!found.finding.evidence.empty()) {
    html += markup(R"(<pre class="evidence">{}</pre>)",
                   fmt::to_string(fmt::join(found.finding.evidence, "\n")));
  }
  if (found.finding.promise)
    html += markup("<p>It {}.</p>", repro::describe_promise(*found.finding.promise));
  html += timeline_figure(found.finding.timeline);
  if (const std::optional<std::filesystem::path> file = found.scenario()) {
    html +=
        markup(R"(<div class="pair">{}{}</div>)", listing_of(*file, found.line),
               found.lane == Lane::soak ? plot_of(found.finding) : picture_of(found, *file, build));
  }
  html += commands_for(found, folder);
  html += folded_file("Log", found.folder.log());
  if (found.minimized_steps) html += folded_file("Original input", found.folder.original());
  return html;
}

}  // namespace

Html bug_section(const Bug& bug, std::size_t number, const Folder& folder, const Build& build) {
  Html body = case_body(bug.clearest, folder, build);
  for (const Case& variant : bug.variants) {
    body += markup(R"(<details class="variant"><summary>Also seen as <code>{}</code>, which )"
                   "is probably the same bug</summary>{}</details>",
                   variant.signature(), case_body(variant, folder, build));
  }
  return markup(R"(<article id="finding-{0}"><h3>{0}. <code>{1}</code></h3>{2}</article>)", number,
                bug.clearest.signature(), body);
}

}  // namespace midden::fuzz
