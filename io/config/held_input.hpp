#pragma once

#include <memory>
#include <string>
#include <variant>

#include "mesh/geometry.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {

/// What a caller of the library gives in memory, where a config has a list or names a file.
struct HeldInput {
  /// Such as "<array 5e1d09c4>". It stands for the input in messages and in a run's record, and
  /// holds a checksum, so that settings differ if their inputs do.
  std::string name;
  std::variant<DataArray, std::shared_ptr<const Geometry>, std::shared_ptr<const Image>> content;
};

using Held = std::shared_ptr<const HeldInput>;

/// Each is null unless `held` is one of its kind.
inline const DataArray* array_in(const Held& held) {
  return held ? std::get_if<DataArray>(&held->content) : nullptr;
}

template <class Kind>
const Kind* shared_in(const Held& held) {
  const auto* found = held ? std::get_if<std::shared_ptr<const Kind>>(&held->content) : nullptr;
  return found == nullptr ? nullptr : found->get();
}

}  // namespace surfheat
