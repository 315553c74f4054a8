#pragma once

#include <filesystem>
#include <string_view>
#include <variant>

#include "io/config/config.hpp"
#include "io/config/setting.hpp"

namespace surfheat::config {

/// What reading a setting needs to know, beside the setting.
struct Context {
  std::filesystem::path config_file;
  Notices& notices;
};

/// A path is relative to where it was written: to the config file, or for an override to the
/// working directory.
std::filesystem::path read_path(const Setting& setting, const Context& context);

/// The same for a file or folder that must exist. An override's is also sought beside the config.
std::filesystem::path read_input_path(const Setting& setting, const Context& context);

/// A number, or `{ value, unit }` of the same dimension as `si_unit`. The result is in SI.
double read_quantity(const Setting& setting, std::string_view si_unit);
double read_positive_quantity(const Setting& setting, std::string_view si_unit);

/// A positive quantity that is the same everywhere. It may be written as a constant expression.
double read_material_property(const Setting& setting, std::string_view si_unit);

/// A number, an expression of position and normal, `{ array }` or `{ file, column }`.
std::variant<Value, VertexFile> read_surface_value(const Setting& setting, const Context& context);

}  // namespace surfheat::config
