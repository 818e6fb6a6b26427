// Reads and writes the JSON records of a campaign's folder.
//
// Each record type has one map_keys function, which names its keys for both directions, in the
// manner of LLVM's YAML I/O. That function is all that nlohmann/json needs to convert the type.
//
//   void map_keys(JsonMapping& io, Sample& sample) {
//     io.seconds("seconds", sample.at);
//     io.count("collections", sample.collections);
//   }
//
// Another release may have written the file, so reading is lenient: a member whose key is absent
// keeps its default, and an unknown key is ignored. But a value that no release could have written
// makes the file damaged.

#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "fuzz/folder/bug.h"
#include "fuzz/folder/files.h"
#include "support/json_adapters.h"

namespace midden::fuzz {

// Thrown for a value that is valid JSON, but impossible in its place.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Thrown for a record that cannot be read, because it was edited or cut short.
class DamagedFile : public std::runtime_error {
 public:
  // The cause is truncated, since the parser's message may quote much of the file.
  DamagedFile(const std::filesystem::path& file, std::string_view cause)
      : std::runtime_error(fmt::format("{} is damaged: {}", file.string(), cause.substr(0, 300))) {}
};

// Copies members into a JSON object, or out of it. Each method maps one key to one member.
struct JsonMapping {
  Json json = Json::object();
  bool is_reading = false;

  void required(const char* key, auto& member) {
    if (is_reading) {
      json.at(key).get_to(member);
    } else {
      json[key] = member;
    }
  }

  // The key may be absent.
  void optional(const char* key, auto& member) {
    if (!is_reading || json.contains(key)) required(key, member);
  }

  // The key may be absent or null.
  void nullable(const char* key, auto& member) {
    if (!is_reading || has_value(key)) required(key, member);
  }

  // The value follows from other members. It is written for other programs, and never read back.
  void derived(const char* key, const auto& value) {
    if (!is_reading) json[key] = value;
  }

  void text_or_null(const char* key, std::string& member) {
    nullable(key, member);
    if (member.empty()) derived(key, nullptr);
  }

  // A whole number in this range, or null.
  void count(const char* key, auto& member, std::uint64_t least = 0,
             std::uint64_t most = UINT64_MAX) {
    if (has_value(key)) require_count(key, json[key], least, most);
    nullable(key, member);
  }

  // An object in which every number must be a count.
  void counts(const char* key, auto& member) {
    required(key, member);
    for (const auto& entry : json[key].items()) {
      if (entry.value().is_number()) require_count(entry.key(), entry.value(), 0, UINT64_MAX);
    }
  }

  // A time, which is stored to the millisecond.
  void seconds(const char* key, Seconds& member) {
    constexpr Seconds most{1e9};  // about 30 years, so that sums of nanoseconds fit in 64 bits
    member = Seconds(std::round(member.count() * 1000) / 1000);
    optional(key, member);
    if (!is_reading || (member >= Seconds{} && member <= most)) return;
    throw BadValue(fmt::format("\"{}\" must be from 0 to {:.0f}", key, most.count()));
  }

  // An enumerator, stored by name. `table` has a row for each, in order. An unknown name may be a
  // later release's, so it leaves the default in place.
  template <class Enum, class NameOfRow = std::identity>
  void choice(const char* key, Enum& member, const auto& table, NameOfRow name_of_row = {}) {
    std::string name(name_of(member));
    nullable(key, name);
    const auto* const row = std::ranges::find(table, name, name_of_row);
    if (row != table.end()) member = static_cast<Enum>(row - table.begin());
  }

 private:
  bool has_value(const char* key) const { return json.contains(key) && !json[key].is_null(); }

  static void require_count(std::string_view key, const Json& value, std::uint64_t least,
                            std::uint64_t most) {
    const bool is_count = value.is_number_unsigned();
    if (is_count && least <= value.get<std::uint64_t>() && value.get<std::uint64_t>() <= most)
      return;
    throw BadValue(fmt::format("\"{}\" must be a whole number from {} to {}", key, least, most));
  }
};

template <class T>
concept Record = requires(JsonMapping io, T record) { map_keys(io, record); };

// Takes a copy, because map_keys needs members that it can assign to.
void to_json(Json& json, Record auto record) {
  JsonMapping io;
  map_keys(io, record);
  json = std::move(io.json);
}

void from_json(const Json& json, Record auto& record) {
  if (!json.is_object()) throw BadValue(fmt::format("expected object, found {}", json.type_name()));
  JsonMapping io{.json = json, .is_reading = true};
  map_keys(io, record);
}

inline void store_json(const std::filesystem::path& path, const Json& json) {
  write_atomically(path, print_json(json) + '\n');
}

// Returns null if there is no such file. Throws DamagedFile if the file does not hold a T.
template <class T>
std::optional<T> load_json(const std::filesystem::path& path) try {
  // Copying a JSON value recurses, so a very deep one would overflow the stack.
  constexpr int max_depth = 32;
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth <= max_depth) return true;
    throw BadValue(fmt::format("its values are nested more than {} deep", int{max_depth}));
  };
  const std::optional<std::string> text = read_if_present(path);
  return text ? std::optional(Json::parse(*text, limit_depth).template get<T>()) : std::nullopt;
} catch (const Json::exception& error) {
  throw DamagedFile(path, error.what());
} catch (const BadValue& error) {
  throw DamagedFile(path, error.what());
}

}  // namespace midden::fuzz
