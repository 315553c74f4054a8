#pragma once

#include <surfheat/commands.hpp>

#include "api/json.hpp"
#include "api/options.hpp"
#include "api/result/solid_field.hpp"
#include "mesh/surface.hpp"

// The two halves of `surfheat sample`.

namespace surfheat {

/// One field of one frame of a result.
struct SampleSource {
  /// The result's .vtkhdf or .pvd.
  std::filesystem::path file;
  Json summary;
  /// Without point arrays.
  Surface surface;
  DataArray field;
  double time = 0;
  /// Null unless the field is one of a solid's.
  const FrameSeries* solid = nullptr;
  std::size_t frame = 0;

  std::unique_ptr<SolidField> interior(const std::string& name) const {
    return solid != nullptr ? std::make_unique<SolidField>(*solid, surface, name, frame) : nullptr;
  }
};

/// Throws BadInput, which says what to do, unless the result's space is known. `other` is the
/// file that it is to meet.
void require_space(const SampleSource& source, const std::filesystem::path& other);

SampledValues sample_on_image(SampleSource source, const SampleOptions& options,
                              CommandDevice& device, Context& context);

SampledValues sample_at_points(SampleSource source, const SampleOptions& options,
                               CommandDevice& device, Context& context);

}  // namespace surfheat
