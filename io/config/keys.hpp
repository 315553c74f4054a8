#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/config/setting.hpp"

namespace surfheat::config {

/// What a table may hold.
struct Keys {
  std::vector<std::string> known;
};

/// Whether the top table may have it.
bool is_top_key(std::string_view name);

/// Throws UnknownKey for any other key in `table`, and suggests the nearest.
void check_keys(const Setting& table, const Keys& keys);

/// The tables of a list that is written [[like.this]].
std::vector<Setting> repeated_tables(const Setting& list);

/// The one of `names` that `table` has, if any. Two are refused.
std::optional<Setting> find_one_of(const Setting& table, const std::vector<std::string>& names);

/// Fails at the first of `names` that `table` has.
void refuse_keys(const Setting& table, const std::vector<std::string>& names,
                 std::string_view cause);

/// `check_keys` for the top table and all its sections, where a key in the wrong one is told the
/// right one. It comes before any reading, so that a misspelt key is not reported as a missing one.
void check_sections(const Setting& root);

}  // namespace surfheat::config
