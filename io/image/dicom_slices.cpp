#include "io/image/dicom_slices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// Reads one frame's decimal attributes.
struct FrameNumbers {
  std::vector<double> list(DicomTag tag) const {
    std::vector<double> numbers;
    for (const std::string_view word : split(elements.text(tag, frame), "\\")) {
      const auto number = number_in<double>(word);
      if (!number || !std::isfinite(*number)) {
        const auto code = static_cast<std::uint32_t>(tag);
        throw InputError(file, fmt::format("is corrupt: element ({:04X},{:04X}) is not a number",
                                           code >> 16, code & 0xffff));
      }
      numbers.push_back(*number);
    }
    return numbers;
  }

  double one(DicomTag tag, double otherwise) const {
    const std::vector<double> numbers = list(tag);
    return numbers.empty() ? otherwise : numbers.front();
  }

  std::vector<double> required(DicomTag tag, std::size_t count, std::string_view name) const {
    std::vector<double> numbers = list(tag);
    if (numbers.size() != count) {
      throw InputError(file,
                       fmt::format("has no valid {}, so its pixels have no place in a volume; "
                                   "it may be a screenshot or a projection",
                                   name));
    }
    return numbers;
  }

  const fs::path& file;
  const DicomElements& elements;
  std::size_t frame;
};

/// How far along the normal a frame lies from the position that the file gives for it.
double offset_of(const FrameNumbers& numbers) {
  const std::vector<DicomElements::Values>& frames = numbers.elements.frames;
  const std::size_t frame = numbers.frame;
  if (frame == 0 || (frame < frames.size() && frames[frame].contains(DicomTag::image_position))) {
    return 0;
  }
  if (const auto offsets = numbers.list(DicomTag::frame_offsets); frame < offsets.size()) {
    return offsets[frame] - offsets.front();
  }
  return static_cast<double>(frame) *
         numbers.required(DicomTag::spacing_between_slices, 1, "Spacing Between Slices").front();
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
    throw InputError(path,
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
    throw InputError(path, fmt::format("is not one volume: {} lie at the same position; keep one "
                                       "time, echo or copy of each slice",
                                       pair_at(least)));
  }
  // Rounded positions pass. A missing slice puts some slice off by a third of a step or more.
  if (deviation > 0.1 * norm(step)) {
    throw InputError(path, fmt::format("a slice is missing, or the slices are unevenly placed: {} "
                                       "are {:.4g} mm apart, and others {:.4g} mm; complete the "
                                       "series, or resample it",
                                       pair_at(most), *most, *least));
  }
}

}  // namespace

std::vector<DicomSlice> slices_in(const fs::path& file, const DicomElements& elements) {
  if (elements.text(DicomTag::modality) == "SEG" ||
      elements.text(DicomTag::image_type).find("MOSAIC") != std::string_view::npos) {
    throw InputError(file, "is a DICOM segmentation or mosaic; convert it to NRRD or NIfTI first");
  }
  const FrameLayout layout = frame_layout(file, elements);
  const std::size_t count = frame_count(file, elements);
  std::vector<DicomSlice> slices;
  for (std::size_t frame = 0; frame < count; ++frame) {
    const FrameNumbers numbers{file, elements, frame};
    const auto position = numbers.required(DicomTag::image_position, 3, "Image Position");
    const auto cosines = numbers.required(DicomTag::image_orientation, 6, "Image Orientation");
    // The spacing between rows comes first.
    const auto spacing = numbers.required(DicomTag::pixel_spacing, 2, "Pixel Spacing");
    DicomSlice slice{file, frame, layout};
    slice.scaling = {numbers.one(DicomTag::rescale_slope, numbers.one(DicomTag::dose_scaling, 1)),
                     numbers.one(DicomTag::rescale_intercept, 0)};
    slice.axes = {spacing[1] * normalized({cosines[0], cosines[1], cosines[2]}),
                  spacing[0] * normalized({cosines[3], cosines[4], cosines[5]})};
    slice.position =
        Vec3{position[0], position[1], position[2]} + offset_of(numbers) * slice.normal();
    slice.thickness = numbers.one(DicomTag::slice_thickness, 0);
    slices.push_back(slice);
  }
  return slices;
}

ImageGrid stack_slices(const fs::path& path, std::vector<DicomSlice>& slices, Notices& notices) {
  for (const DicomSlice& slice : slices) {
    require_alike(path, slices.front(), slice);
  }
  const Vec3 normal = slices.front().normal();
  std::ranges::stable_sort(slices, {},
                           [&](const auto& slice) { return dot(slice.position, normal); });
  const DicomSlice& first = slices.front();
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
