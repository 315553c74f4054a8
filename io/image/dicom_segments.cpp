// After DICOM PS3.3, C.8.20. Each frame is one slice of one segment, and empty ones may be left
// out.

#include "io/image/dicom_segments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "core/errors.hpp"
#include "io/image/dicom_gdcm.hpp"
#include "io/image/dicom_slices.hpp"
#include "io/image/grids.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

/// The distance between neighbouring slices, given the gaps between those that have a frame.
double slice_spacing(const DicomElements& elements, const std::vector<double>& gaps) {
  const auto fits = [&](double spacing) {
    return spacing > 0 && std::ranges::all_of(gaps, [&](double gap) {
             return gap > 0.9 * spacing && std::abs(std::remainder(gap, spacing)) < 0.1 * spacing;
           });
  };
  const double stated = std::abs(elements.decimal(DicomTag::spacing_between_slices, 0, 0));
  const double thickness = elements.decimal(DicomTag::slice_thickness, 0, 0);
  if (fits(stated)) {
    return stated;
  }
  const double least = gaps.empty() ? thickness : std::ranges::min(gaps);
  // Slices that skip a whole thickness may have lain so, or have had empty ones between them.
  if (!fits(least) || (fits(thickness) && least > 1.5 * thickness)) {
    throw BadInput(elements.file,
                   "its frames do not tell how far apart the slices are, and it has no Spacing "
                   "Between Slices (0018,0088) that fits them; set that to the scan's");
  }
  return least;
}

/// The grid from the first frame to the last, and each frame's slice in it.
std::pair<ImageGrid, std::vector<int>> place_frames(const DicomElements& elements) {
  std::vector<DicomSlice> frames = slices_in(elements);
  sort_along_normal(elements.file, frames);
  const DicomSlice& first = frames.front();
  const auto gap_before = [&](std::size_t i) {
    return dot(frames[i].position - frames[i - 1].position, first.normal());
  };
  // In mm: far below any slice spacing, and above the rounding of one position.
  const double same_place = 1e-2 * std::min(norm(first.axes[0]), norm(first.axes[1]));
  std::vector<double> gaps;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    if (gap_before(i) > same_place) {
      gaps.push_back(gap_before(i));
    }
  }
  const double spacing = slice_spacing(elements, gaps);
  std::vector<int> slice_of(frames.size());
  int last = 0;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    constexpr double beyond_any_scan = 1e9;
    last = static_cast<int>(std::min(last + std::rint(gap_before(i) / spacing), beyond_any_scan));
    slice_of[frames[i].frame] = last;
  }
  const Vec3 step =
      last > 0 ? (frames.back().position - first.position) / last : spacing * first.normal();
  std::set<std::pair<int, int>> taken;
  for (const DicomSlice& frame : frames) {
    const int segment = elements.unsigned_short(DicomTag::referenced_segment, frame.frame);
    if (!taken.emplace(segment, slice_of[frame.frame]).second) {
      throw BadInput(elements.file, fmt::format("is not one volume: frame {} repeats a slice of "
                                                "its segment, as at another time",
                                                frame.frame + 1));
    }
    if (norm(frame.position - first.position - slice_of[frame.frame] * step) > 0.1 * spacing) {
      throw BadInput(elements.file, fmt::format("its frames make no even stack: frame {} lies "
                                                "out of line with the first and the last",
                                                frame.frame + 1));
    }
  }
  return {{checked_volume_size(elements.file, {first.layout.columns, first.layout.rows, last + 1}),
           first.position,
           {first.axes[0], first.axes[1], step}},
          slice_of};
}

/// Puts the frames' pixels on the grid.
class SegmentPainter {
 public:
  SegmentPainter(const DicomElements& elements, std::string_view pixels)
      : elements_(elements), pixels_(pixels), bits_(frame_layout(elements).bits_allocated) {
    std::tie(image_.grid, slice_of_) = place_frames(elements);
    image_.unit = LengthUnit::mm;
    area_ = image_.grid.offset(0, 0, 1);
    // Without any empty frame, they were left out, and the last frames are not the scan's border.
    if (!has_empty_frame()) {
      image_.grid.origin = image_.grid.position({0, 0, -1});
      image_.grid.size[2] += 2;
      std::ranges::for_each(slice_of_, [](int& slice) { ++slice; });
    }
  }

  void add_label_map(const std::map<int, std::string>& names) {
    auto& layer = add_layer<std::uint16_t>();
    for (std::size_t frame = 0; frame < slice_of_.size(); ++frame) {
      for_each_inside(frame, [&](std::size_t voxel, std::uint16_t label) { layer[voxel] = label; });
    }
    for (const auto& [number, name] : names) {
      image_.segments.push_back({name, number});
    }
  }

