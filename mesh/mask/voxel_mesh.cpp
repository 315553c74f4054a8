// Two sweeps over the rows of cubes: one counts, and so tells each row where its vertices and
// triangles go; the other writes them there. This is the plan of Schroeder, Maynard and Geveci,
// "Flying Edges" (2015).

#include "mesh/mask/voxel_mesh.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <numeric>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "mesh/mask/cube_patterns.hpp"

namespace surfheat {
namespace {

/// A cube shares the lines of its high faces with other cubes, which count and write their points.
constexpr std::array<int, 4> own_lines{0, 1, 3, 4};

/// From the lowest byte up. Those beyond the `left` in the row are outside.
inline std::uint64_t eight_voxels(const std::uint8_t* voxels, int left) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  if (left >= 8) [[likely]] {
    std::memcpy(&word, voxels, sizeof word);
    return word;
  }
  for (int i = 0; i < left; ++i) {
    word |= std::uint64_t{voxels[i]} << 8 * i;
  }
  return word;
}

/// Cube (i, j, k) lies between the centres of voxels (i - 1, j - 1, k - 1) and (i, j, k).
class CubeSweep {
 public:
  explicit CubeSweep(const Mask& mask)
      : mask_(mask),
        size_{mask.grid.size[0] + 1, mask.grid.size[1] + 1, mask.grid.size[2] + 1},
        outside_(mask.grid.size[0]),
        first_vertex_(line_number(size_[1] - 1, size_[2] - 1, CubePattern::line_count - 1) + 2),
        first_triangle_(row_number(0, size_[2]) + 1) {}

  TriangleMesh run() {
    for_each_row([&](int j, int k) { count_row(j, k); });
    std::exclusive_scan(first_triangle_.begin(), first_triangle_.end(), first_triangle_.begin(),
                        std::size_t{0});
    check_triangle_count(first_triangle_.back());
    std::exclusive_scan(first_vertex_.begin(), first_vertex_.end(), first_vertex_.begin(), 0);
    TriangleMesh mesh;
    mesh.points.reserve(first_vertex_.back());
    mesh.triangles.reserve(first_triangle_.back());
    // One thread clears each.
    parallel_chunks(2, 1, [&](std::size_t which, std::size_t /*next*/) {
      which == 0 ? mesh.points.resize(first_vertex_.back())
                 : mesh.triangles.resize(first_triangle_.back());
    });
    for_each_row([&](int j, int k) { write_row(j, k, mesh); });
    return mesh;
  }

 private:
  std::size_t row_number(int j, int k) const { return static_cast<std::size_t>(k) * size_[1] + j; }

  /// Among all the lines of the mask, by z and then y.
  std::size_t line_number(std::size_t j, std::size_t k, int line) const {
    return (2 * k + line / 3) * (2 * static_cast<std::size_t>(size_[1]) + 1) + 2 * j + line % 3;
  }

  template <class Body>
  void for_each_row(const Body& body) const {
    constexpr std::size_t rows_a_chunk = 64;
    const auto visit_row = [&](std::size_t row) {
      body(static_cast<int>(row % size_[1]), static_cast<int>(row / size_[1]));
    };
    parallel_for(row_number(0, size_[2]), visit_row, rows_a_chunk);
  }

  const std::uint8_t* voxel_row(int j, int k) const {
    const bool in_box = j >= 0 && j < mask_.grid.size[1] && k >= 0 && k < mask_.grid.size[2];
    return in_box ? &mask_.inside[mask_.grid.offset(0, j, k)] : outside_.data();
  }

