#include "io/image/dicom_slices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/errors.hpp"
#include "io/image/grids.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

std::vector<double> required_decimals(const DicomElements& elements, DicomTag tag,
                                      std::size_t frame, std::size_t count, std::string_view name) {
  std::vector<double> numbers = elements.decimals(tag, frame);
  if (numbers.size() != count) {
    throw BadInput(elements.file,
                   fmt::format("has no valid {}, so its pixels have no place in a volume; "
                               "it may be a screenshot or a projection",
                               name));
  }
  return numbers;
}

/// How far along the normal a frame lies from the position that the file gives for it.
double offset_of(const DicomElements& elements, std::size_t frame) {
  const std::vector<DicomElements::Values>& frames = elements.frames;
  if (frame == 0 || (frame < frames.size() && frames[frame].contains(DicomTag::image_position))) {
    return 0;
  }
  if (const auto offsets = elements.decimals(DicomTag::frame_offsets, 0); frame < offsets.size()) {
    return offsets[frame] - offsets.front();
  }
  if (elements.is_segmentation()) {
    return 0;  // Its frames share a position, and differ in their segment.
  }
  return static_cast<double>(frame) * required_decimals(elements, DicomTag::spacing_between_slices,
                                                        frame, 1, "Spacing Between Slices")
                                          .front();
}

/// A dose has a factor of its own. Some writers add a rescaling that does nothing, or the same.
Scaling scaling_of(const DicomElements& elements, std::size_t frame) {
  const Scaling rescaling{elements.decimal(DicomTag::rescale_slope, frame, 1),
                          elements.decimal(DicomTag::rescale_intercept, frame, 0)};
  const double dose = elements.decimal(DicomTag::dose_scaling, frame, 1);
  if (dose == 1) {
    return rescaling;
  }
  // Two decimal strings of one number may differ in their digits.
  const bool repeats_it = std::abs(rescaling.slope / dose - 1) < 1e-4;
  if (rescaling.intercept != 0 || (rescaling.slope != 1 && !repeats_it)) {
    throw BadInput(elements.file,
                   fmt::format("has both a Dose Grid Scaling ({}) and a Rescale Slope and "
                               "Intercept ({} and {}), which disagree; remove what is wrong",
                               dose, rescaling.slope, rescaling.intercept));
  }
  return {dose};
}

std::string name_of(const DicomSlice& slice) {
  const std::string name = slice.file.filename().string();
  return slice.frame == 0 ? name : fmt::format("frame {} of {}", slice.frame + 1, name);
}

void require_alike(const fs::path& path, const DicomSlice& first, const DicomSlice& slice) {
  // Decimal strings of as few as four digits are met.
  constexpr double tolerance = 1e-3;
  const auto differs = [&](int i) {
    return norm(slice.axes[i] - first.axes[i]) > tolerance * norm(first.axes[i]);
  };
  if (slice.layout != first.layout || differs(0) || differs(1)) {
    throw BadInput(path,
                   fmt::format("is not one volume: {} and {} differ in {}; remove scouts and "
                               "other images that do not belong",
                               name_of(first), name_of(slice),
                               slice.layout != first.layout ? "size or pixel type"
                                                            : "orientation or pixel spacing"));
  }
}

void require_even(const fs::path& path, const std::vector<DicomSlice>& slices, const Vec3& step) {
  std::vector<double> gaps(slices.size() - 1);
  double deviation = 0;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    gaps[i] = norm(slices[i + 1].position - slices[i].position);
    const Vec3 expected = slices.front().position + static_cast<double>(i) * step;
    deviation = std::max(deviation, norm(slices[i].position - expected));
  }
  const auto [least, most] = std::ranges::minmax_element(gaps);
  const auto pair_at = [&](auto gap) {
    const auto slice = slices.begin() + (gap - gaps.begin());
    return fmt::format("{} and {}", name_of(slice[0]), name_of(slice[1]));
  };
  if (*least <= 1e-3 * *most) {
    throw BadInput(path, fmt::format("is not one volume: {} lie at the same position; keep one "
                                     "time, echo or copy of each slice",
                                     pair_at(least)));
  }
  // Rounded positions pass. A missing slice puts some slice off by a third of a step or more.
  if (deviation > 0.1 * norm(step)) {
    throw BadInput(path, fmt::format("a slice is missing, or the slices are unevenly placed: {} "
                                     "are {:.4g} mm apart, and others {:.4g} mm; complete the "
                                     "series, or resample it",
                                     pair_at(most), *most, *least));
  }
}

}  // namespace

std::vector<DicomSlice> slices_in(const DicomElements& elements) {
  if (elements.text(DicomTag::image_type).find("MOSAIC") != std::string_view::npos) {
    throw BadInput(elements.file, "is a DICOM mosaic; convert it to NIfTI first, as with dcm2niix");
  }
  const FrameLayout layout = frame_layout(elements);
  const std::size_t count = frame_count(elements);
  std::vector<DicomSlice> slices;
  for (std::size_t frame = 0; frame < count; ++frame) {
    const auto required = [&](DicomTag tag, std::size_t length, std::string_view name) {
      return required_decimals(elements, tag, frame, length, name);
    };
    const auto position = required(DicomTag::image_position, 3, "Image Position");
    const auto cosines = required(DicomTag::image_orientation, 6, "Image Orientation");
    // The spacing between rows comes first.
    const auto spacing = required(DicomTag::pixel_spacing, 2, "Pixel Spacing");
    DicomSlice slice{elements.file, frame, layout, scaling_of(elements, frame)};
    slice.axes = {spacing[1] * normalized({cosines[0], cosines[1], cosines[2]}),
                  spacing[0] * normalized({cosines[3], cosines[4], cosines[5]})};
    slice.position =
        Vec3{position[0], position[1], position[2]} + offset_of(elements, frame) * slice.normal();
    slice.thickness = elements.decimal(DicomTag::slice_thickness, frame, 0);
    slices.push_back(slice);
  }
  return slices;
}

void sort_along_normal(const fs::path& path, std::vector<DicomSlice>& slices) {
  for (const DicomSlice& slice : slices) {
    require_alike(path, slices.front(), slice);
  }
  const Vec3 normal = slices.front().normal();
  std::ranges::stable_sort(slices, {},
                           [&](const auto& slice) { return dot(slice.position, normal); });
}

ImageGrid stack_slices(const fs::path& path, std::vector<DicomSlice>& slices, Notices& notices) {
  sort_along_normal(path, slices);
  const DicomSlice& first = slices.front();
  const Vec3 normal = first.normal();
  ImageGrid grid{
      checked_volume_size(path, {first.layout.columns, first.layout.rows, std::ssize(slices)}),
      first.position,
      {first.axes[0], first.axes[1], (first.thickness > 0 ? first.thickness : 1) * normal}};
  if (slices.size() == 1) {
    notices.warn(fmt::format("{}: it holds a single slice, which is taken to be {:g} mm thick",
                             path.string(), norm(grid.axes[2])));
    return grid;
  }
  grid.axes[2] = (slices.back().position - first.position) / (grid.size[2] - 1);
  require_even(path, slices, grid.axes[2]);
  const double tilt = std::atan2(norm(cross(grid.axes[2], normal)), dot(grid.axes[2], normal));
  if (const double degrees = tilt * 180 / std::numbers::pi; degrees >= 0.1) {
    notices.note(
        fmt::format("{}: the slices are tilted by {:.1f} degrees against their stack; each "
                    "stays where it was scanned",
                    path.string(), degrees));
  }
  return grid;
}

}  // namespace surfheat
