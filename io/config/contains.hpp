#pragma once

#include <algorithm>
#include <vector>

namespace surfheat::config {

template <class Item>
bool contains(const std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  return std::ranges::find(items, item) != items.end();
}

}  // namespace surfheat::config