  void add_binary(const std::string& name, int number, const std::vector<std::size_t>& frames) {
    const auto is_free = [&](const Voxels& layer) {
      const auto& labels = std::get<Mirrored<std::uint16_t>>(layer);
      int taken = 0;
      for (const std::size_t frame : frames) {
        for_each_inside(frame, [&](std::size_t voxel, int /*value*/) { taken |= labels[voxel]; });
      }
      return taken == 0;
    };
    const auto index = std::ranges::find_if(image_.layers, is_free) - image_.layers.begin();
    auto& layer = index < std::ssize(image_.layers)
                      ? std::get<Mirrored<std::uint16_t>>(image_.layers[index])
                      : add_layer<std::uint16_t>();
    for (const std::size_t frame : frames) {
      for_each_inside(frame, [&](std::size_t voxel, int /*value*/) {
        layer[voxel] = static_cast<std::uint16_t>(number);
      });
    }
    image_.segments.push_back({name, number, static_cast<int>(index)});
  }

  void add_fractions(const std::string& name, int most, const std::vector<std::size_t>& frames) {
    image_.segments.push_back({name, 1, static_cast<int>(image_.layers.size())});
    auto& layer = add_layer<float>();
    for (const std::size_t frame : frames) {
      for_each_inside(frame, [&](std::size_t voxel, int value) {
        layer[voxel] = static_cast<float>(std::min(1.0 * value / most, 1.0));
      });
    }
  }

  Image finish() { return std::move(image_); }

 private:
  template <class Value>
  Mirrored<Value>& add_layer() {
    const std::size_t count = image_.grid.voxel_count();
    require_memory_for_voxels(elements_.file, count * sizeof(Value));
    return std::get<Mirrored<Value>>(image_.layers.emplace_back(RawVector<Value>(count, 0)));
  }

  bool has_empty_frame() const {
    for (std::size_t frame = 0; frame < slice_of_.size(); ++frame) {
      bool is_empty = true;
      for_each_inside(frame, [&](std::size_t /*voxel*/, int /*value*/) { is_empty = false; });
      if (is_empty) {
        return true;
      }
    }
    return false;
  }

  /// Calls `visit(voxel, value)` for each pixel of the frame that is not zero. Bits run on from one
  /// frame into the next, from the lowest of each byte.
  template <class Visit>
  void for_each_inside(std::size_t frame, const Visit& visit) const {
    const std::size_t first_voxel = image_.grid.offset(0, 0, slice_of_[frame]);
    for (std::size_t i = 0; i < area_; ++i) {
      const std::size_t bit = (frame * area_ + i) * bits_;
      std::uint16_t value = static_cast<unsigned char>(pixels_[bit / 8]) >> (bit % 8);
      if (bits_ == 16) {
        std::memcpy(&value, &pixels_[bit / 8], sizeof value);
      } else if (bits_ == 1) {
        i += value == 0 ? 7 - bit % 8 : 0;  // The rest of the byte is empty too.
        value &= 1U;
      }
      if (value != 0) {
        visit(first_voxel + i, value);
      }
    }
  }

  const DicomElements& elements_;
  std::string_view pixels_;
  int bits_;
  std::size_t area_ = 0;
  std::vector<int> slice_of_;
  Image image_;
};

Image paint_segments(const DicomElements& elements, std::string_view pixels, Notices& notices) {
  std::map<int, std::string> names;
  for (const DicomElements& segment : elements.segments) {
    names[segment.unsigned_short(DicomTag::segment_number)] =
        as_utf8(segment.text(DicomTag::segment_label));
  }
  SegmentPainter painter(elements, pixels);
  const std::string_view type = elements.text(DicomTag::segmentation_type);
  if (type == "LABELMAP") {
    painter.add_label_map(names);
    return painter.finish();
  }
  std::map<int, std::vector<std::size_t>> frames;
  for (std::size_t frame = 0, count = frame_count(elements); frame < count; ++frame) {
    const int number = elements.unsigned_short(DicomTag::referenced_segment, frame);
    if (number == 0 || !names.contains(number)) {
      throw BadInput(elements.file,
                     fmt::format("is corrupt: frame {} belongs to no segment", frame + 1));
    }
    frames[number].push_back(frame);
  }
  const int stated_most = elements.unsigned_short(DicomTag::maximum_fraction);
  const int most = stated_most > 0 ? stated_most : 255;
  const bool has_fractions =
      type == "FRACTIONAL" && std::ranges::any_of(pixels, [&](unsigned char value) {
        return value > 0 && std::cmp_less(value, most);
      });
  for (const auto& [number, name] : names) {
    has_fractions ? painter.add_fractions(name, most, frames[number])
                  : painter.add_binary(name, number, frames[number]);
  }
  if (has_fractions) {
    notices.note(elements.file.string() +
                 ": its values are fractions; a segment, chosen by its name, is where they reach "
                 "0.5, and `threshold` (--threshold) takes all segments at another level");
  }
  return painter.finish();
}

}  // namespace

Image read_dicom_segments(const DicomElements& elements, Notices& notices) {
  require_memory_for_voxels(elements.file, 2 * frame_layout(elements).bytes(frame_count(elements)));
  Image image;
  read_dicom_frames({&elements, 1}, [&](std::size_t /*file*/, std::string_view pixels) {
    image = paint_segments(elements, pixels, notices);
  });
  return image;
}

}  // namespace surfheat
