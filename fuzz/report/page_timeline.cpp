#include "fuzz/report/page_timeline.h"

#include <algorithm>
#include <string>
#include <vector>

#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

Html event_cell(const repro::TimelineEvent& event) {
  Html lines;
  std::string_view lead;
  for (const repro::SourceLine& source : event.stack) {
    lines += markup("<small>{}{} <code>{}</code></small>", lead, source.function,
                    repro::print_location(source));
    lead = "from ";
  }
  std::string_view kind = event.races ? "races" : "";
  if (!event.switch_to.empty()) kind = "switches";
  return markup(R"(<td><div class="{}">{}{}</div></td>)", kind, repro::describe_action(event),
                lines);
}

}  // namespace

Html timeline_figure(std::span<const repro::TimelineEvent> timeline) {
  if (timeline.empty()) return {};
  std::vector<std::string> threads;
  for (const repro::TimelineEvent& event : timeline) {
    if (std::ranges::find(threads, event.thread) == threads.end()) threads.push_back(event.thread);
  }

  Html heads;
  for (const std::string& thread : threads) heads += markup("<th>{}</th>", thread);
  Html rows;
  for (const repro::TimelineEvent& event : timeline) {
    Html cells;
    for (const std::string& thread : threads)
      cells += thread == event.thread ? event_cell(event) : markup("<td></td>");
    rows += markup("<tr>{}</tr>", cells);
  }
  return markup(
      R"(<figure class="timeline scroll"><figcaption>The switches that lead to it. Time runs )"
      "down. Switches are amber, and the likeliest race is red.</figcaption>"
      "<table><tr>{}</tr>{}</table></figure>",
      heads, rows);
}

}  // namespace midden::fuzz
