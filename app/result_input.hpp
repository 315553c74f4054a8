#pragma once

#include <optional>
#include <string>

#include "io/result/result_reader.hpp"

// What the commands that read a result's fields have in common.

namespace surfheat {

/// The field that the user named; or else temperature; or else the result's first.
std::string field_to_take(const ResultReader& result, const std::optional<std::string>& named);

/// Throws InputError unless the result has the field, with a value for each vertex of `mesh`.
DataArray read_field(const ResultReader& result, std::size_t frame, const std::string& name,
                     const TriangleMesh& mesh);

/// For a column of its own: "heat_flux_x", or just the name of a field with one component.
std::string component_name(const DataArray& field, int component);

}  // namespace surfheat
