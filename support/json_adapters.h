// Lets nlohmann/json convert optionals, durations and plain structs. It knows paths already.
//
//   struct Limits { std::optional<int> jobs; std::chrono::seconds time; };
//   MIDDEN_JSON_STRUCT(Limits, jobs, time)  // {"jobs":null,"time":90}

#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>

#include "support/json.h"

// An empty optional is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class AnyJson>
  static void to_json(AnyJson& json, const std::optional<T>& value) {
    json = value ? AnyJson(*value) : AnyJson();
  }

  template <class AnyJson>
  static void from_json(const AnyJson& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

// A duration is a number in its own unit, so its key should name the unit.
template <class Rep, class Period>
struct nlohmann::adl_serializer<std::chrono::duration<Rep, Period>> {
  using Duration = std::chrono::duration<Rep, Period>;

  template <class AnyJson>
  static void to_json(AnyJson& json, Duration duration) {
    json = duration.count();
  }

  template <class AnyJson>
  static void from_json(const AnyJson& json, Duration& duration) {
    duration = Duration(json.template get<Rep>());
  }
};

// Converts a struct to and from an object whose keys are the names of these members. Reading throws
// if a key is absent. This is NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE for our Json type, which that
// macro accepts only from nlohmann/json 3.12. Use it in the struct's own namespace.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses
#define MIDDEN_JSON_STRUCT(Type, ...)                                                   \
  inline void to_json(::midden::Json& nlohmann_json_j, const Type& nlohmann_json_t) {   \
    NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__)                                  \
  }                                                                                     \
  inline void from_json(const ::midden::Json& nlohmann_json_j, Type& nlohmann_json_t) { \
    NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
