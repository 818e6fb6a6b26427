#include "bench/driver/pins.h"

namespace midden::bench {
namespace {

constexpr const char* pins_format = "midden-ratchet";
constexpr int pins_format_version = 1;

Pin parse_pin(const Field& row) {
  row.allow_only({"reason", "checksum", "costs", "probes"});
  Pin pin{{row["checksum"].text()}, row["reason"].text()};
  const Field costs = row["costs"];
  for (const std::string& name : costs.keys()) pin.footprint.costs[name] = costs[name].number();
  for (const Field& probe : row["probes"].elements()) pin.footprint.probes.insert(probe.text());
  return pin;
}

}  // namespace

Footprint footprint_of(const Sample& sample, const Catalogue& catalogue) {
  Footprint footprint{sample.checksum};
  for (const auto& [name, value] : sample.values) {
    const MetricInfo* const metric = catalogue.find_metric(name);
    if (metric != nullptr && metric->cost) footprint.costs[name] = value;
    if (const auto probe = probe_in(name); probe && value != 0) footprint.probes.insert(*probe);
  }
  return footprint;
}

Pins read_pins(const std::filesystem::path& path) {
  const Json json = read_json(path);
  const Field root(json, path.string());
  root.expect_format(pins_format, pins_format_version);
  root.allow_only({"format", "format_version", "rows"});
  Pins pins;
  for (const std::string& row : root["rows"].keys()) pins[row] = parse_pin(root["rows"][row]);
  return pins;
}

void write_pins(const std::filesystem::path& path, const Pins& pins) {
  Json rows = Json::object();
  for (const auto& [row, pin] : pins) {
    Json costs = Json::object();
    for (const auto& [name, value] : pin.footprint.costs) costs[name] = json_number(value);
    rows[row] = {{"reason", pin.reason},
                 {"checksum", pin.footprint.checksum},
                 {"costs", costs},
                 {"probes", pin.footprint.probes}};
  }
  write_json(path,
             {{"format", pins_format}, {"format_version", pins_format_version}, {"rows", rows}});
}

}  // namespace midden::bench
