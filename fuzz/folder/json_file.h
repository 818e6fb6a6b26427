// The JSON files of a campaign's folder, and the values in them.
//
// The readers are lenient, since another release may have written the file: a key that is absent
// gives zero, empty or null.

#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "fuzz/folder/bug.h"
#include "fuzz/folder/files.h"
#include "repro/report/outcome_json.h"

namespace midden::fuzz {

using repro::Json;

inline void store_json(const std::filesystem::path& path, const Json& json) {
  write_atomically(path, repro::print_json(json) + '\n');
}

// Null if there is no such file. Throws std::runtime_error, naming it, if it cannot be decoded.
template <class Decode>
std::optional<std::invoke_result_t<Decode, Json>> load_json(const std::filesystem::path& path,
                                                            Decode decode) {
  const std::optional<std::string> text = read_if_present(path);
  if (!text) return std::nullopt;
  try {
    return decode(Json::parse(*text));
  } catch (const Json::exception& error) {
    throw std::runtime_error(path.string() + " is damaged: " + error.what());
  }
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class T>
std::optional<T> optional_at(const Json& json, const char* key) {
  const Json value = json.value(key, Json());
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

inline std::uint64_t count_at(const Json& json, const char* key) {
  return json.value(key, std::uint64_t{0});
}

inline std::string text_at(const Json& json, const char* key) {
  return optional_at<std::string>(json, key).value_or("");
}

inline Seconds seconds_at(const Json& json, const char* key) {
  return Seconds(json.value(key, 0.0));
}

// The first enumerator, unless the key holds the name of another.
template <class Enum>
Enum choice_at(const Json& json, const char* key, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text_at(json, key));
  return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

}  // namespace midden::fuzz
