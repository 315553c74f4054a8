#pragma once

// How the files of a result say what they are. Private to this folder.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/mesh/vtk/field_data.hpp"
#include "io/result/result_format.hpp"

namespace surfheat {

/// An attribute of result.vtkhdf's root group, and field data in each .vtp.
inline constexpr const char* version_field = "format_version";

/// Field data that names the point arrays that change with time.
inline constexpr const char* names_field = "RESULT_FIELDS";

/// Field data that ties frames to their checkpoint.
inline constexpr const char* run_field = "RESULT_RUN";

/// Only in a solid's result: the name of the file that has its interior.
inline constexpr const char* volume_file_field = "RESULT_VOLUME";

/// The first two lines of result.xdmf and result.pvd.
std::string index_stamp();

/// The format version of a .vtkhdf, .xdmf or .pvd that a run wrote, whatever it is called now.
std::optional<int> stamped_version(const std::filesystem::path& file);

/// The `run_field`; empty without one.
std::string run_id_in(const vtk::FieldData& fields);

}  // namespace surfheat
