#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/result/growing_index.hpp"
#include "io/result/series_content.hpp"

namespace surfheat {

/// Writes result.xdmf or volume.xdmf, which points into the .vtkhdf that HdfSeries writes beside
/// it.
class XdmfIndex {
 public:
  /// `times` are those of the frames that result.vtkhdf holds already.
  XdmfIndex(const std::filesystem::path& file, const SeriesContent& constants,
            std::vector<std::string> field_names, std::span<const double> times);

  /// Lists the next frame, which must be in result.vtkhdf already.
  void append(double time);

 private:
  std::string next_grid(double time);

  std::vector<std::string> field_names_;
  bool is_volume_;
  std::size_t field_rows_;
  /// The elements that every frame repeats.
  std::string geometry_;
  std::string constant_arrays_;
  std::size_t frame_count_ = 0;
  std::optional<GrowingIndex> index_;
};

}  // namespace surfheat
