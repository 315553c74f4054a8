#pragma once

#include <cstdint>
#include <vector>

#include "core/vec3.hpp"
#include "kernels/render/colour.hpp"

namespace surfheat {

/// A few colours that stand for all those in some pictures. Alpha is ignored.
class Palette {
 public:
  /// Counts the colours that a palette will be made for.
  class Census {
   public:
    Census();

    void add(const RgbaImage& picture);

   private:
    friend class Palette;

    /// For each small cube of colours.
    std::vector<Vec3> sums_;
    std::vector<double> counts_;
  };

  /// Of at most `size` colours, from 2 to 256. The first is exactly `background`.
  Palette(const Census& census, Rgba background, int size);

  const std::vector<Rgba>& colours() const { return colours_; }

  /// The place in `colours()` for each pixel. A pixel between two colours takes one or the other by
  /// a fixed pattern, so that gradients show no bands and a film does not flicker.
  std::vector<std::uint8_t> indices(const RgbaImage& picture);

 private:
  /// Two colours with a cube's colours about between them. Until they are needed, both are 0.
  struct Pair {
    std::uint8_t nearest = 0;
    std::uint8_t other = 0;
  };

  Pair pair_for(Rgba colour);

  std::vector<Rgba> colours_;
  std::vector<Vec3> points_;
  std::vector<Pair> pairs_;
};

}  // namespace surfheat
