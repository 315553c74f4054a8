#include "io/image/slicer_segments.hpp"

#include <fmt/format.h>

#include <type_traits>
#include <utility>

#include "kernels/parallel.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {

std::vector<Segment> slicer_segments(const std::filesystem::path& file, const HeaderFields& pairs,
                                     int layer_count) {
  std::vector<Segment> segments;
  for (int index = 0;; ++index) {
    const auto value = [&](std::string_view key) {
      return pairs[fmt::format("Segment{}_{}", index, key)];
    };
    const std::string name(value("Name").empty() ? value("ID") : value("Name"));
    if (name.empty()) {
      return segments;
    }
    // Older versions of Slicer give each segment a layer of its own, and state neither number.
    const auto label =
        value("LabelValue").empty() ? 1 : number_in<std::int64_t>(value("LabelValue"));
    const int implied_layer = value("LabelValue").empty() ? index : 0;
    const auto layer = value("Layer").empty() ? implied_layer : number_in<int>(value("Layer"));
    if (!label || !layer || *layer < 0 || *layer >= layer_count) {
      throw InputError(file, fmt::format("is corrupt: segment \"{}\" has no valid label value in "
                                         "one of the file's {} layers",
                                         name, layer_count));
    }
    segments.push_back({name, *label, *layer});
  }
}

std::vector<Voxels> split_layers(Voxels values, int layer_count, std::size_t stride) {
  std::vector<Voxels> layers;
  if (layer_count == 1) {
    layers.push_back(std::move(values));
    return layers;
  }
  const auto add_layers = [&](const auto& all) {
    for (int layer = 0; layer < layer_count; ++layer) {
      std::remove_cvref_t<decltype(all)> own(all.size() / layer_count);
      parallel_for(own.size() / stride, [&](std::size_t turn) {
        for (std::size_t i = 0; i < stride; ++i) {
          own[turn * stride + i] = all[(turn * layer_count + layer) * stride + i];
        }
      });
      layers.emplace_back(std::move(own));
    }
  };
  std::visit(add_layers, values);
  return layers;
}

}  // namespace surfheat
