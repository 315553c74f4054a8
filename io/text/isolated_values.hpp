#pragma once

// Hands whole values from an isolated child to its parent: plain ones, and strings, vectors, maps,
// optionals and tuples of values. A struct takes part through `members_of`, which ties its members.

#include <tuple>
#include <type_traits>
#include <utility>

#include "io/text/isolated.hpp"

namespace surfheat {

template <class Value>
concept PlainSequence = std::is_trivially_copyable_v<typename Value::value_type> &&
                        requires(Value& value) { value.data(); };

/// It changes nothing, but `members_of` serves both directions.
template <class Value>
void send_whole(const IsolatedChild& child, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    child.send_value(value);
  } else if constexpr (PlainSequence<Value>) {
    child.send({reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0])});
  } else if constexpr (requires { value.size(); }) {
    child.send_value(value.size());
    for (auto& item : value) {
      send_whole(child, item);
    }
  } else if constexpr (requires { value.has_value(); }) {
    child.send_value(value.has_value());
    if (value) {
      send_whole(child, *value);
    }
  } else if constexpr (requires { std::get<0>(value); }) {
    std::apply([&](auto&... member) { (send_whole(child, member), ...); }, value);
  } else {
    std::apply([&](auto&... member) { (send_whole(child, member), ...); }, members_of(value));
  }
}

/// Fills a value that is as new with what `send_whole` sent, and drops that from `parts`.
template <class Value>
void take_whole(IsolatedParts& parts, Value& value) {
  const auto next = [&] { return std::exchange(parts, parts.subspan(1)).front(); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    value = value_in<Value>(next());
  } else if constexpr (PlainSequence<Value>) {
    const std::string_view part = next();
    value.resize(part.size() / sizeof(value[0]));
    part.copy(reinterpret_cast<char*>(value.data()), part.size());
  } else if constexpr (requires { typename Value::key_type; }) {
    for (auto left = value_in<std::size_t>(next()); left > 0; --left) {
      take_whole(parts, value[value_in<typename Value::key_type>(next())]);
    }
  } else if constexpr (requires { value.size(); }) {
    value.resize(value_in<std::size_t>(next()));
    for (auto& item : value) {
      take_whole(parts, item);
    }
  } else if constexpr (requires { value.has_value(); }) {
    if (value_in<bool>(next())) {
      take_whole(parts, value.emplace());
    }
  } else if constexpr (requires { std::get<0>(value); }) {
    std::apply([&](auto&... member) { (take_whole(parts, member), ...); }, value);
  } else {
    std::apply([&](auto&... member) { (take_whole(parts, member), ...); }, members_of(value));
  }
}

}  // namespace surfheat
