// Two sweeps over the rows of cubes: one counts, and so tells each row where its vertices and
// triangles go; the other writes them there. This is the plan of Schroeder, Maynard and Geveci,
// "Flying Edges" (2015).

#include "mesh/mask/voxel_mesh.hpp"

#include "kernels/bulk/loops.hpp"
#include "mesh/mask/cube_patterns.hpp"
#include "mesh/mask/voxel_rows.hpp"

namespace surfheat {
namespace {

/// A cube shares the lines of its high faces with other cubes, which count and write their points.
/// Its own are 0, 1, 3 and 4.
SURFHEAT_HOST_DEVICE constexpr int own_line(int k) {
  return k + k / 2;
}

SURFHEAT_HOST_DEVICE int lowest_byte_set(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return (__ffsll(static_cast<long long>(word)) - 1) / 8;
#else
  return std::countr_zero(word) / 8;
#endif
}

/// Cube (i, j, k) lies between the centres of voxels (i - 1, j - 1, k - 1) and (i, j, k).
struct CubeRows {
  const CubePattern* patterns;
  const std::uint8_t* inside;
  ImageGrid grid;

  SURFHEAT_HOST_DEVICE int rows_across() const { return grid.size[1] + 1; }

  /// Among all the lines of the mask, by z and then y.
  SURFHEAT_HOST_DEVICE Index line_number(Index row, int line) const {
    return (2 * (row / rows_across()) + line / 3) * (2 * rows_across() + 1) +
           2 * (row % rows_across()) + line % 3;
  }

  /// Null beyond the mask's box.
  SURFHEAT_HOST_DEVICE const std::uint8_t* voxel_row(int j, int k) const {
    const bool in_box = j >= 0 && j < grid.size[1] && k >= 0 && k < grid.size[2];
    return in_box ? inside + grid.offset(0, j, k) : nullptr;
  }

  /// Calls `visit(i, pattern)` for each cube of the row that the surface passes through. Eight
  /// cubes are judged at once, each in a byte of one word.
  template <class Visit>
  SURFHEAT_HOST_DEVICE void for_each_cut_cube(Index row, const Visit& visit) const {
    const int j = row % rows_across();
    const int k = row / rows_across();
    const std::array rows{voxel_row(j - 1, k - 1), voxel_row(j, k - 1), voxel_row(j - 1, k),
                          voxel_row(j, k)};
    std::uint64_t last_face = 0;
    const int length = grid.size[0];
    for (int first = 0; first <= length; first += 8) {
      const auto load = [&](int which) {
        return rows[which] != nullptr ? eight_bytes(rows[which] + first, length - first) : 0;
      };
      const std::uint64_t faces = load(0) | load(1) << 2 | load(2) << 4 | load(3) << 6;
      const std::uint64_t numbers = faces << 1 | faces << 8 | last_face;
      last_face = faces >> 56;
      // A cube is cut unless each bit of its number equals the next.
      std::uint64_t cut = (numbers ^ numbers >> 1) & 0x7f7f7f7f7f7f7f7f;
      while (cut != 0) {
        const int byte = lowest_byte_set(cut);
        visit(first + byte, patterns[numbers >> 8 * byte & 0xff]);
        cut &= ~(std::uint64_t{0xff} << 8 * byte);
      }
    }
  }

  /// Sets the vertices on each of the row's own lines, and returns its triangles.
  SURFHEAT_HOST_DEVICE std::size_t count(Index row, Index* on_lines) const {
    std::size_t triangles = 0;
    std::array<Index, 4> vertices{};
    for_each_cut_cube(row, [&](int /*i*/, const CubePattern& pattern) {
      triangles += pattern.triangle_count;
      for (int own = 0; own < 4; ++own) {
        vertices[own] += pattern.passed[own_line(own)];
      }
    });
    for (int own = 0; own < 4; ++own) {
      on_lines[line_number(row, own_line(own))] = vertices[own];
    }
    return triangles;
  }

  /// `triangles` is where the row's own begin.
  SURFHEAT_HOST_DEVICE void write(Index row, const Index* first_vertex, Vec3* points,
                                  Triangle* triangles) const {
    std::array<Index, CubePattern::line_count> next{};
    for (int line = 0; line < CubePattern::line_count; ++line) {
      next[line] = first_vertex[line_number(row, line)];
    }
    const int j = row % rows_across();
    const int k = row / rows_across();
    for_each_cut_cube(row, [&](int i, const CubePattern& pattern) {
      for (int triangle = 0, count = pattern.triangle_count; triangle < count; ++triangle) {
        const auto& [a, b, c] = pattern.triangles[triangle];
        *triangles++ = {next[a.line] + a.rank, next[b.line] + b.rank, next[c.line] + c.rank};
      }
      // The own lines have their vertices on three edges, and at the hub.
      for (int own = 0; own < 4; ++own) {
        if (pattern.passed[own_line(own)] != 0) {
          const auto half_along = [&](int axis) { return own == axis || own == 3 ? 0.5 : 1.0; };
          points[next[own_line(own)]] = {i - half_along(0), j - half_along(1), k - half_along(2)};
        }
      }
      for (int line = 0; line < CubePattern::line_count; ++line) {
        next[line] += pattern.passed[line];
      }
    });
  }
};

}  // namespace

MirroredMesh mesh_voxels(Here /*on*/, const Mask& mask) {
  constexpr std::size_t rows_a_chunk = 64;
  const Placed<CubePattern> patterns(here, cube_patterns());
  const CubeRows cubes{patterns.data(), mask.inside.on(here), mask.grid};
  const Index rows = cubes.rows_across() * (mask.grid.size[2] + 1);
  const Index lines = cubes.line_number(rows - 1, CubePattern::line_count - 1) + 1;
  Mirrored<Index> vertex_counts = bulk::filled(lines, 0);
  Index* const on_lines = vertex_counts.edit_on(here);
  const Mirrored<std::size_t> triangle_counts = bulk::tabulate<std::size_t>(
      rows, SURFHEAT_LAMBDA(Index row) { return cubes.count(row, on_lines); }, rows_a_chunk);
  const Mirrored<std::size_t> triangles_before =
      bulk::prefix_sums<std::size_t>(rows, bulk::Lookup<std::size_t>{triangle_counts.on(here)});
  check_triangle_count(triangles_before.back());
  const Mirrored<Index> vertices_before =
      bulk::prefix_sums<Index>(lines, bulk::Lookup<Index>{on_lines});

  MirroredMesh mesh{Mirrored<Vec3>(here, vertices_before.back()),
                    Mirrored<Triangle>(here, triangles_before.back())};
  const Index* const first_vertex = vertices_before.on(here);
  const std::size_t* const first_triangle = triangles_before.on(here);
  Vec3* const points = mesh.points.edit_on(here);
  Triangle* const triangles = mesh.triangles.edit_on(here);
  bulk::for_each(
      rows,
      SURFHEAT_LAMBDA(Index row) {
        if (first_triangle[row] < first_triangle[row + 1]) {
          cubes.write(row, first_vertex, points, triangles + first_triangle[row]);
        }
      },
      rows_a_chunk);
  return mesh;
}

}  // namespace surfheat
