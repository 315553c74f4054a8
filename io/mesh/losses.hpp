#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// What a format holds besides triangles: a set of bits.
namespace keeps {
inline constexpr unsigned vertex_order = 1U << 0;
inline constexpr unsigned doubles = 1U << 1;
inline constexpr unsigned point_arrays = 1U << 2;
inline constexpr unsigned cell_arrays = 1U << 3;
inline constexpr unsigned face_groups = 1U << 4;
inline constexpr unsigned edge_groups = 1U << 5;
inline constexpr unsigned scanner_offset = 1U << 6;

inline constexpr unsigned geometry = vertex_order | doubles;
inline constexpr unsigned arrays = point_arrays | cell_arrays;
inline constexpr unsigned groups = face_groups | edge_groups;
inline constexpr unsigned everything = geometry | arrays | groups | scanner_offset;
}  // namespace keeps

/// A file about to be written.
struct WriteTarget {
  std::filesystem::path file;
  std::string_view format;
  /// Bits of `keeps`, for the form that is written and for the format's text form.
  unsigned kept = 0;
  unsigned kept_as_text = 0;
};

/// Names all that `surface` has and the target does not keep. Rounding to float32 counts only where
/// it damages the mesh, and throws BadInput where it overflows or flattens triangles.
void warn_of_losses(const WriteTarget& target, const Surface& surface, Notices& notices);

/// For a format that other programs take to be RAS millimetres whatever its comment says.
void warn_unless_ras_millimetres(const std::filesystem::path& file, const Surface& surface,
                                 Notices& notices);

/// "'a', 'b' and 3 more".
std::string listed(const std::vector<std::string>& names);

/// The groups' or the arrays' names with `_` for control characters and for each of `forbidden`,
/// and made distinct again. Warns of those that changed.
std::vector<std::string> storable_names(const std::filesystem::path& file,
                                        const std::vector<Group>& groups,
                                        std::string_view forbidden, Notices& notices);
std::vector<std::string> storable_names(const std::filesystem::path& file,
                                        const std::vector<DataArray>& arrays,
                                        std::string_view forbidden, Notices& notices);

/// `name` with `_` for control characters and for each of `forbidden`; never empty.
std::string storable_name(std::string_view name, std::string_view forbidden);

}  // namespace surfheat
