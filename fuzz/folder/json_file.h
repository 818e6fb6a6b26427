// The JSON files of a campaign's folder, and the values in them.
//
// The readers are lenient, since another release may have written the file: a key that is absent
// gives zero, empty or null. A value that no release can have written makes the file damaged.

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

inline void store_json(const std::filesystem::path& path, const Json& json) {
  write_atomically(path, print_json(json) + '\n');
}

// What is wrong with a value that is of the right type.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Json parse_record(std::string_view text);

// Null if there is no such file. Throws DamagedFile if it cannot be decoded.
template <class Decode>
std::optional<std::invoke_result_t<Decode, Json>> load_json(const std::filesystem::path& path,
                                                            Decode decode) {
  const std::optional<std::string> text = read_if_present(path);
  if (!text) return std::nullopt;
  try {
    return decode(parse_record(*text));
  } catch (const Json::exception& error) {
    throw DamagedFile(path, error.what());
  } catch (const BadValue& error) {
    throw DamagedFile(path, error.what());
  }
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

// Null if the key is absent or null.
std::optional<std::uint64_t> number_at(const Json& json, const char* key, std::uint64_t least = 0,
                                       std::uint64_t most = UINT64_MAX);

inline std::uint64_t count_at(const Json& json, const char* key) {
  return number_at(json, key).value_or(0);
}

// An object whose numbers are all counts.
const Json& counts_at(const Json& json, const char* key);

inline std::string text_at(const Json& json, const char* key) {
  const Json value = json.value(key, Json());
  return value.is_null() ? "" : value.get<std::string>();
}

Seconds seconds_at(const Json& json, const char* key);

// The first enumerator, unless the key holds the name of another.
template <class Enum>
Enum choice_at(const Json& json, const char* key, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text_at(json, key));
  return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

}  // namespace midden::fuzz
