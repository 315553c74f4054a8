#pragma once

#include <cstdint>

// The sizes past which input is refused on any machine. docs/limits.md describes them.

namespace surfheat::limits {

/// In one file, over all its layers: 2048 cubed.
inline constexpr std::int64_t voxels = std::int64_t{1} << 33;
/// Along its first axis. The mesher numbers four lines for each by an Index.
inline constexpr std::int64_t voxel_rows = 500'000'000;

/// Of a surface, as read or as made. Six neighbours a vertex, padded, must fit an Index.
inline constexpr std::int64_t vertices = 100'000'000;
/// As many as a closed surface of that many vertices has.
inline constexpr std::int64_t triangles = 2 * vertices;

/// Of a solid. Six neighbours each, with the surface's, must fit an Index too.
inline constexpr std::int64_t cells = 250'000'000;
/// Between the patches that exchange radiation, counted both ways.
inline constexpr std::int64_t radiation_links = 500'000'000;

/// Not counting the one at time 0.
inline constexpr std::int64_t frames = 100'000;

inline constexpr int species = 16;
inline constexpr int controls = 32;
/// Of a table of T that is a parameter, or belongs to a species.
inline constexpr int formula_table_rows = 500;

/// In bytes.
inline constexpr int expression_length = 10'000;
/// Bounds the parser's recursion.
inline constexpr int expression_nesting = 200;

}  // namespace surfheat::limits
