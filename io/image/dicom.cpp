#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <set>

#include "core/errors.hpp"
#include "io/image/dicom_gdcm.hpp"
#include "io/image/dicom_segments.hpp"
#include "io/image/dicom_slices.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// Whether a file that does not start as DICOM is named so, or is cut off within the preamble.
bool may_be_damaged_slice(const fs::path& file) {
  if (has_extension(file, ".dcm") || has_extension(file, ".dicom") || has_extension(file, ".ima")) {
    return true;
  }
  // Slices without such an extension have none, or end in a number.
  const std::string extension = file.extension().string();
  return extension.find_first_not_of(".0123456789") == std::string::npos &&
         fs::file_size(file) < dicom_preamble_size + 4 &&
         read_bytes(file).find_first_not_of('\0') >= dicom_preamble_size;
}

/// Finds the images of one series, and tells strays from damaged slices: to skip the first or the
/// last slice would give a smaller volume that nothing else betrays.
class SeriesFinder {
 public:
  explicit SeriesFinder(const std::vector<fs::path>& files) {
    std::vector<fs::path> dicom;
    for (const fs::path& file : files) {
      if (is_dicom(file)) {
        dicom.push_back(file);
      } else if (may_be_damaged_slice(file)) {
        throw BadInput(file, "is truncated or not DICOM; restore it, or move it away");
      } else {
        skipped_.push_back(file.filename().string());
      }
    }
    for (DicomElements& elements : read_dicom_elements(dicom)) {
      add(std::move(elements));
    }
  }

  std::vector<DicomElements> finish(const fs::path& path, Notices& notices) {
    for (const auto& [storage_class, file] : without_pixels_) {
      if (image_classes_.contains(storage_class)) {
        throw BadInput(file, "is truncated: it has no pixel data");
      }
    }
    if (series_.size() != 1) {
      refuse_series(path);
    }
    if (!skipped_.empty()) {
      const std::size_t count = skipped_.size();
      skipped_.resize(std::min(count, most_listed));
      notices.note(fmt::format("{}: files that are not DICOM images are skipped ({}): {}{}",
                               path.string(), count, fmt::join(skipped_, ", "),
                               count > most_listed ? ", ..." : ""));
    }
    return std::move(series_.begin()->second);
  }

 private:
  static constexpr std::size_t most_listed = 8;

  void add(DicomElements elements) {
    const fs::path& file = elements.file;
    const bool has_meta = elements.top_level.contains(DicomTag::storage_class);
    const std::string storage_class(
        elements.text(has_meta ? DicomTag::storage_class : DicomTag::sop_class));
    if (elements.pixels.size > 0) {
      image_classes_.insert(storage_class);
      std::vector<DicomElements>& series =
          series_[std::string(elements.text(DicomTag::series_uid))];
      series.push_back(std::move(elements));
      return;
    }
    // What a whole file is, be it a report or an index, is known once its first group has ended.
    if (elements.unsigned_short(DicomTag::rows) > 0 || storage_class.empty() ||
        elements.top_level.rbegin()->first < DicomTag{0x0004'0000}) {
      throw BadInput(file, "is truncated, or has no integer pixel data");
    }
    if (elements.text(DicomTag::modality) == "RTSTRUCT") {
      contours_ = file;
    }
    without_pixels_.emplace(storage_class, file);
    skipped_.push_back(file.filename().string());
  }

  [[noreturn]] void refuse_series(const fs::path& path) const {
    if (series_.empty() && !contours_.empty()) {
      throw BadInput(contours_,
                     fmt::format("is an RTSTRUCT, which holds contours and no voxels. Make a mask "
                                 "of each structure, on the grid of its scan, with: plastimatch "
                                 "convert --input '{}' --referenced-ct SCAN_FOLDER "
                                 "--output-prefix masks --prefix-format nrrd",
                                 contours_.string()));
    }
    if (series_.empty()) {
      throw BadInput(path,
                     "holds no DICOM image, and no PNG or TIFF slice; give the folder that has "
                     "the slices themselves in it, "
                     "or a mask as one file");
    }
    std::vector<std::string> titles;
    for (const auto& [uid, series] : series_) {
      if (titles.size() < most_listed) {
        titles.push_back(fmt::format("{} \"{:.64}\" from {}, {} files",
                                     series[0].text(DicomTag::modality),
                                     series[0].text(DicomTag::series_description),
                                     series[0].file.filename().string(), series.size()));
      }
    }
    throw BadInput(path, fmt::format("holds {} DICOM series ({}); put the one you want in a folder "
                                     "of its own",
                                     series_.size(), fmt::join(titles, "; ")));
  }

  std::map<std::string, std::vector<DicomElements>> series_;
  fs::path contours_;
  std::vector<std::string> skipped_;
  std::set<std::string> image_classes_;
  std::map<std::string, fs::path> without_pixels_;
};

/// The stored values of the slices, in their order.
Voxels read_slices(const fs::path& path, const std::vector<DicomElements>& files,
                   const std::vector<DicomSlice>& slices) {
  std::map<fs::path, std::vector<std::size_t>> places_by_file;
  for (std::size_t place = 0; place < slices.size(); ++place) {
    places_by_file[slices[place].file].push_back(place);
  }
  const FrameLayout& layout = slices.front().layout;
  const std::size_t slice_size = layout.bytes();
  // The pixels, and then their copy as voxels.
  require_memory_for_voxels(path, 2 * slice_size * slices.size());
  // Left untouched, so that compressed data whose header lies costs no memory.
  const auto pixels = std::make_unique_for_overwrite<char[]>(slice_size * slices.size());
  read_dicom_frames(files, [&](std::size_t i, std::string_view frames) {
    for (const std::size_t place : places_by_file.at(files[i].file)) {
      frames.copy(&pixels[place * slice_size], slice_size, slices[place].frame * slice_size);
    }
  });
  DataStream stream(path, {pixels.get(), slice_size * slices.size()}, false);
  return read_voxels(stream, slices.size() * layout.columns * layout.rows, layout.type(),
                     std::endian::native);
}

}  // namespace

Image read_dicom_series(const fs::path& path, const std::vector<fs::path>& files,
                        Notices& notices) {
  const std::vector<DicomElements> series = SeriesFinder(files).finish(path, notices);
  if (series.front().is_segmentation()) {
    if (series.size() > 1) {
      throw BadInput(
          path, fmt::format("holds {} DICOM segmentations; give one of the files", series.size()));
    }
    return read_dicom_segments(series.front(), notices);
  }
  std::vector<DicomSlice> slices;
  for (const DicomElements& elements : series) {
    std::ranges::move(slices_in(elements), std::back_inserter(slices));
  }
  if (slices.size() == 1 && !fs::is_directory(path)) {
    throw BadInput(path, fmt::format("is a single slice; give the folder that holds the whole "
                                     "series, {}",
                                     fs::absolute(path).parent_path().string()));
  }
  Image image{stack_slices(path, slices, notices)};
  image.unit = LengthUnit::mm;
  std::vector<Scaling> scalings(slices.size());
  std::ranges::transform(slices, scalings.begin(), &DicomSlice::scaling);
  image.layers.push_back(scaled(read_slices(path, series, slices), scalings));
  return image;
}

Image read_dicom(const fs::path& file, Notices& notices) {
  return read_dicom_series(file, {file}, notices);
}

}  // namespace surfheat
