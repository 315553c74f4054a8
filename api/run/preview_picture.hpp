#pragma once

#include <memory>

#include "analysis/picture/figure.hpp"
#include "api/run/run_report.hpp"
#include "kernels/render/renderer.hpp"

namespace surfheat {

/// The temperature, or else the first species, at one frame, where the device keeps it.
struct PreviewFrame {
  /// As Simulation::copy_field gives it.
  Field field;
  double time = 0;
  ColourRange temperatures;
};

/// The picture in preview.png. It reads only what stays fixed during the run, so any thread may
/// make and use it.
class PreviewPicture {
 public:
  /// Chooses the view and casts its rays, which is most of the work.
  explicit PreviewPicture(const RunFacts& run);

  /// The colours span this frame's own temperatures, so that a fading pattern stays in sight.
  RgbaImage draw(const PreviewFrame& snapshot);

 private:
  RunFacts run_;
  Figure figure_;
  std::unique_ptr<Renderer> renderer_;
};

}  // namespace surfheat
