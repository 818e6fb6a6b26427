// JSON that people write, read strictly: a slip is an error that names its key, never a default.
//
//   const Field root(json, "speed.json");
//   root.allow_only({"pairs", "rows"});
//   root["rows"].names();  // "speed.json: rows[2]: expected a string, found 7"

#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/driver/names.h"
#include "support/json.h"

namespace midden::bench {

// These throw std::runtime_error. A key that is given twice is an error.
Json parse_json(std::string_view text, const std::string& source);
Json read_json(const std::filesystem::path& path);
void write_json(const std::filesystem::path& path, const Json& json);

// A whole number is written without a fraction.
Json json_number(double value);

// A view of one value in a document. Every accessor throws std::runtime_error on a mismatch.
class Field {
 public:
  Field(const Json& json, std::string source) : json_(&json), source_(std::move(source)) {}

  // Requires these "format" and "format_version" keys.
  void expect_format(std::string_view format, int version) const;
  void allow_only(std::initializer_list<std::string_view> allowed) const;

  Field operator[](const std::string& key) const;
  std::optional<Field> find(const std::string& key) const;
  Names keys() const;
  std::vector<Field> elements() const;

  const Json& json() const { return *json_; }
  std::string text() const;
  Names names() const;  // at least one
  double number() const;
  double number_from(double low, double high) const;
  std::size_t count_from(std::size_t low, std::size_t high) const;
  // {"name": value} as "name=value".
  Names assignments() const;

  void expect(bool holds, std::string_view expected) const;
  [[noreturn]] void reject(std::string_view cause) const;

 private:
  Field child(const Json& json, const std::string& step) const;

  const Json* json_;
  std::string source_;
  std::string path_;
};

}  // namespace midden::bench