  /// Calls `visit(i, pattern)` for each cube of the row that the surface passes through. Eight
  /// cubes are judged at once, each in a byte of one word.
  template <class Visit>
  void for_each_cut_cube(int j, int k, const Visit& visit) const {
    const std::array rows{voxel_row(j - 1, k - 1), voxel_row(j, k - 1), voxel_row(j - 1, k),
                          voxel_row(j, k)};
    std::uint64_t last_face = 0;
    const int length = mask_.grid.size[0];
    for (int first = 0; first <= length; first += 8) {
      const auto load = [&](int row) { return eight_voxels(rows[row] + first, length - first); };
      const std::uint64_t faces = load(0) | load(1) << 2 | load(2) << 4 | load(3) << 6;
      const std::uint64_t numbers = faces << 1 | faces << 8 | last_face;
      last_face = faces >> 56;
      // A cube is cut unless each bit of its number equals the next.
      std::uint64_t cut = (numbers ^ numbers >> 1) & 0x7f7f7f7f7f7f7f7f;
      while (cut != 0) {
        const int byte = std::countr_zero(cut) / 8;
        visit(first + byte, patterns_[numbers >> 8 * byte & 0xff]);
        cut &= ~(std::uint64_t{0xff} << 8 * byte);
      }
    }
  }

  void count_row(int j, int k) {
    std::size_t triangles = 0;
    std::array<Index, CubePattern::line_count> vertices{};
    for_each_cut_cube(j, k, [&](int /*i*/, const CubePattern& pattern) {
      triangles += pattern.triangles.size();
      for (const int line : own_lines) {
        vertices[line] += pattern.passed[line];
      }
    });
    first_triangle_[row_number(j, k)] = triangles;
    for (const int line : own_lines) {
      first_vertex_[line_number(j, k, line)] = vertices[line];
    }
  }

  void write_row(int j, int k, TriangleMesh& mesh) const {
    std::size_t triangle = first_triangle_[row_number(j, k)];
    if (triangle == first_triangle_[row_number(j, k) + 1]) {
      return;
    }
    std::array<Index, CubePattern::line_count> next{};
    for (int line = 0; line < CubePattern::line_count; ++line) {
      next[line] = first_vertex_[line_number(j, k, line)];
    }
    for_each_cut_cube(j, k, [&](int i, const CubePattern& pattern) {
      for (const auto& [a, b, c] : pattern.triangles) {
        mesh.triangles[triangle++] = {next[a.line] + a.rank, next[b.line] + b.rank,
                                      next[c.line] + c.rank};
      }
      // Where each of `own_lines` has its vertex: on three edges, and at the hub.
      constexpr std::array<Vec3, 4> places{
          {{0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}, {0.5, 0.5, 0.5}}};
      for (std::size_t own = 0; own < own_lines.size(); ++own) {
        if (pattern.passed[own_lines[own]] != 0) {
          mesh.points[next[own_lines[own]]] = Vec3{i - 1.0, j - 1.0, k - 1.0} + places[own];
        }
      }
      for (int line = 0; line < CubePattern::line_count; ++line) {
        next[line] += pattern.passed[line];
      }
    });
  }

  const CubePatterns& patterns_ = cube_patterns();
  const Mask& mask_;
  /// In cubes.
  std::array<int, 3> size_;
  /// Stands for a row of voxels beyond the mask's box.
  std::vector<std::uint8_t> outside_;
  /// For each line, and for each row of cubes: first counts, then their running sums.
  std::vector<Index> first_vertex_;
  std::vector<std::size_t> first_triangle_;
};

}  // namespace

TriangleMesh mesh_voxels(const Mask& mask) {
  return CubeSweep(mask).run();
}

void check_triangle_count(std::size_t triangles) {
  constexpr std::string_view advice = "select less, or shrink the image";
  if (triangles > limits::triangles) {
    throw BadInput(fmt::format("the surface would have {} triangles, and the limit is {}; {}",
                               triangles, limits::triangles, advice));
  }
  constexpr double bytes_a_triangle = sizeof(Triangle) + sizeof(Vec3) / 2.0;
  require_memory(bytes_a_triangle * static_cast<double>(triangles),
                 fmt::format("a surface of {} triangles", triangles), advice);
}

}  // namespace surfheat
