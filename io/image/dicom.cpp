#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <iterator>
#include <map>
#include <memory>
#include <set>

#include "io/image/dicom_slices.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/text/files.hpp"
#include "kernels/parallel.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// In the order of their names, without hidden ones.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code ignored;
    // A broken link stays in, to be reported: it may be a slice.
    const bool is_file = entry.is_regular_file(ignored) || !entry.exists(ignored);
    if (is_file && !entry.path().filename().string().starts_with('.')) {
      files.push_back(entry.path());
    }
  }
  if (error) {
    throw InputError(folder, "cannot be read: " + error.message());
  }
  std::ranges::sort(files);
  return files;
}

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

/// Gathers the slices of one series, and tells strays from damaged slices: to skip the first or the
/// last slice would give a smaller volume that nothing else betrays.
class SeriesFinder {
 public:
  void add(const fs::path& file) {
    if (!is_dicom(file)) {
      if (may_be_damaged_slice(file)) {
        throw InputError(file, "is truncated or not DICOM; restore it, or move it away");
      }
      skipped_.push_back(file.filename().string());
      return;
    }
    const std::string bytes = read_bytes(file);
    const DicomElements elements = parse_dicom(file, bytes);
    const bool has_meta = elements.top_level.contains(DicomTag::storage_class);
    const std::string storage_class(
        elements.text(has_meta ? DicomTag::storage_class : DicomTag::sop_class));
    if (!elements.has_pixels()) {
      // What a whole file is, be it a report or an index, is known once its first group has ended.
      if (elements.unsigned_short(DicomTag::rows) > 0 || elements.top_level.empty() ||
          elements.top_level.rbegin()->first < DicomTag{0x0004'0000} || storage_class.empty()) {
        throw InputError(file, "is truncated, or has no integer pixel data");
      }
      without_pixels_.emplace(storage_class, file);
      skipped_.push_back(file.filename().string());
      return;
    }
    image_classes_.insert(storage_class);
    Series& series = series_[std::string(elements.text(DicomTag::series_uid))];
    if (series.files++ == 0) {
      series.title =
          fmt::format("{} \"{:.64}\" from {}", elements.text(DicomTag::modality),
                      elements.text(DicomTag::series_description), file.filename().string());
    }
    // Held back, because several series are the more useful thing to report.
    try {
      std::ranges::move(slices_in(file, elements), std::back_inserter(slices_));
    } catch (const InputError&) {
      failure_ = failure_ ? failure_ : std::current_exception();
    }
  }

  std::vector<DicomSlice> finish(const fs::path& path, Notices& notices) {
    for (const auto& [storage_class, file] : without_pixels_) {
      if (image_classes_.contains(storage_class)) {
        throw InputError(file, "is truncated: it has no pixel data");
      }
    }
    if (series_.size() != 1) {
      refuse_series(path);
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    if (!skipped_.empty()) {
      const std::size_t count = skipped_.size();
      skipped_.resize(std::min(count, most_listed));
      notices.note(fmt::format("{}: files that are not DICOM images are skipped ({}): {}{}",
                               path.string(), count, fmt::join(skipped_, ", "),
                               count > most_listed ? ", ..." : ""));
    }
    return std::move(slices_);
  }

 private:
  static constexpr std::size_t most_listed = 8;

  struct Series {
    std::string title;
    int files = 0;
  };

  [[noreturn]] void refuse_series(const fs::path& path) const {
    if (series_.empty()) {
      throw InputError(
          path,
          "holds no DICOM image; give the folder that has the slices themselves in it, "
          "or a mask as one file");
    }
    std::vector<std::string> titles;
    for (const auto& [uid, series] : series_) {
      if (titles.size() < most_listed) {
        titles.push_back(fmt::format("{}, {} files", series.title, series.files));
      }
    }
    throw InputError(path,
                     fmt::format("holds {} DICOM series ({}); put the one you want in a folder "
                                 "of its own",
                                 series_.size(), fmt::join(titles, "; ")));
  }

  std::map<std::string, Series> series_;
  std::vector<DicomSlice> slices_;
  std::exception_ptr failure_;
  std::vector<std::string> skipped_;
  std::set<std::string> image_classes_;
  std::map<std::string, fs::path> without_pixels_;
};

/// The stored values of the slices, in their order.
Voxels read_slices(const fs::path& path, const std::vector<DicomSlice>& slices) {
  std::map<fs::path, std::vector<std::size_t>> places_by_file;
  for (std::size_t place = 0; place < slices.size(); ++place) {
    places_by_file[slices[place].file].push_back(place);
  }
  const std::vector<std::pair<fs::path, std::vector<std::size_t>>> files(places_by_file.begin(),
                                                                         places_by_file.end());
  const FrameLayout& layout = slices.front().layout;
  const std::size_t slice_size = layout.bytes();
  // The pixels, and then their copy as voxels.
  require_memory_for_voxels(path, 2 * slice_size * slices.size());
  // Left untouched, so that compressed data whose header lies costs no memory.
  const auto pixels = std::make_unique_for_overwrite<char[]>(slice_size * slices.size());
  const auto read_file = [&](std::size_t i) {
    const auto& [file, places] = files[i];
    const std::string bytes = read_bytes(file);
    const std::string frames = decode_frames(file, parse_dicom(file, bytes));
    for (const std::size_t place : places) {
      frames.copy(&pixels[place * slice_size], slice_size, slices[place].frame * slice_size);
    }
  };
  parallel_for(files.size(), read_file, 1);
  DataStream stream(path, {pixels.get(), slice_size * slices.size()}, false);
  return read_voxels(stream, slices.size() * layout.columns * layout.rows, layout.type(),
                     std::endian::native);
}

}  // namespace

std::vector<fs::path> dicom_files(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [](const fs::path& file) { return !is_dicom(file); });
  return files;
}

Image read_dicom(const fs::path& path, Notices& notices) {
  const bool is_folder = fs::is_directory(path);
  SeriesFinder finder;
  for (const fs::path& file : is_folder ? files_in(path) : std::vector{path}) {
    finder.add(file);
  }
  std::vector<DicomSlice> slices = finder.finish(path, notices);
  if (!is_folder && slices.size() == 1) {
    throw InputError(path, fmt::format("is a single slice; give the folder that holds the whole "
                                       "series, {}",
                                       fs::absolute(path).parent_path().string()));
  }
  Image image{stack_slices(path, slices, notices)};
  image.unit = LengthUnit::mm;
  std::vector<Scaling> scalings(slices.size());
  std::ranges::transform(slices, scalings.begin(), &DicomSlice::scaling);
  image.layers.push_back(scaled(read_slices(path, slices), scalings));
  return image;
}

}  // namespace surfheat
