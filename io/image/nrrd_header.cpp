// ITK's NrrdIO library parses the header. itk::NrrdImageIO, which wraps it, drops the units and
// mirrors a left-anterior-superior space along the wrong axis.

#include "io/image/nrrd_header.hpp"

#include <NrrdIO.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>
#include <span>

#include "core/errors.hpp"
#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

struct Release {
  void operator()(Nrrd* nrrd) const { nrrdNuke(nrrd); }
  void operator()(NrrdIoState* state) const { nrrdIoStateNix(state); }
  void operator()(FILE* stream) const { std::fclose(stream); }
  void operator()(char* text) const { std::free(text); }
};

template <class Object>
using Owner = std::unique_ptr<Object, Release>;

Owner<Nrrd> parse(const fs::path& file, std::string& lines) {
  static std::mutex mutex;  // The library keeps its errors in a global.
  const std::scoped_lock lock(mutex);
  lines += '\n';
  const Owner<FILE> stream(fmemopen(lines.data(), lines.size(), "r"));
  const Owner<NrrdIoState> state(nrrdIoStateNew());
  Owner<Nrrd> nrrd(nrrdNew());
  if (!stream || !state || !nrrd) {
    throw std::bad_alloc();
  }
  state->skipData = 1;
  if (nrrdRead(nrrd.get(), stream.get(), state.get()) != 0) {
    // A line a function, as "[nrrd] function: cause", with the innermost last.
    const Owner<char> errors(biffGetDone(NRRD));
    const std::string_view innermost = split(errors.get(), "\n").back();
    throw BadInput(file, fmt::format("its NRRD header is not valid:{:.200}",
                                     innermost.substr(innermost.find(':') + 1)));
  }
  return nrrd;
}

ScalarType type_in(const fs::path& file, const Nrrd& nrrd) {
  using enum ScalarType;
  constexpr std::array types{int8,   uint8, int16,  uint16,  int32,
                             uint32, int64, uint64, float32, float64};
  static_assert(types.size() == nrrdTypeDouble - nrrdTypeChar + 1);
  if (nrrd.type < nrrdTypeChar || nrrd.type > nrrdTypeDouble) {
    throw BadInput(file, "has voxels that are not numbers");
  }
  return types.at(nrrd.type - nrrdTypeChar);
}

bool is_spatial(const Nrrd& nrrd, const NrrdAxisInfo& axis) {
  const bool has_directions = std::any_of(nrrd.axis, nrrd.axis + nrrd.dim, [](const auto& other) {
    return std::isfinite(other.spaceDirection[0]);
  });
  if (has_directions) {
    return std::isfinite(axis.spaceDirection[0]);
  }
  return axis.kind == nrrdKindUnknown || axis.kind == nrrdKindDomain || axis.kind == nrrdKindSpace;
}

/// Coordinates that are absent count as 0.
Vec3 vector_in(const Nrrd& nrrd, const double* coordinates) {
  Vec3 vector;
  for (int i = 0; i < std::min(static_cast<int>(nrrd.spaceDim), 3); ++i) {
    vector[i] = std::isnan(coordinates[i]) ? 0 : coordinates[i];
  }
  return vector;
}

/// Sets the origin and the axes in the file's own space.
void place(const fs::path& file, const Nrrd& nrrd, const std::vector<const NrrdAxisInfo*>& axes,
           Image& image, Notices& notices) {
  ImageGrid& grid = image.grid;
  grid.origin = vector_in(nrrd, nrrd.spaceOrigin);
  for (int i = 0; i < 3 && i < std::ssize(axes); ++i) {
    const NrrdAxisInfo& axis = *axes[i];
    if (std::isfinite(axis.spaceDirection[0])) {
      grid.axes[i] = vector_in(nrrd, axis.spaceDirection);
      continue;
    }
    image.is_spacing_assumed = image.is_spacing_assumed || std::isnan(axis.spacing);
    grid.axes[i][i] = std::isnan(axis.spacing) ? 1 : axis.spacing;
    if (std::isfinite(axis.min)) {
      grid.origin[i] = axis.min + (axis.center == nrrdCenterNode ? 0 : grid.axes[i][i] / 2);
    }
  }
  if (axes.size() == 2) {
    grid.axes[2] = normalized(cross(grid.axes[0], grid.axes[1]));
  }
  if (image.is_spacing_assumed) {
    notices.warn(file.string() + ": it gives no spacing, so voxels are taken to be 1 wide");
  }
}

void scale_coordinate(ImageGrid& grid, int coordinate, double factor) {
  grid.origin[coordinate] *= factor;
  for (Vec3& axis : grid.axes) {
    axis[coordinate] *= factor;
  }
}

/// Takes the first coordinate's unit for the image, and converts the other coordinates to it.
void apply_units(const fs::path& file, const Nrrd& nrrd,
                 const std::vector<const NrrdAxisInfo*>& axes, Image& image, Notices& notices) {
  std::optional<LengthUnit> first;
  for (int i = 0; i < 3; ++i) {
    const char* name = nrrd.spaceUnits[i];
    if (name == nullptr && i < std::ssize(axes)) {
      name = axes[i]->units;
    }
    if (name == nullptr || *name == '\0' || std::string_view(name) == "???") {
      continue;
    }
    const std::optional<LengthUnit> unit = parse_length_unit(name);
    if (!unit) {
      notices.warn(fmt::format("{}: its unit \"{}\" is not a known length", file.string(), name));
      return;
    }
    first = first.value_or(*unit);
    scale_coordinate(image.grid, i, metres_per(*unit) / metres_per(*first));
  }
  image.unit = first.value_or(LengthUnit::mm);
}

}  // namespace

NrrdHeader parse_nrrd_header(const fs::path& file, std::string lines, Notices& notices) {
  const auto nrrd = parse(file, lines);
  NrrdHeader header;
  header.type = type_in(file, *nrrd);
  std::vector<std::int64_t> all_sizes;
  std::vector<std::int64_t> sizes;
  std::vector<const NrrdAxisInfo*> axes;
  for (const NrrdAxisInfo& axis : std::span(nrrd->axis, nrrd->dim)) {
    all_sizes.push_back(static_cast<std::int64_t>(axis.size));
    const std::size_t count = checked_voxel_count(file, all_sizes);
    if (is_spatial(*nrrd, axis)) {
      sizes.push_back(all_sizes.back());
      axes.push_back(&axis);
    } else if (axis.size > 1) {
      require_one_component(file, header.layer_count);
      header.layer_count = static_cast<int>(axis.size);
      header.layer_stride = count / axis.size;
    }
  }
  ImageGrid& grid = header.image.grid;
  grid.size = checked_volume_size(file, sizes);
  place(file, *nrrd, axes, header.image, notices);
  apply_units(file, *nrrd, axes, header.image, notices);
  if (nrrd->space == nrrdSpaceRightAnteriorSuperior ||
      nrrd->space == nrrdSpaceRightAnteriorSuperiorTime) {
    grid = swap_lps_and_ras(grid);
  } else if (nrrd->space == nrrdSpaceLeftAnteriorSuperior ||
             nrrd->space == nrrdSpaceLeftAnteriorSuperiorTime) {
    scale_coordinate(grid, 1, -1);
  }
  return header;
}

}  // namespace surfheat
