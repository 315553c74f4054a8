#pragma once

// Arrays, images and surfaces in memory.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <surfheat/core.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace surfheat {

/// Numbers whose last index runs fastest. One that the library returns keeps its numbers alive. One
/// that it is given need only last for the call.
template <class Number>
struct NdArray {
  NdArray() = default;
  NdArray(const Number* first, std::vector<std::size_t> extents,
          std::shared_ptr<const void> keeper = nullptr)
      : data(first), shape(std::move(extents)), owner(std::move(keeper)) {}
  /// Takes the numbers over. Without `extents` it has one dimension.
  template <class Allocator>
  NdArray(std::vector<Number, Allocator> numbers, std::vector<std::size_t> extents = {})
      : shape(extents.empty() ? std::vector<std::size_t>{numbers.size()} : std::move(extents)) {
    const auto kept = std::make_shared<std::vector<Number, Allocator>>(std::move(numbers));
    data = kept->data();
    owner = kept;
  }

  std::size_t size() const {
    std::size_t count = shape.empty() ? 0 : 1;
    for (const std::size_t extent : shape) {
      count *= extent;
    }
    return count;
  }
  const Number* begin() const { return data; }
  const Number* end() const { return data + size(); }
  const Number& operator[](std::size_t i) const { return data[i]; }

  const Number* data = nullptr;
  std::vector<std::size_t> shape;
  std::shared_ptr<const void> owner;
  /// Whether `data` is in the memory of CUDA's first GPU. Only the values of `SurfaceMesh::diffuse`
  /// and the columns of `SurfaceMesh::smooth` may be, and then the result is too. Work on them must
  /// have ended, or be in the default stream.
  bool is_on_gpu = false;
};

using Array = NdArray<double>;

/// Where the voxels of a caller's image lie, in memory and in space.
struct VoxelLayout {
  /// Voxel (0, 0, 0).
  std::variant<const std::uint8_t*, const std::int8_t*, const std::uint16_t*, const std::int16_t*,
               const std::uint32_t*, const std::int32_t*, const std::uint64_t*, const std::int64_t*,
               const float*, const double*>
      first;
  std::array<std::int64_t, 3> size{};
  /// From a voxel to the next along each index, in voxels. By default the first runs fastest.
  std::optional<std::array<std::int64_t, 3>> strides;
  /// The top three rows of the matrix that takes (i, j, k, 1) to that voxel's centre. Without one a
  /// surface can be made, in voxels, but not run on.
  std::optional<std::array<std::array<double, 4>, 3>> affine;
  /// Those of `affine`.
  std::string space = "lps";
  std::string unit = "mm";
  /// As in an NdArray. The image's copy then lies there too.
  bool is_on_gpu = false;
};

/// A mask or a scan. It has its own copy of the voxels.
class SURFHEAT_API VoxelImage {
 public:
  VoxelImage(const VoxelLayout& layout, Context& context);

  struct State;
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// A named set of a surface's triangles and edges.
struct MeshGroup {
  std::vector<std::int32_t> triangles;
  std::vector<std::array<std::int32_t, 2>> edges;
};

struct MeshArrays {
  /// Three coordinates a row.
  Array points;
  /// Three indices of points a row, from 0.
  NdArray<std::int64_t> triangles;
  std::optional<std::string> unit;
  std::optional<std::string> space;
};

/// A value or a row for each vertex, or for each triangle.
struct MeshData {
  std::string name;
  Array values;
  bool is_on_triangles = false;
  /// Whole numbers that name things. They are never blended, and files store them as integers.
  bool is_labels = false;
};

/// K and M of M du/dt = -K u at unit diffusivity: a run's operator, with cotangent weights on the
/// intrinsic Delaunay triangulation. K is in compressed rows, and positive semi-definite.
struct MeshOperator {
  NdArray<std::int64_t> row_starts;
  NdArray<std::int32_t> columns;
  Array stiffness;
  /// The diagonal of M: each vertex's area.
  Array mass;
};

struct SmoothOptions {
  /// Exactly one of the two, in the surface's unit.
  std::optional<double> fwhm;
  std::optional<double> sigma;
  /// Only the vertices where this is above 0 take part: a file, or a value for each.
  std::variant<std::monostate, std::filesystem::path, Array> roi;
};

/// A triangle mesh with its arrays and groups. It never changes, and keeps what `diffuse`, `smooth`
/// and runs have set up on it for the next call. `read_surface` makes one of a file or a mask.
class SURFHEAT_API SurfaceMesh {
 public:
  explicit SurfaceMesh(const MeshArrays& arrays);
  /// A new surface, on which these replace any arrays of the same names.
  SurfaceMesh with_data(const std::vector<MeshData>& data) const;

  Array points() const;
  NdArray<std::int32_t> triangles() const;
  std::optional<std::string> unit() const;
  std::optional<std::string> space() const;
  std::vector<MeshData> data() const;
  std::map<std::string, MeshGroup> groups() const;

  MeshOperator laplacian(Context& context) const;

  /// The field at each of `times`, from `values` at time 0, on the mesh as it is and with no heat
  /// crossing its rim. `values` has a number or a row for each vertex, and the result has `times`
  /// as one more dimension, the first. `diffusivity` is in the unit squared a second: one number,
  /// or one for each vertex or triangle.
  Array diffuse(const Array& values, const Array& diffusivity, const std::vector<double>& times,
                Context& context) const;

  /// As `surfheat smooth`. `columns` has a number or a row for each vertex, and so has the result.
  Array smooth(const Array& columns, const SmoothOptions& options, Context& context) const;
  NdArray<float> smooth(const NdArray<float>& columns, const SmoothOptions& options,
                        Context& context) const;

  /// For another process. Later releases read it too.
  std::string serialize() const;
  static SurfaceMesh deserialize(std::string_view bytes);

  struct State;
  explicit SurfaceMesh(std::shared_ptr<State> state) : state_(std::move(state)) {}
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace surfheat
